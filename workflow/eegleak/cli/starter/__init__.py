"""`eegleak init`: a commented config for the data at a path. Its guesses are marked as such.

It reads the data through the same code as a run, so the names that it offers are those that work.
"""

from pathlib import Path

from eegleak.cli.starter import bids, recordings
from eegleak.cli.starter.draft import Draft
from eegleak.core.errors import InputError
from eegleak.files.paths import TABLE_SUFFIXES
from eegleak.sources.eegmat import PEOPLE_SHEET


def write_starter(path: Path, output: Path) -> list[str]:
    """Write the config, and return what is left to do."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder. Check the path.")
    _check_is_new(output)
    draft = _draft(path, output)
    try:
        if draft.sheet is not None:
            _check_is_new(draft.path)
            draft.sheet.to_csv(draft.path, index=False, encoding="utf-8-sig", mode="x")
        with output.open("x", encoding="utf-8") as file:
            file.write(draft.text(path))
    except OSError as error:
        remedy = "Name another with --output."
        raise InputError(f"{output}: cannot be written ({error}). {remedy}") from None
    guesses = "\n  - ".join(["Check these guesses:", *draft.guesses])
    return [guesses, *draft.to_do] if draft.guesses else draft.to_do


def _check_is_new(file: Path) -> None:
    if file.exists() or file.is_symlink():
        raise InputError(f"{file} exists already. Move it, or name another config with --output.")


def _draft(path: Path, output: Path) -> Draft:
    if (path / "dataset_description.json").is_file() or any(path.glob("sub-*/**/eeg/sub-*_eeg.*")):
        return bids.of_root(path)
    if (path / "Subject00_1.edf").is_file() and (path / "Subject35_2.edf").is_file():
        drafted = Draft("eegmat", path)
        if (path / PEOPLE_SHEET).is_file():
            drafted.guess("covariates", ["age", "gender"], f"from {PEOPLE_SHEET}")
        return drafted
    if path.is_dir():
        return recordings.of_folder(path, output)
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"{path}: this is no table. Name the folder that holds all recordings.")
    return recordings.of_table(path, output)
