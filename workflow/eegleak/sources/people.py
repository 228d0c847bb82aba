"""The columns that say who and what stays together: subject, family and stimulus."""

import pandas as pd

from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding, finding
from eegleak.core.spreadsheets import Sheet
from eegleak.core.unknown import UNKNOWN
from eegleak.sources.column_names import SPELLINGS, groups_people, spelled
from eegleak.sources.ids import check_ids

LARGEST_FAMILY = 6


def families(
    where: object, subjects: pd.Series, cells: pd.Series, distinct: bool
) -> tuple[pd.Series, list[Finding]]:
    """Each row's family, which is its person's. It is missing for someone who has none."""
    is_placeholder = cells.str.lower().isin({*UNKNOWN, "none"})
    # No real family is called 0 and holds a quarter of the people.
    is_zero = cells.isin(["0", "0.0", "-1"])
    if subjects[is_zero].nunique() > max(LARGEST_FAMILY, subjects.nunique() / 4):
        is_placeholder |= is_zero
    named = cells.mask(is_placeholder)
    findings = check_ids(where, named.dropna().unique(), "family", distinct)
    for subject, own in named.dropna().groupby(subjects).unique().items():
        if len(own) > 1:
            raise InputError(
                f"{where}: {subject} is in the families {listing(map(repr, own))}. A person has "
                "one family. If the two are related, give all their members one family id."
            )
    if is_placeholder.any():
        message = (
            f"A family of {listing(map(repr, cells[is_placeholder].unique()))} is read as no "
            "family, so those people are on their own. If it is a family's name, write it in "
            "another way."
        )
        findings.append(finding("missing_values", message, subjects[is_placeholder]))
    return named.groupby(subjects).transform("first"), findings


def check_other_ids(sheet: Sheet, unused: list[str], subjects: pd.Series, remedy: str) -> None:
    """Stop where a column such as `patient_id` says that several subjects are one person."""
    for name in spelled(SPELLINGS["subject"], unused):
        if groups_people(sheet, name, subjects):
            raise InputError(
                f"{sheet.path}: several subjects have the same '{name}'. If they are one person, "
                f"who would be in training and test, {remedy}. If not, list the column in "
                "dataset.ignore."
            )
