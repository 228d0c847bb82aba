"""The job that reads covariates from a data set's own sheet of people, once that is fetched."""

from pathlib import Path

from eegleak.core.errors import InputError
from eegleak.core.files import Json
from eegleak.core.spreadsheets import read_sheet


def run(file: Path, names: list[str], recordings: list[tuple[str, str]]) -> list[Json]:
    """The covariates of each recording, which is given by its subject and name."""
    try:
        sheet = read_sheet(file, ["subject", *names])
    except InputError as error:
        raise InputError(f"dataset.covariates: {error}") from None
    columns = {name: sheet.filled(name).set_axis(sheet.text("subject")).dropna() for name in names}
    return [
        {
            "subject": subject,
            "recording": recording,
            "values": {name: column.to_dict().get(subject) for name, column in columns.items()},
        }
        for subject, recording in recordings
    ]
