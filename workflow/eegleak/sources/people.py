"""Who each row is, and what stays together: the same checks for every source."""

import pandas as pd

from eegleak.config.datasets import Recordings, Table
from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding, finding
from eegleak.core.window_table import covariate_column
from eegleak.sources.ids import check_ids, check_joining, check_known, cut_ids
from eegleak.sources.parted_ids import pieces
from eegleak.sources.recording import Recording
from eegleak.tables.spreadsheets import Sheet
from eegleak.tables.unknown import UNKNOWN

LARGEST_FAMILY = 6


def identify(
    sheet: Sheet, used: dict[str, str], labels: pd.Series | None, dataset: Recordings | Table
) -> tuple[pd.DataFrame, list[Finding]]:
    """The ids and the covariates of each row. `used` has the sheet's column for each key."""
    where, distinct, is_table = sheet.path, dataset.distinct_ids, isinstance(dataset, Table)
    subjects = cut_ids(where, sheet.text(used["subject"]), dataset.subject_pattern)
    typed = subjects if dataset.subject_pattern else sheet.as_typed(used["subject"])
    findings = check_ids(where, typed.unique(), "subject", distinct)
    rows = pd.DataFrame({"subject": subjects})
    for key in ("recording", "session", "site", "trial"):
        if key in used and sheet.known(used[key]).notna().any():
            rows[key] = sheet.text(used[key])
            findings += check_known(where, key, rows[key].unique(), distinct)
    if "family" in used:
        name = used["family"]
        cells = sheet.text(name, required=False) if is_table else sheet.filled(name)
        rows["family"], noted = families(where, subjects, cells, distinct)
        findings += noted
    else:
        findings += check_joining(where, pieces(subjects, labels, are_windows=is_table), distinct)
    if "stimulus" in used:
        rows["stimulus"] = sheet.text(used["stimulus"])
        findings += check_ids(where, rows["stimulus"].unique(), "stimulus", distinct)
    for name in dataset.covariates:
        rows[covariate_column(name)] = sheet.settled(name, dataset.decimal)
    return rows, findings


def settle_people(where: object, recordings: list[Recording], distinct: bool) -> list[Finding]:
    """Check ids that came from the files' names or metadata, and give each person one family."""
    subjects = pd.Series([r.subject for r in recordings], dtype="str")
    cells = pd.Series([r.family for r in recordings], dtype="str")
    named, findings = families(where, subjects, cells, distinct)
    for recording, family in zip(recordings, named.fillna(""), strict=True):
        recording.family = family or None
    return check_ids(where, subjects, "subject", distinct) + findings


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
