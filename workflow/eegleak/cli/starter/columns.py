"""Which columns of a table are likely the person, the label and the covariates."""

import re

import pandas as pd

from eegleak.cli.starter.draft import MOST_CLASSES, Draft, few_valued
from eegleak.core.spreadsheets import Sheet
from eegleak.sources.column_names import DOUBTFUL, ID, SPELLINGS, groups_people, spelled

LABELS = (
    r"labels?",
    r"class|target|y|outcome",
    r"diagnosis|dx|group|disorder|disease",
    r"condition|status|state|(sleep)?stage|category|emotion|type|task",
    r"(?!age).*(label|class|diagnos|disorder|group|condition|status).*",
)
AGE = r"age(in|at.*)?(y(ea)?rs?|y|months)?"
SEX = r"(biological)?sex|gender"
ANY_AGE = rf"{AGE}|age(group|range|band|bin|\d).*|dob|dateofbirth|birthdate"
BATCH = rf"batch{ID}"
CIRCUMSTANCES = (
    rf"(eeg)?(device|amp(lifier)?|system|headset|equipment){ID}",
    rf"(technician|operator|experimenter){ID}",
    r"medicat(ion|ed)",
)
RECORDED = r"(recording|acquisition|acq|eeg|session|visit|test)?date"
ANY_ID = rf"(eeg|record|case|child|student|user|volunteer){ID}|id|name|code"
NO_LABEL = rf"{AGE}|{SEX}|hand(edness)?|.*year|split|fold|set|role|{'|'.join(SPELLINGS.values())}"


def person(sheet: Sheet) -> str | None:
    """Of several such columns, the one with the fewest ids, which splits nobody."""
    named = spelled(SPELLINGS["subject"], sheet.cells)
    counts = {name: sheet.known(name).nunique() for name in named}
    # With two values, `patient` says who is one.
    ids = [name for name in named if counts[name] > 2 or not spelled("patient", [name])]
    return min(ids, key=lambda name: (counts[name] < 2, counts[name]), default=None)


def label(sheet: Sheet, free: list[str], by_name: bool = False) -> str | None:
    """The column with the likeliest name or, unless `by_name`, the only one with few values."""
    for rank, pattern in enumerate(LABELS):
        for name in spelled(pattern, free):
            count = sheet.known(name).nunique()
            if count > 1 and (
                count <= MOST_CLASSES or not rank or (rank == 1 and sheet.is_numeric(name))
            ):
                return name
    if by_name:
        return None
    few = set(few_valued(sheet)) & set(free) - set(spelled(NO_LABEL, free))
    few = {name for name in few if sheet.known(name).value_counts().min() > 1}
    words = {name for name in few if not sheet.is_numeric(name)} or {
        name for name in few if sheet.known(name).astype("str").str.fullmatch(r"-?\d(\.0)?").any()
    }
    return words.pop() if len(words) == 1 else None


def groupings(sheet: Sheet, free: list[str], subjects: pd.Series) -> dict[str, str]:
    """The columns for the keys site and family."""
    found: dict[str, str] = {}
    for name in [*spelled(SPELLINGS["site"], free), *spelled(BATCH, free)]:
        if not sheet.known(name).hasnans and sheet.known(name).nunique() > 1:
            found.setdefault("site", name)
    for name in spelled(f"{SPELLINGS['family']}|{DOUBTFUL['family']}", free):
        if groups_people(sheet, name, subjects):
            found.setdefault("family", name)
    return found


def covariates(sheet: Sheet, free: list[str]) -> list[str]:
    """Age, sex, site and the circumstances of recording, where people differ in them."""
    dates = [
        name
        for name in spelled(RECORDED, free)
        if sheet.known(name).dropna().astype("str").str.match(r"\d{4}-\d\d-\d\d").all()
    ]
    named = (spelled(p, free) for p in (ANY_AGE, SEX, SPELLINGS["site"], BATCH, *CIRCUMSTANCES))
    varying = (
        [name for name in fitting if sheet.known(name).nunique() > 1] for fitting in (*named, dates)
    )
    return [fitting[0] for fitting in varying if fitting]


def guess_covariates(drafted: Draft, sheet: Sheet, free: list[str]) -> list[str]:
    if found := covariates(sheet, free):
        drafted.guess("covariates", found, "to check whether the label follows them")
    return found


def is_id(header: str) -> bool:
    return bool(re.search(r"(^|[\W_])(?i:id|no|nr)\W*$|[a-z]I[Dd]$", header))
