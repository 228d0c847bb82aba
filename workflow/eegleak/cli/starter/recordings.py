"""A starting config for a folder of recordings, or for a sheet that lists them."""

from os.path import commonpath
from pathlib import Path

import pandas as pd

from eegleak.cli.starter import columns, tables
from eegleak.cli.starter.draft import Draft, note_label
from eegleak.cli.starter.events import offer_events, read_events, some
from eegleak.cli.starter.finding_files import find_recordings, survey_folder
from eegleak.cli.starter.listing_files import listed, small_tables
from eegleak.config.datasets import Recordings
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.core.paths import TABLE_SUFFIXES, native_path
from eegleak.core.spreadsheets import Sheet, read_sheet
from eegleak.signal.recognising import recognise
from eegleak.sources.column_names import SPELLINGS, spelled
from eegleak.sources.parted_ids import pieces, visits
from eegleak.sources.recording import Recording
from eegleak.sources.sheet import read_columns

USUAL_RATES = (100, 125, 128, 160, 200, 220, 250, 256, 300, 500, 512, 1000, 1024, 2000, 2048)
ANY_RATE = 250
USUAL_STAGE_SECONDS = 30
MOST_NUMBERED_COLUMNS = 5
FILE = r"(eeg|edf|data)?(path|file(name|path)?|recording)"


def is_sheet(file: Path) -> bool:
    try:
        return bool(read_sheet(file, ["subject", "path"], most_rows=1))
    except InputError:
        return False


def of_folder(folder: Path, output: Path) -> Draft:
    beside = sorted(file for file in folder.iterdir() if file.suffix.lower() in TABLE_SUFFIXES)
    sheets = list(filter(is_sheet, beside))
    if len(sheets) == 1 and (drafted := of_list(sheets[0], output)):
        return drafted
    held = {} if sheets else survey_folder(folder)
    files = find_recordings(held)
    if len(beside) == 1 and list(files) in ([], beside):
        return of_list(beside[0], output) or tables.draft(beside[0])
    if not files:
        cause = (
            "several sheets list recordings" if sheets else "there is no recording that MNE opens"
        )
        remedy = (
            f"Name one of {listing(sheets or beside)}."
            if beside
            else "Check the path. For another format, list the files in a sheet and set "
            "dataset.reader."
        )
        raise InputError(f"{folder}: {cause}. {remedy}")
    others = (file for file in held if not held[file] and file.suffix.lower() in TABLE_SUFFIXES)
    return _of_files(folder, files, small_tables(others), output)


def of_list(file: Path, output: Path) -> Draft | None:
    """For a table that lists recordings. If a run cannot read its headers, it gets a sheet."""
    if is_sheet(file):
        sheet = read_sheet(file, ["subject", "path"])
        if sheet.find("label") or not columns.label(sheet, list(sheet.cells), by_name=True):
            return _completed(Draft("recordings", file), sheet)
    else:
        sheet = read_sheet(file, most_rows=1)
    for name in spelled(FILE, sheet.cells):
        if not (file.parent / native_path(sheet.filled(name).fillna("?").iloc[0])).exists():
            continue
        sheet = read_sheet(file, [name])
        if len(spelled(r".*\d.*", sheet.cells)) > MOST_NUMBERED_COLUMNS:  # these are features
            return None
        paths = (
            sheet.filled(name)
            .dropna()
            .map(lambda cell: (file.parent / native_path(cell)).resolve())
        )
        folder = Path(commonpath([path.parent for path in paths]))
        sheet.cells[name] = pd.Series(
            {row: p.relative_to(folder).as_posix() for row, p in paths.items()}
        )
        for column in spelled(SPELLINGS["annotations"], sheet.cells):
            cells = sheet.known(column).dropna().map(native_path)
            sheet.cells[column] = cells.map(lambda path: (file.parent / path).absolute().as_posix())
        return _of_files(folder, dict.fromkeys(paths), [sheet], output)
    return None


def _of_files(
    folder: Path, files: dict[Path, Path | None], beside: list[Sheet], output: Path
) -> Draft:
    drafted = Draft("recordings", output.with_name(f"{output.stem}-recordings.csv"))
    drafted.sheet = listed(drafted, folder, files, beside)
    if paired := sum(map(bool, files.values())):
        drafted.guess_in_words(f"{paired} are paired by name with a file of annotations.")
    rows = drafted.sheet.set_axis(drafted.sheet.index + 2).astype("str")
    return _completed(drafted, Sheet(drafted.path, rows))


def _completed(drafted: Draft, sheet: Sheet) -> Draft:
    """Add the keys that the sheet's columns and its files call for."""
    labels, subjects = sheet.known("label"), sheet.filled("subject")
    keys = {}
    if labels.isna().all():
        drafted.to_do.append(f"Fill in a column label in {sheet.path}, or dataset.events.")
    elif spelled(SPELLINGS["onset"], sheet.cells):
        drafted.lines.append("# unlabelled: a label   # for the time between the stretches")
    elif note_label(drafted, sheet, "label"):
        keys["label_type"] = "number"
    if not subjects.hasnans and (
        joining := visits(subjects) or pieces(subjects, labels, are_windows=False)
    ):
        drafted.guess("subject_pattern", joining.pattern, f"as {joining.why}")
        keys["subject_pattern"] = joining.pattern
    covariates = columns.guess_covariates(drafted, sheet, list(sheet.cells))
    if labels.notna().any() and not subjects.hasnans:
        try:
            read_columns(
                sheet,
                Recordings.model_validate(
                    {
                        "kind": "recordings",
                        "path": "-",
                        "covariates": covariates,
                        "unlabelled": "-",
                        **keys,
                    }
                ),
            )
        except InputError as error:
            drafted.to_do.append(f"A run would stop at {error}")
    events = sheet.known(next(iter(spelled(SPELLINGS["annotations"], sheet.cells)), "")).fillna("")
    folder = sheet.path.parent
    files = {
        folder / native_path(path): folder / native_path(own) if own else None
        for path, own in zip(sheet.text("path"), events, strict=True)
    }
    reading = _reading(drafted, sheet, files)
    # Those with a file of events come first.
    recordings = [
        Recording(subject="", name="", path=str(path), annotations=own and str(own))
        for path, own in sorted(files.items(), key=lambda pair: not pair[1])
    ]
    if reading:
        offer_events(drafted, read_events(drafted, some(recordings), reading))
    return drafted


def _reading(drafted: Draft, sheet: Sheet, files: dict[Path, Path | None]) -> Reading | None:
    """Settle what text files leave open. None if they cannot be opened until the user has."""
    reading = Reading()
    samples = {
        path: found
        for path in files
        if path.suffix.lower() in TABLE_SUFFIXES
        and (found := recognise(path))
        and found.holds == "samples"
    }
    scorings = filter(None, map(recognise, some([file for file in files.values() if file])))
    needs = {
        key: why for found in (*samples.values(), *scorings) for key, why in found.needs.items()
    }
    if needs.pop("stage_seconds", None):
        reading.stage_seconds = USUAL_STAGE_SECONDS
        drafted.guess(
            "stage_seconds", USUAL_STAGE_SECONDS, "as the annotations have a stage a line"
        )
    for key, why in needs.items():
        drafted.ask_in_words(key, why)
    rates = pd.Series(
        {path: _usual(f.sampling_rate) for path, f in samples.items() if not f.rate_is_stated},
        dtype=float,
    )
    if len(rates):
        reading.sampling_rate = rates.dropna().iloc[0] if rates.count() else ANY_RATE
    if len(rates) and not spelled(SPELLINGS["sampling_rate"], sheet.cells):
        shown = listing(f"{rate:g}" for rate in rates.dropna().unique())
        counted = f"The files' clocks count about {shown} samples a second."
        if rates.hasnans:
            hint = "The files hold samples as text, and do not say how many there are a second."
            drafted.ask_in_words("sampling_rate", counted if rates.count() else hint)
        elif rates.nunique() == 1:
            drafted.guess(
                "sampling_rate",
                rates.iloc[0].item(),
                f"as the files' clocks count about {rates.iloc[0]:g} samples a second",
            )
        elif drafted.sheet is None:
            drafted.to_do.append(f"{counted} Add a column sampling_rate to {sheet.path}.")
        else:
            drafted.sheet["sampling_rate"] = drafted.sheet["path"].map(Path).map(rates)
            drafted.guess_in_words(f"{counted} The column sampling_rate has each file's.")
    drafted.lines += ["# unit: uV", "# event_column: a column of markers"] * bool(samples)
    return None if needs else reading


def _usual(counted: float | None) -> float | None:
    """A clock is a little off, and headsets have round rates."""
    if not counted:
        return None
    nearest = min(USUAL_RATES, key=lambda rate: abs(rate - counted))
    return nearest if abs(nearest / counted - 1) < 0.02 else round(counted, 1)
