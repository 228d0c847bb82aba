"""Labels that stand in files of events, or in a sheet's stretches: a row for each event."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from eegleak.config.datasets import Dataset
from eegleak.config.event_names import scopes
from eegleak.config.reading import Reading
from eegleak.core.errors import NotApplicable
from eegleak.files.paths import TABLE_SUFFIXES
from eegleak.placebos.draws import design_of
from eegleak.placebos.labelled_rows import LabelledRows
from eegleak.signal.events import event_files
from eegleak.signal.events.event import Event, give_labels
from eegleak.sources.recording import Recording
from eegleak.tables.spreadsheets import Sheet, read_sheet


def of_stretches(file: Path, recordings: list[Recording], dataset: Dataset) -> LabelledRows:
    reading = dataset.reading()
    sheet = read_sheet(file, ["subject", "path", "label"])
    times = sheet.numbers([n for n in ("onset", "duration") if sheet.find(n)], reading.decimal)
    times = times.reindex(columns=["onset", "duration"]).fillna(0)
    cells = zip(
        sheet.filled("label").fillna(event_files.UNNAMED),
        times["onset"],
        times["duration"],
        strict=True,
    )
    rows = _labelled(sheet, [Event(*event) for event in cells], reading)
    rows = rows.assign(subject=sheet.text("subject"), recording=sheet.text("path"))
    rows["family"] = rows["subject"].map({r.subject: r.family for r in recordings})
    rows["stimulus"] = sheet.filled("stimulus")
    return _joined([rows], dataset, {file: sheet}, {file: [sheet.column("label")]})


def of_events(recordings: list[Recording], dataset: Dataset) -> LabelledRows:
    reading = dataset.reading()
    parts, sheets, columns = [], {}, {}
    for r in recordings:
        file = Path(r.annotations or (r.sidecars and r.sidecars.events) or r.path)
        is_bids, name = not r.annotations, None
        if file != Path(r.path) and file.suffix.lower() in TABLE_SUFFIXES:
            sheet = event_files.read_event_table(file, reading, is_bids)
            name = event_files.name_column(sheet, reading, is_bids)
            if sheet.cells.empty:
                continue
        if not name:
            raise NotApplicable(
                f"the events of {r.name} lie inside {file.name}, which eegleak does not rewrite. "
                "Save each recording's events as a table with onset, duration and label, name it "
                "in the sheet's column annotations, and have the script read that"
            )
        if file in sheets:
            raise NotApplicable(
                f"several recordings share {file}. Give each an events file of its own"
            )
        events = event_files.table_events(sheet, reading, is_bids)[: len(sheet.cells)]
        rows = _labelled(sheet, events, reading, scopes(r.session, r.run))
        parts.append(rows.assign(subject=r.subject, recording=r.name, family=r.family))
        # An event often has a name and a code, and a script may read either.
        usual = filter(None, map(sheet.find, event_files.NAMES))
        sheets[file], columns[file] = sheet, list(dict.fromkeys([name, *usual]))
    return _joined(parts, dataset, sheets, columns)


def _labelled(
    sheet: Sheet, events: list[Event], reading: Reading, starts: Sequence[str] = ()
) -> pd.DataFrame:
    """One event for each of the sheet's rows. Without `events`, their names are the labels."""
    names = {e.name: e.name for e in events if e.name != event_files.UNNAMED and not e.is_mark}
    give_labels(events, reading.events or names, starts)
    described = [(e.label, e.onset, e.duration, e.stimulus) for e in events]
    rows = pd.DataFrame(described, sheet.cells.index, ["label", "onset", "duration", "stimulus"])
    return rows.assign(file=str(sheet.path), row=rows.index).dropna(subset=["label", "onset"])


def _joined(
    parts: list[pd.DataFrame],
    dataset: Dataset,
    sheets: dict[Path, Sheet],
    columns: dict[Path, list[str]],
) -> LabelledRows:
    if not sum(map(len, parts)):
        raise NotApplicable("no row of the events files has one of the names in dataset.events")
    rows = pd.concat(parts, ignore_index=True)
    rows["trial"] = rows["window"] = rows.index
    return LabelledRows(design_of(rows, dataset, has_time=True), rows, sheets, columns)
