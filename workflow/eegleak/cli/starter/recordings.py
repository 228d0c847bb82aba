"""A starting config for a folder of recordings, or for a sheet that lists them."""

import csv
from contextlib import suppress
from pathlib import Path

from eegleak.cli.starter import tables
from eegleak.cli.starter.draft import Draft, check_is_new, names, note_numeric_label
from eegleak.cli.starter.events import offer_events, read_events, some
from eegleak.cli.starter.finding_files import find_recordings
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.core.paths import TABLE_SUFFIXES, native_path
from eegleak.core.spreadsheets import header_key, read_sheet
from eegleak.sources.recording import Recording
from eegleak.sources.sample_columns import clock_column, clock_rate, read_clock
from eegleak.sources.sheet_columns import COLUMNS

ROWS_FOR_THE_RATE = 5000
ANY_RATE = 250


def is_sheet(file: Path) -> bool:
    try:
        return bool(read_sheet(file, ["subject", "path"], most_rows=1))
    except InputError:
        return False


def of_folder(folder: Path, output: Path) -> Draft:
    beside = sorted(file for file in folder.iterdir() if file.suffix.lower() in TABLE_SUFFIXES)
    if len(sheets := list(filter(is_sheet, beside))) == 1:
        return of_sheet(sheets[0])
    files = {} if sheets else find_recordings(folder)
    if len(beside) == 1 and list(files) in ([], beside):
        return tables.draft(beside[0])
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

    sheet = output.with_name(f"{output.stem}-recordings.csv")
    check_is_new(sheet)
    paired = sum(map(bool, files.values()))
    rows = [["subject", "path", "label", "annotations"]] + [
        ["", path.absolute().as_posix(), "", events.absolute().as_posix() if events else ""]
        for path, events in files.items()
    ]
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(row[: 4 if paired else 3] for row in rows)
    drafted = Draft("recordings", sheet)
    drafted.to_do.append(
        f"Fill in the subject and label of the {len(files)} recordings in {sheet}."
    )
    if paired:
        drafted.to_do.append(
            f"{paired} are paired by name with a file of annotations. Check the pairs."
        )
    _look_into(drafted, list(files.items()))
    return drafted


def of_sheet(file: Path) -> Draft:
    sheet = read_sheet(file, ["subject", "path"])
    drafted = Draft("recordings", file)
    if sheet.filled("label").isna().all():
        drafted.to_do.append(f"Fill in a column label in {file}, or dataset.events.")
    else:
        note_numeric_label(drafted, sheet, "label")
    listed = zip(sheet.text("path"), sheet.filled("annotations").fillna(""), strict=True)
    files = [
        (file.parent / native_path(path), file.parent / native_path(events) if events else None)
        for path, events in dict.fromkeys(listed)
    ]
    _look_into(drafted, files)
    if others := [column for column in sheet.cells if header_key(column) not in COLUMNS]:
        drafted.lines.append(f"# covariates: [{names(others)}]   # such as age and sex")
    return drafted


def _look_into(drafted: Draft, files: list[tuple[Path, Path | None]]) -> None:
    reading = Reading()
    if (first := files[0][0]).suffix.lower() in TABLE_SUFFIXES:
        reading.sampling_rate = _rate(first)
        hint = "The files hold samples as text, and do not say how many there are a second."
        if reading.sampling_rate:
            hint = (
                f"The clock in {first.name} counts about {reading.sampling_rate:.0f} samples a "
                "second."
            )
        drafted.ask_in_words("sampling_rate", hint)
        drafted.lines += ["# unit: uV", "# event_column: a column of markers"]
        reading.sampling_rate = reading.sampling_rate or ANY_RATE
    # Those with a file of events come first.
    recordings = [
        Recording(subject="", name="", path=str(path), annotations=events and str(events))
        for path, events in sorted(files, key=lambda pair: not pair[1])
    ]
    offer_events(drafted, read_events(drafted, some(recordings), reading))


def _rate(file: Path) -> float | None:
    with suppress(InputError):
        sheet = read_sheet(file, most_rows=ROWS_FOR_THE_RATE, may_be_ragged=True)
        name = clock_column(sheet.cells.columns)
        if name and (clock := read_clock(sheet, name, None)) is not None:
            return clock_rate(clock)
    return None
