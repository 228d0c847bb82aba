"""The columns that say who and what stays together: subject, family and stimulus."""

import pandas as pd

from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding, finding
from eegleak.core.typed_numbers import EMPTY_NUMBERS
from eegleak.sources.ids import check_ids


def families(
    where: object, subjects: pd.Series, cells: pd.Series, distinct: bool
) -> tuple[pd.Series, list[Finding]]:
    """Each row's family, which is its person's. It is missing for someone who has none."""
    is_placeholder = cells.str.lower().isin(EMPTY_NUMBERS)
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
            "family, so those people are on their own."
        )
        findings.append(finding("missing_values", message, subjects[is_placeholder]))
    return named.groupby(subjects).transform("first"), findings
