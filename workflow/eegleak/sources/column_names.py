"""What a column is for, going by its header as people write it. `init` goes by it too."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

from eegleak.core.errors import raise_problems
from eegleak.tables.spreadsheets import Sheet, header_key
from eegleak.tables.unknown import unknown_among

ID = r"(id|code|n[or]|num(ber)?|name)?"
ANY_ID = rf"(eeg|record|case|child|student|user|volunteer){ID}|id|name|code"
OF_AN_EVENT = r"(seizure|event|stretch|segment)?"
# A header is matched without its case, its punctuation and its unit.
SPELLINGS = {
    "subject": rf"(orig(inal)?)?(subj(ect)?|sub|participant|patient|person|individual){ID}|pid",
    "session": rf"session{ID}",
    "run": rf"run{ID}",
    "site": rf"(site|hospital|cent(re|er)){ID}",
    "family": rf"(fam(ily)?|twin(pair)?|household){ID}",
    "stimulus": rf"stimulus{ID}",
    "annotations": r"(annotations?|hypnogram)(file|path)?",
    "sampling_rate": r"sampl(e|ing)(rate|freq(uency)?)|sfreq|srate|fs",
    "unit": r"units?",
    "onset": rf"{OF_AN_EVENT}onset(time)?",
    "duration": rf"{OF_AN_EVENT}duration",
}
MAY_NAME_PEOPLE = f"{SPELLINGS['subject']}|{ANY_ID}"
# These may mean that, or something else. `init` offers them as guesses.
DOUBTFUL = {
    "subject": SPELLINGS["subject"],
    "session": rf"(session|visit|night|day){ID}",
    "recording": rf"(recording|run|file){ID}",
    "trial": rf"trial{ID}",
    "stimulus": rf"(stimulus|video|movie){ID}",
    "site": rf"batch{ID}",
    "sampling_rate": r"rate|freq(uency)?|sr|sf|hz|.*sampl.*",
    "onset": rf"{OF_AN_EVENT}(start|begin|from)(time)?|t(min|start)",
    "offset": rf"{OF_AN_EVENT}(offset|end|stop|to)(time)?|t(max|end|stop)",
    "family": rf"(pair|sibling|sibship|pedigree|dyad){ID}",
    "exclude": r"(is|to)?(exclu|inclu|reject|discard)(ded?|sion|ed)?|usable|use|keep|drop|bad",
}
UNIT = re.compile(
    r"(?:[(\[]\s*|[\s_]+)(?:in[\s_]+)?(k?hz|ms(?:ec)?|s|secs?|seconds|mins?|minutes|samples)[)\]]?$"
)
USUAL_RATES = (50, 50_000)
OR_IGNORE = "If it means something else, list the column in dataset.ignore."


def split_unit(header: str) -> tuple[str, str]:
    """`Sampling Rate (Hz)` gives samplingrate and hz."""
    name, unit, *_ = *UNIT.split(header.strip().casefold()), ""
    return re.sub(r"[\W_]+", "", name), unit


def spelled(pattern: str, headers: Iterable[str]) -> list[str]:
    return [header for header in headers if re.fullmatch(pattern, split_unit(header)[0])]


def grouping(sheet: Sheet, pattern: str, headers: Iterable[str], subjects: pd.Series) -> list[str]:
    """Those spelled so that give several subjects one id. A yes or no, or a count, is no id."""
    found = []
    for name in spelled(pattern, headers):
        pairs = pd.DataFrame({"subject": subjects, "id": sheet.known(name)}).dropna()
        pairs = pairs.drop_duplicates()
        if pairs["subject"].is_unique and 2 < pairs["id"].nunique() < len(pairs):
            found.append(name)
    return found


def chooses_rows(sheet: Sheet, headers: Iterable[str]) -> list[str]:
    """Columns such as `exclude`, which say yes in some rows and no in others."""
    named = spelled(DOUBTFUL["exclude"], headers)
    values = {name: sheet.text(name, required=False).fillna("").unique() for name in named}
    return [name for name, own in values.items() if 1 < len(own) <= 2 + len(unknown_among(own))]


def check_unused(
    sheet: Sheet, unused: list[str], subjects: pd.Series, keys: Iterable[str], remedy: str
) -> None:
    """Stop at a column that may be meant for one of `keys`, as the score would be wrong without it.

    `remedy` says how to put it to use, with {} for the key.
    """
    doubts = [
        f"{why}. If so, {remedy.format(key)}."
        for key in keys
        for why in _signs_of(key, sheet, unused, subjects)
    ]
    doubts += [
        f"the column '{name}' may say which rows to use, and eegleak uses them all. Remove the "
        "unwanted rows, and the column."
        for name in chooses_rows(sheet, unused)
    ]
    raise_problems([f"{doubt} {OR_IGNORE}" for doubt in doubts], str(sheet.path))


def _signs_of(key: str, sheet: Sheet, unused: list[str], subjects: pd.Series) -> Iterator[str]:
    if key in ("subject", "family"):
        for name in grouping(sheet, DOUBTFUL[key], unused, subjects):
            yield (
                f"several subjects have the same '{name}', so it may be the {key}. Without it, one "
                f"{'person' if key == 'subject' else key} would be in training and test"
            )
        return
    has_end = "duration" in map(header_key, unused) or spelled(DOUBTFUL["offset"], unused)
    for name in spelled(DOUBTFUL[key], unused):
        if key == "onset":
            fits = has_end or sheet.is_numeric(name)
        else:
            rates = sheet.known(name).dropna().str.extract(r"^(\d+)")[0].astype(float)
            fits = rates.between(*USUAL_RATES).all()
        if fits:
            yield f"the column '{name}' may be the {key}"
