"""What a column is for, going by its header as people write it."""

import re
from collections.abc import Iterable

import pandas as pd

from eegleak.core.spreadsheets import Sheet
from eegleak.core.unknown import unknown_among

ID = r"(id|code|n[or]|num(ber)?|name)?"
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
# These may mean that, or something else.
DOUBTFUL = {
    "sampling_rate": r"rate|freq(uency)?|sr|sf|hz|.*sampl.*",
    "onset": rf"{OF_AN_EVENT}(start|begin|from)(time)?|t(min|start)",
    "offset": rf"{OF_AN_EVENT}(offset|end|stop|to)(time)?|t(max|end|stop)",
    "family": rf"(pair|sibling|sibship|pedigree|dyad){ID}",
    "exclude": r"(is|to)?(exclu|inclu|reject|discard)(ded?|sion|ed)?|usable|use|keep|drop|bad",
}
UNIT = re.compile(
    r"(?:[(\[]\s*|[\s_]+)(?:in[\s_]+)?(k?hz|ms(?:ec)?|s|secs?|seconds|mins?|minutes|samples)[)\]]?$"
)


def split_unit(header: str) -> tuple[str, str]:
    """`Sampling Rate (Hz)` gives samplingrate and hz."""
    text = header.strip().casefold()
    match = UNIT.search(text)
    return re.sub(r"[\W_]+", "", text[: match.start()] if match else text), match[
        1
    ] if match else ""


def spelled(pattern: str, headers: Iterable[str]) -> list[str]:
    return [header for header in headers if re.fullmatch(pattern, split_unit(header)[0])]


def groups_people(sheet: Sheet, name: str, subjects: pd.Series) -> bool:
    """Whether a column gives several subjects one id. A yes or no, or a count, is no id."""
    pairs = pd.DataFrame({"subject": subjects, "id": sheet.known(name)}).dropna().drop_duplicates()
    is_theirs = not pairs["subject"].duplicated().any()
    return bool(is_theirs and pairs["id"].duplicated().any() and pairs["id"].nunique() > 2)


def chooses_rows(sheet: Sheet, headers: Iterable[str]) -> list[str]:
    """Columns such as `exclude`, which say yes in some rows and no in others."""
    found = {
        name: sheet.text(name, required=False).fillna("").unique()
        for name in spelled(DOUBTFUL["exclude"], headers)
    }
    return [
        name for name, cells in found.items() if 1 < len(cells) <= 2 + len(unknown_among(cells))
    ]
