"""`eegleak init`: a commented config for the data at a path. Its guesses are marked as such.

It reads the data through the same code as a run, so the names that it offers are those that work.
"""

import re
from pathlib import Path

from eegleak.cli.starter import bids, recordings, tables
from eegleak.cli.starter.draft import Draft, check_is_new, quoted
from eegleak.core.errors import InputError
from eegleak.core.paths import TABLE_SUFFIXES
from eegleak.sources.eegmat import PEOPLE_SHEET

SIGNAL_SETTINGS = """\
# filter: {low: 1, high: 40}
# window: {seconds: 4, overlap: 0}
# bad_channels: error   # or common, interpolate, skip_file
"""
OTHER_SETTINGS = """\
# classifiers: [logistic, svm, forest]
# analyses: [balanced, identity, per_subject, verdict, ladder, nulls]
"""


def write_starter(path: Path, output: Path) -> list[str]:
    """Write the config, and return what is left to do."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder. Check the path.")
    check_is_new(output)
    draft = _draft(path, output)
    name = re.sub(r"[^\w.-]+", "-", path.resolve().stem).strip("-.")[:60] or "audit"
    dataset = [f"kind: {draft.kind}", f"path: {quoted(draft.path.as_posix())}", *draft.lines]
    classes = ", ".join(map(quoted, draft.classes))
    kept = f"keep: {{classes: [{classes}]}}   # GUESS: the labels that are known\n"
    text = (
        "# A starting config for eegleak. Relative paths start at the working directory.\n"
        f"name: {quoted(name)}   # results go to results/<name>/\n"
        "dataset:\n"
        + "".join(f"  {line}\n" for line in dataset)
        + kept * bool(draft.classes)
        + "\n# Some defaults. config/README.md in eegleak's repository has every key.\n"
        + (SIGNAL_SETTINGS if draft.has_signal else "")
        + OTHER_SETTINGS
    )
    try:
        if draft.sheet is not None:
            check_is_new(draft.path)
            draft.sheet.to_csv(draft.path, index=False, encoding="utf-8-sig", mode="x")
        with output.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(
            f"{output}: cannot be written ({error}). Name another with --output."
        ) from None
    guesses = ["Check these guesses:", *(f"  - {guess}" for guess in draft.guesses)]
    return guesses * bool(draft.guesses) + draft.to_do


def _draft(path: Path, output: Path) -> Draft:
    if (path / "dataset_description.json").is_file() or any(path.glob("sub-*/**/eeg/sub-*_eeg.*")):
        return bids.draft(path)
    if (path / "Subject00_1.edf").is_file() and (path / "Subject35_2.edf").is_file():
        drafted = Draft("eegmat", path)
        if (path / PEOPLE_SHEET).is_file():
            drafted.guess("covariates", ["age", "gender"], f"from {PEOPLE_SHEET}")
        return drafted
    if path.is_dir():
        return recordings.of_folder(path, output)
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"{path}: this is no table. Name the folder that holds all recordings.")
    return recordings.of_list(path, output) or tables.draft(path)
