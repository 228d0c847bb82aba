"""What the folders and names of recordings suggest about whose they are, and of which class."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from string import digits

import pandas as pd

from eegleak.cli.starter.columns import MOST_CLASSES
from eegleak.sources.table_rows import THE_ONE_PERSON

PERSON = "sub|subj|subject|participant|person|user|id"
LETTERED = r"(?:(?:subject|participant|person)(?:[-_ ]|(?!s))|subj?[-_ ])[a-z](?![^\W_])"
# Surely a person's, where P3 may be a component, S01 a session and id7 a device.
NAMES_A_PERSON = re.compile(
    rf"(?<![^\W_])(?:{LETTERED}|sub-[^\W_]+|(?:subj?|subject|participant|person)[-_ ]?\d+|p0\d+)",
    re.I,
)
PARTS = {
    "session": "ses|sess|session|visit|day|night|week",
    "run": "run|trial|block|part|rec|recording|seg|segment|epoch",
    "site": "site|centre|center|hospital|lab",
    "label": "class|group|label|cond|condition",
}
# What a person is, as against what they did. A control may be either.
DIAGNOSIS = re.compile(
    r"healthy|hcs?|patients?|cases?|abnormal|td|adhd|asd|ad|mci|ftd|pd|mdd|ocd|ptsd|sz|scz|sch|"
    r"(autis|alzheimer|dement|parkinson|depress|schizo|epilep|alcoholic|dyslex|insomni|stroke)\w*"
)
CONDITION = re.compile(
    r"controls?|normal|rest(ing)?|task|baseline|pre|post|before|after|e[oc]|(eyes)?(open|closed?)|"
    r"left|right|relax(ed)?|focus(ed)?|sleep|a?wake|happy|sad|neutral|positive|negative|low|high"
)
NO_CLASS = re.compile(r"train(ing)?|test(ing)?|val(id(ation)?)?|eval|dev|raw|(fe)?male|[mf]")
NO_NAME = re.compile("|".join(known.pattern for known in (DIAGNOSIS, CONDITION, NO_CLASS)))
DATE = re.compile(r"(?<!\d)20\d\d[-_.]?[01]\d[-_.]?[0-3]\d([-_T ]+\d\d([-_.:]?\d\d){1,2})?(?!\d)")
# Sleep-EDF and BCI Competition IV 2b run the person's and the session's numbers together.
TWO_NUMBERS = re.compile(r"^(SC4\d\d|ST7\d\d|B0\d(?=0\d[TE]))(0?\d)(?=[A-Z])")
FEWEST_NAMES = 4


@dataclass
class Named:
    """`columns` has a row for each file, and those columns of a sheet that the names give."""

    columns: pd.DataFrame
    numbered: pd.Series | None = None
    """A number beside each person's id. It is the label only if nothing else is."""
    doubt: str = ""
    pooled: list[str] = field(default_factory=list)
    """Conditions that the names give besides the label."""


def read_names(files: list[Path]) -> Named:
    """`files` are relative to the folder that holds them all."""
    words = [_words(file) for file in files]
    named = _by_words(files, words)
    if "session" not in named.columns and (days := _days(files, named.columns)) is not None:
        named.columns["session"] = days
    if "label" in named.columns:
        named.pooled = _other_conditions(words, named.columns["label"])
    return named


def _days(files: list[Path], columns: pd.DataFrame) -> pd.Series | None:
    """Each file's date, if all have one and someone came on several days."""
    found = [date[0] for file in files if (date := DATE.search(file.as_posix()))]
    if len(found) < len(files):
        return None
    bare = [re.sub(r"\D", "", date) for date in found]
    days = pd.Series([f"{date[:4]}-{date[4:6]}-{date[6:8]}" for date in bare])
    people = columns.get("subject", pd.Series("", days.index))
    return days if days.groupby(people).nunique().max() > 1 else None


def _other_conditions(words: list[list[str]], labels: pd.Series) -> list[str]:
    """Those that differ within a class."""
    pairs = zip(_plain(words), labels, strict=True)
    found = _first([[w for w in own if w != label] for own, label in pairs], CONDITION.pattern)
    if found is None or found.groupby(labels).nunique().max() <= 1:
        return []
    return sorted(found.unique())


def _by_words(files: list[Path], words: list[list[str]]) -> Named:
    shared = set.intersection(*map(set, words))
    words = [[word for word in own if word not in shared] for own in words]
    named = Named(pd.DataFrame(index=range(len(files))))
    for key, prefixes in PARTS.items():
        part = rf"({prefixes})[-_ ]?\d+"
        if (found := _first(words, part)) is not None and found.nunique() > 1:
            named.columns[key] = found if key in ("site", "label") else _number(found)
        words = [[word for word in own if not re.fullmatch(part, word, re.I)] for own in words]
    people = _people(words)
    if person := _named_in_all(files, words):
        return _of_one_person(named, words, person)
    if people is None:
        is_alone = "session" in named.columns and "site" not in named.columns
        is_alone &= not any(DIAGNOSIS.fullmatch(w.lower()) for own in words for w in own)
        return _of_one_person(named, words, THE_ONE_PERSON) if is_alone else named
    last = pd.Series([own[-1] for own in words], dtype="str")
    words = [[w for w in own if w != person] for own, person in zip(words, people, strict=True)]
    _add_runs(named, words)
    labels = named.columns["label"] if "label" in named.columns else _labels(words, people)
    if labels is not None:
        people, named.doubt = _across_classes(people, labels)
        named.columns["label"] = labels
    if people.nunique() < FEWEST_NAMES and people.equals(_number(last)):
        return named  # the 1 and 2 of relaxed-1 and relaxed-2 may as well count repeats
    numbers = _first(words, r"\d\d?")
    if numbers is not None and numbers.nunique() <= FEWEST_NAMES and _are_classes(numbers, people):
        named.numbered = numbers
    # v10p stays as it is, if no v10 stands beside it.
    stems = pd.Series([file.stem for file in files])
    is_whole = people.is_unique and stems.is_unique and stems.str.fullmatch(r"\D*\d+[a-z]?").all()
    named.columns["subject"] = stems if is_whole else people
    return named


def _named_in_all(files: list[Path], words: list[list[str]]) -> str | None:
    """The person whom every file names, if no other word tells people apart for certain."""
    found = {frozenset(NAMES_A_PERSON.findall(file.as_posix())) for file in files}
    return min(found.pop(), default=None) if len(found) == 1 and _said(words) is None else None


def _of_one_person(named: Named, words: list[list[str]], person: str) -> Named:
    named.columns["subject"] = person
    _add_runs(named, words)
    if "label" not in named.columns:
        plain = _plain([[word.rstrip(digits) for word in own] for own in words])
        for labels in (_first(plain, CONDITION.pattern), _first(plain, r"\w\w+")):
            if labels is not None and 1 < labels.nunique() <= MOST_CLASSES:
                named.columns["label"] = labels
                break
    return named


def _add_runs(named: Named, words: list[list[str]]) -> None:
    if "run" not in named.columns and (runs := _first(words, r"r\d+")) is not None:
        named.columns["run"] = _number(runs)


def _words(file: Path) -> list[str]:
    """Each word with the number that follows it, from the outermost folder to the file's name."""
    stem = TWO_NUMBERS.sub(r"\1 session\2 ", re.sub(r"\.fif$", "", file.stem))
    text = DATE.sub(" ", "/".join([*file.parent.parts, stem]))
    joined = "|".join([PERSON, *PARTS.values()])
    words = re.findall(rf"{LETTERED}|(?:{joined})[-_ ]\d+|[^\W\d_]*\d+|[^\W\d_]+", text, re.I)
    return list(dict.fromkeys(words))


def _first(words: list[list[str]], pattern: str) -> pd.Series | None:
    """Each file's first such word, if every file has one."""
    found = [next((w for w in own if re.fullmatch(pattern, w, re.I)), None) for own in words]
    return pd.Series(found, dtype="str") if all(found) else None


def _number(words: pd.Series) -> pd.Series:
    return words.str.extract(r"(\d+)$")[0]


def _said(words: list[list[str]]) -> pd.Series | None:
    """The words that call themselves ids."""
    return _first(words, rf"({PERSON})[-_ ]?\d+|{LETTERED}")


def _people(words: list[list[str]]) -> pd.Series | None:
    """The first word that could be an id. A later one would more likely count a person's files."""
    if (said := _said(words)) is not None:
        return said
    numbered = _first(words, r".*\d")
    if numbered is not None and numbered.nunique() < FEWEST_NAMES and numbered.str.isdigit().all():
        lettered = _first(words, r"\D+\d+")  # under folders 0 and 1
        numbered = numbered if lettered is None else lettered
    ahead = map(len, words) if numbered is None else map(list.index, words, numbered)
    for place in range(min(ahead)):
        names = pd.Series([own[place] for own in words], dtype="str")
        if any(len(name) > 2 and NO_NAME.fullmatch(name.lower()) for name in names):
            continue
        if numbered is None:
            # Each class holds other people, where each person has the same conditions.
            pairs = {tuple(own[place : place + 2]) for own in words}
            if min(map(len, pairs)) < 2 or len({following for _, following in pairs}) < len(pairs):
                return names
        elif names.nunique() >= FEWEST_NAMES and (
            names.nunique() > numbered.nunique() or not numbered.str.fullmatch(r"(?i)[sp]\d+").all()
        ):
            return names
    return numbered


def _labels(words: list[list[str]], people: pd.Series) -> pd.Series | None:
    """The words that name a diagnosis, or else a condition, any word, or the start of the ids."""
    plain = _plain(words)
    patterns = (f"{DIAGNOSIS.pattern}|controls?|normal", CONDITION.pattern, r"\w+")
    found = [*(_first(plain, pattern) for pattern in patterns), _prefixes(people)]
    fitting = [labels for labels in found if labels is not None and _are_classes(labels, people)]
    return max(fitting, key=lambda labels: any(map(DIAGNOSIS.fullmatch, labels)), default=None)


def _plain(words: list[list[str]]) -> list[list[str]]:
    return [
        [w.lower() for w in own if w.isalpha() and not NO_CLASS.fullmatch(w.lower())]
        for own in words
    ]


def _prefixes(people: pd.Series) -> pd.Series:
    return people.str.lower().str.extract(r"^(\D+?)[-_ ]?\d")[0]


def _across_classes(people: pd.Series, labels: pd.Series) -> tuple[pd.Series, str]:
    """Whether number 1 of one class is number 1 of another, and a sentence if that is in doubt."""
    in_the_id = _prefixes(people).equals(labels)
    bare = _number(people) if in_the_id else people
    is_shared = labels.groupby(bare).nunique() > 1
    if not is_shared.any():
        return people, ""
    first = is_shared.idxmax()
    shared = f"{first} stands under {' and '.join(labels[bare == first].unique())}"
    is_diagnosis = any(map(DIAGNOSIS.fullmatch, labels))
    if is_diagnosis or (in_the_id and not any(map(CONDITION.fullmatch, labels))):
        apart = people if in_the_id else labels + " " + people
        return apart, f"{shared}, and is taken for different people."
    return bare, f"{shared}, and is taken for one person."


def _are_classes(labels: pd.Series, people: pd.Series) -> bool:
    sizes = people.groupby(labels).nunique()
    return not labels.hasnans and 1 < len(sizes) <= MOST_CLASSES and sizes.min() > 1
