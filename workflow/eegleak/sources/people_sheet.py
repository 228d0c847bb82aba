"""The job that reads covariates from a data set's own sheet of people, once that is fetched."""

from pathlib import Path

from eegleak.core.errors import InputError
from eegleak.sources.recording import RecordingCovariates
from eegleak.tables.spreadsheets import read_sheet


def run(
    file: Path, names: list[str], recordings: list[tuple[str, str]]
) -> list[RecordingCovariates]:
    """The covariates of each recording, which is given by its subject and name."""
    try:
        sheet = read_sheet(file, ["subject", *names])
    except InputError as error:
        raise InputError(f"dataset.covariates: {error}") from None
    cells = {name: sheet.filled(name).set_axis(sheet.text("subject")).dropna() for name in names}
    values = {s: {name: cells[name].to_dict().get(s) for name in names} for s, _ in recordings}
    return [RecordingCovariates(subject=s, recording=r, values=values[s]) for s, r in recordings]
