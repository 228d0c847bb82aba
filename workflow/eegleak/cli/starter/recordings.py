"""A starting config for a folder of recordings, or for a sheet that lists them."""

from os.path import commonpath
from pathlib import Path

import pandas as pd

from eegleak.cli.starter import columns, tables
from eegleak.cli.starter.claims import propose_claim
from eegleak.cli.starter.draft import Draft
from eegleak.cli.starter.events import offer_events, read_events, some
from eegleak.cli.starter.finding_files import Paired, find_recordings, survey_folder
from eegleak.cli.starter.listing_files import listed, small_tables
from eegleak.cli.starter.recognising import recognise
from eegleak.config.datasets import Recordings
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.files.paths import TABLE_SUFFIXES, native_path
from eegleak.sources.column_names import SPELLINGS, spelled
from eegleak.sources.parted_ids import pieces, visits
from eegleak.sources.recording import Recording
from eegleak.sources.sheet import read_columns
from eegleak.tables.spreadsheets import Sheet, read_sheet

USUAL_RATES = (100, 125, 128, 160, 200, 220, 250, 256, 300, 500, 512, 1000, 1024, 2000, 2048)
ANY_RATE = 250
USUAL_STAGE_SECONDS = 30
MOST_NUMBERED_COLUMNS = 5
FILE = r"(eeg|edf|data)?(path|file(name|path)?|recording)"


def of_folder(folder: Path, output: Path) -> Draft:
    beside = sorted(file for file in folder.iterdir() if file.suffix.lower() in TABLE_SUFFIXES)
    if len(sheets := list(filter(_is_sheet, beside))) == 1:
        return of_table(sheets[0], output)
    if sheets:
        raise InputError(f"{folder}: several sheets list recordings: {listing(sheets)}. Name one.")
    held = survey_folder(folder)
    files = find_recordings(held)
    if len(beside) == 1 and list(files) in ([], beside):
        return of_table(beside[0], output)
    if not files:
        other = "For another format, list the files in a sheet and set dataset.reader"
        remedy = f"Name one of {listing(beside)}" if beside else f"Check the path. {other}"
        raise InputError(f"{folder}: there is no recording that MNE opens. {remedy}.")
    others = (file for file in held if not held[file] and file.suffix.lower() in TABLE_SUFFIXES)
    return _of_files(folder, files, small_tables(others), output)


def of_table(file: Path, output: Path) -> Draft:
    """A table may list recordings. If a run cannot read its headers, it gets a sheet of its own."""
    if _is_sheet(file):
        top = read_sheet(file, ["subject", "path"])
        if top.find("label") or not columns.label(top, list(top.cells), by_name=True):
            return _completed(Draft("recordings", file), top)
    else:
        top = read_sheet(file, most_rows=1)
    has_features = len(spelled(r".*\d.*", top.cells)) > MOST_NUMBERED_COLUMNS
    for name in [] if has_features else spelled(FILE, top.cells):
        if not (file.parent / native_path(top.filled(name).fillna("?").iloc[0])).exists():
            continue
        sheet = read_sheet(file, [name])
        paths = _paths(sheet, name).map(Path.resolve)
        folder = Path(commonpath([path.parent for path in paths]))
        sheet.cells[name] = paths.apply(Path.relative_to, args=(folder,)).map(Path.as_posix)
        for column in spelled(SPELLINGS["annotations"], sheet.cells):
            sheet.cells[column] = _paths(sheet, column).map(lambda path: path.absolute().as_posix())
        return _of_files(folder, dict.fromkeys(paths), [sheet], output)
    return tables.of_rows(file)


def _is_sheet(file: Path) -> bool:
    try:
        return bool(read_sheet(file, ["subject", "path"], most_rows=1))
    except InputError:
        return False


def _paths(sheet: Sheet, name: str) -> pd.Series:
    return sheet.known(name).dropna().map(lambda cell: sheet.path.parent / native_path(cell))


def _of_files(folder: Path, files: Paired, beside: list[Sheet], output: Path) -> Draft:
    draft = Draft("recordings", output.with_name(f"{output.stem}-recordings.csv"))
    draft.sheet = listed(draft, folder, files, beside)
    if paired := sum(map(bool, files.values())):
        draft.guess_in_words(f"{paired} are paired by name with a file of annotations.")
    return _completed(draft, Sheet(draft.path, draft.sheet.set_axis(draft.sheet.index + 2)))


def _completed(draft: Draft, sheet: Sheet) -> Draft:
    """Add the keys that the sheet's columns and its files call for."""
    labels, subjects = sheet.known("label"), sheet.filled("subject")
    if labels.isna().all():
        draft.to_do.append(f"Fill in a column label in {sheet.path}, or dataset.events.")
    elif spelled(SPELLINGS["onset"], sheet.cells):
        draft.offer("unlabelled: a label   # for the time between the stretches")
    else:
        columns.guess_label_type(draft, sheet, "label")
    known = subjects.dropna()
    if joining := visits(known) or pieces(known, labels, are_windows=False):
        draft.guess("subject_pattern", joining.pattern, f"as {joining.why}")
    columns.guess_covariates(draft, sheet, list(sheet.cells))
    sessions, sites = (
        sheet.known(next(iter(spelled(SPELLINGS[key], sheet.cells)), key))
        for key in ("session", "site")
    )
    people = subjects.str.extract(joining.pattern)[0] if joining else subjects
    propose_claim(draft, people, sessions, labels, sites)
    if labels.notna().any() and not subjects.hasnans:
        with draft.trying_as_a_run():
            keys = {"kind": "recordings", "path": "-", "unlabelled": "-"}
            read_columns(sheet, Recordings.model_validate(draft.guessed | keys))

    events = _paths(sheet, next(iter(spelled(SPELLINGS["annotations"], sheet.cells)), ""))
    paths = sheet.text("path").map(native_path)
    files = {sheet.path.parent / path: events.get(row) for row, path in paths.items()}
    if reading := _reading(draft, sheet, files):
        opened = some(sorted(files, key=lambda path: not files[path]))  # paired ones first
        recordings = [
            Recording(subject="", name="", path=str(path), annotations=own and str(own))
            for path, own in zip(opened, map(files.get, opened), strict=True)
        ]
        offer_events(draft, read_events(draft, recordings, reading))
    return draft


def _reading(draft: Draft, sheet: Sheet, files: Paired) -> Reading | None:
    """Settle what text files leave open. None if they cannot be opened until the user has."""
    texts = {path: recognise(path) for path in files if path.suffix.lower() in TABLE_SUFFIXES}
    samples = {path: held for path, held in texts.items() if held and held.holds == "samples"}
    scorings = filter(None, map(recognise, some([file for file in files.values() if file])))
    needs = {key: why for held in (*samples.values(), *scorings) for key, why in held.needs.items()}
    reading = Reading()
    if needs.pop("stage_seconds", None):
        reading.stage_seconds = USUAL_STAGE_SECONDS
        draft.guess("stage_seconds", USUAL_STAGE_SECONDS, "as the annotations have a stage a line")
    for key, why in needs.items():
        draft.ask(key, why)
    if rates := {p: _usual(f.sampling_rate) for p, f in samples.items() if not f.rate_is_stated}:
        reading.sampling_rate = next(filter(None, rates.values()), ANY_RATE)
        if not spelled(SPELLINGS["sampling_rate"], sheet.cells):
            _guess_rate(draft, pd.Series(rates, dtype=float))
    if samples:
        draft.offer("unit: uV", "event_column: a column of markers")
    return None if needs else reading


def _guess_rate(draft: Draft, rates: pd.Series) -> None:
    """`rates` are those that the clock of each file counts, if it has one."""
    shown = listing(f"{rate:g}" for rate in rates.dropna().unique())
    counted = f"files' clocks count about {shown} samples a second"
    if rates.hasnans:
        hint = "files hold samples as text, and do not say how many there are a second"
        draft.ask("sampling_rate", f"The {counted if shown else hint}.")
    elif rates.nunique() == 1:
        draft.guess("sampling_rate", rates.iloc[0].item(), f"as the {counted}")
    elif draft.sheet is None:
        draft.to_do.append(f"The {counted}. Add a column sampling_rate to {draft.path}.")
    else:
        draft.sheet["sampling_rate"] = draft.sheet["path"].map(Path).map(rates)
        draft.guess_in_words(f"The {counted}. The column sampling_rate has each file's.")


def _usual(counted: float | None) -> float | None:
    """A clock is a little off, and headsets have round rates."""
    if not counted:
        return None
    nearest = min(USUAL_RATES, key=lambda rate: abs(rate - counted))
    return nearest if abs(nearest / counted - 1) < 0.02 else round(counted, 1)
