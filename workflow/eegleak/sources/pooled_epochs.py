"""An Epochs file whose metadata names several people is several people."""

from pathlib import Path

import pandas as pd

from eegleak.core.errors import InputError, listing
from eegleak.sources import fif
from eegleak.sources.recording import Recording
from eegleak.tables.spreadsheets import Sheet

PERSON_COLUMNS = ("subject", "subject_id", "participant", "participant_id")


def person_column(metadata: Sheet) -> str | None:
    """The column that names the people, if there is more than one of them."""
    found = (metadata.find(name) for name in PERSON_COLUMNS)
    return next((name for name in found if name and metadata.cells[name].nunique() > 1), None)


def metadata_sheet(path: Path, metadata: pd.DataFrame | None) -> Sheet:
    cells = pd.DataFrame() if metadata is None else metadata.rename(columns=str)
    return Sheet(path, cells.set_axis(pd.RangeIndex(1, len(cells) + 1)))


def by_person(listed: list[Recording]) -> list[Recording]:
    """Turn the sheet's rows for one file into one recording for each person, session and run.

    A single row stands for everyone in the file. Of several rows, each takes its own person.
    """
    metadata = _metadata(Path(listed[0].path))
    if metadata is None or not (column := person_column(metadata)):
        return listed
    found = {"subject": column, "session": metadata.find("session")}
    found["run"] = metadata.find("recording") or metadata.find("run")
    columns = {
        key: name for key, name in found.items() if name and metadata.filled(name).notna().any()
    }
    described = pd.DataFrame({key: metadata.text(name) for key, name in columns.items()})
    for key in ("site", "family"):
        described[key] = metadata.filled(key)
    people = set(described["subject"])
    if len(listed) > 1 and (unknown := [r.subject for r in listed if r.subject not in people]):
        raise InputError(
            f"{metadata.path} holds the epochs of {listing(sorted(people))}, and is listed for "
            f"{listing(unknown)}. List it once, or once for each of its people."
        )
    return [
        recording.model_copy(
            update={
                **own.filter(["subject", "session", "run", "site", "family"]).dropna(),
                "name": "/".join([recording.name, *own.filter(["session", "run"])]),
                "epochs_with": {name: own[key] for key, name in columns.items()},
            }
        )
        for recording in listed
        for _, own in described.drop_duplicates(list(columns)).iterrows()
        if len(listed) == 1 or own["subject"] == recording.subject
    ]


def _metadata(path: Path) -> Sheet | None:
    is_plain = path.suffix.lower() == ".fif" and path.is_file() and fif.outline(path).has_metadata
    if not is_plain and not path.name.lower().endswith("epo.fif.gz"):
        return None

    import mne  # only now, since it is slow to import

    try:
        return metadata_sheet(path, mne.read_epochs(path, preload=False, verbose="error").metadata)
    except Exception:  # MNE raises every kind on a damaged file, and the survey will say why
        return None
