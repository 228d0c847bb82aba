"""Which columns of a table are likely the person, the label and the covariates."""

from collections.abc import Iterable

import pandas as pd

from eegleak.cli.starter.draft import Draft, names
from eegleak.sources.column_names import DOUBTFUL, ID, SPELLINGS, grouping, spelled
from eegleak.tables.spreadsheets import FIRST_ROWS, Sheet

MOST_CLASSES = 12
LABELS = (
    r"labels?",
    r"class|target|y|outcome",
    r"diagnosis|dx|group|disorder|disease",
    r"condition|status|state|(sleep)?stage|category|emotion|type|task",
    r"(?!age).*(label|class|diagnos|disorder|group|condition|status).*",
)
AGE = r"age(in|at.*)?(y(ea)?rs?|y|months)?"
RATING = r".*ratings?|valence|arousal|dominance|liking|kss|workload"
SEX = r"(biological)?sex|gender"
COVARIATES = (
    rf"{AGE}|age(group|range|band|bin|\d).*|dob|dateofbirth|birthdate",
    SEX,
    SPELLINGS["site"],
    DOUBTFUL["site"],
    rf"(eeg)?(device|amp(lifier)?|system|headset|equipment){ID}",
    rf"(technician|operator|experimenter){ID}",
    r"medicat(ion|ed)",
)
RECORDED = r"(recording|acquisition|acq|eeg|session|visit|test)?date"
NO_LABEL = rf"{AGE}|{SEX}|hand(edness)?|.*year|split|fold|set|role|{'|'.join(SPELLINGS.values())}"


def person(sheet: Sheet) -> str | None:
    """Of several such columns, the one with the fewest ids, which splits nobody."""
    counts = _distinct(sheet, spelled(SPELLINGS["subject"], sheet.cells))
    # With two values, `patient` says who is one.
    ids = [name for name in counts if counts[name] > 2 or not spelled("patient", [name])]
    return min(ids, key=lambda name: (counts[name] < 2, counts[name]), default=None)


def label(sheet: Sheet, free: list[str], by_name: bool = False) -> str | None:
    """The column with the likeliest name or, unless `by_name`, the only one with few values."""
    for rank, pattern in enumerate(LABELS):
        for name, count in _distinct(sheet, spelled(pattern, free)).items():
            may_have_many = rank == 0 or (rank == 1 and sheet.is_numeric(name))
            if count > 1 and (count <= MOST_CLASSES or may_have_many):
                return name
    if by_name:
        return None
    few = set(few_valued(sheet, free)) - set(spelled(NO_LABEL, free))
    few = {name for name in few if sheet.known(name).value_counts().min() > 1}
    words = {name for name in few if not sheet.is_numeric(name)}
    words = words or {name for name in few if sheet.known(name).str.fullmatch(r"-?\d(\.0)?").any()}
    return words.pop() if len(words) == 1 else None


def few_valued(sheet: Sheet, free: list[str]) -> list[str]:
    """The columns that could be a label, those with the fewest values first."""
    at_the_top = sheet.cells.head(FIRST_ROWS)[free].nunique()
    counts = _distinct(sheet, at_the_top.index[at_the_top <= 2 * MOST_CLASSES])
    few = (name for name, n in counts.items() if 1 < n <= MOST_CLASSES and n < len(sheet.cells))
    return sorted(few, key=counts.__getitem__)


def groupings(sheet: Sheet, free: list[str], subjects: pd.Series) -> dict[str, str]:
    """The columns for the keys site and family."""
    sites = spelled(SPELLINGS["site"], free) + spelled(DOUBTFUL["site"], free)
    found = {
        "site": [name for name in _varying(sheet, sites) if not sheet.known(name).hasnans],
        "family": grouping(sheet, f"{SPELLINGS['family']}|{DOUBTFUL['family']}", free, subjects),
    }
    return {key: fitting[0] for key, fitting in found.items() if fitting}


def covariates(sheet: Sheet, free: list[str]) -> list[str]:
    """Age, sex, site and the circumstances of recording, where people differ in them."""
    dated = spelled(RECORDED, free)
    dates = [n for n in dated if sheet.known(n).str.match(r"\d{4}-\d\d-\d\d", na=True).all()]
    kinds = [*(spelled(pattern, free) for pattern in COVARIATES), dates]
    return [name for fitting in kinds for name in _varying(sheet, fitting)[:1]]


def guess_covariates(draft: Draft, sheet: Sheet, free: list[str]) -> list[str]:
    if found := covariates(sheet, free):
        draft.guess("covariates", found, "to check whether the label follows them")
    return found


def guess_label_type(draft: Draft, sheet: Sheet, column: str) -> None:
    """Say whether the label is a number, and else leave out the classes that are not known."""
    labels = sheet.known(column)
    if (count := labels.nunique()) >= MOST_CLASSES and sheet.is_numeric(column):
        draft.guess("label_type", "number", f"as the label has {count} different numbers")
        return
    if count > 2 and sheet.is_numeric(column):
        draft.offer(
            "label_type: number   # if the label is a quantity",
            advice=f"The label has {count} different numbers, taken for classes. If they are a "
            "quantity, set dataset.label_type: number.",
        )
    if unknown := labels.isna().sum():
        draft.classes = sorted(labels.dropna().unique())
        draft.guesses.append(f"keep.classes leaves out {unknown:,} without a known label.")


def offer_quantities(draft: Draft, sheet: Sheet, free: list[str]) -> None:
    """Those with more than two different numbers could be the label. 0 and 1 are classes."""
    if found := [c for c in free if sheet.is_numeric(c) and sheet.known(c).nunique() > 2]:
        draft.offer(
            f"label_type: number   # with label set to one of {names(found)}",
            advice="For a label that is a quantity, set dataset.label_type: number, and "
            f"dataset.label to one of {names(found)}.",
        )


def _distinct(sheet: Sheet, columns: Iterable[str]) -> dict[str, int]:
    return {name: sheet.known(name).nunique() for name in columns}


def _varying(sheet: Sheet, columns: list[str]) -> list[str]:
    return [name for name in columns if sheet.known(name).nunique() > 1]
