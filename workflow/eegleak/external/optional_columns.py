"""The columns that `external` takes over from `dataset`, but that another lab need not have."""

from eegleak.config.datasets import Dataset, Recordings, Table
from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding, finding
from eegleak.files.paths import native_path
from eegleak.sources.table_rows import named_columns
from eegleak.tables.spreadsheets import read_sheet

LISTS = ("ignore", "covariates")
# Samples are cut into windows by these, so only a table of features can do without them.
OF_A_WINDOW = ("recording", "session", "site", "family", "trial", "stimulus", "time", "duration")


def without_absent(external: Dataset, training: Dataset) -> tuple[Dataset, list[Finding]]:
    """A column that only `external` names must still be there."""
    if not isinstance(external, Table | Recordings):
        return external, []
    likely = list(named_columns(external).values()) if isinstance(external, Table) else ["path"]
    try:
        top = read_sheet(
            native_path(external.path), (), external.encoding, likely=likely, most_rows=1
        )
    except InputError:  # whatever reads the whole file says why
        return external, []

    changed: dict[str, list[str] | None] = {}
    absent = []
    for key in LISTS if external.has_signal else (*LISTS, *OF_A_WINDOW):
        names = _named(external, key)
        taken_over = [name for name in names if name in _named(training, key) and name != "row"]
        if gone := [name for name in taken_over if not top.find(name)]:
            changed[key] = [name for name in names if name not in gone] if key in LISTS else None
            absent += [f"'{name}' (dataset.{key})" for name in gone if key != "ignore"]
    message = (
        f"There is no column {listing(absent, len(absent))}, so whatever needs one was left out. "
        "If it has another name there, set that key under external."
    )
    findings = [finding("unused_column", message)] if absent else []
    return external.model_copy(update=changed), findings


def _named(dataset: Dataset, key: str) -> list[str]:
    given = getattr(dataset, key, None) or []
    return given if isinstance(given, list) else [given]
