"""Everyone's samples stacked in one table: which recordings it holds, and the job that parts them.

Each is then read as a file of its own, so that no other job reads the whole table.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.config.datasets import Table
from eegleak.core.errors import InputError
from eegleak.core.findings import Finding, finding
from eegleak.core.window_table import covariate_column
from eegleak.files.paths import native_path
from eegleak.files.writing import file_stems
from eegleak.sources.recording import Recording, Stretch
from eegleak.sources.sample_columns import check_rate, clock_column, gaps, read_clock
from eegleak.sources.table_rows import describe_rows, named_columns, open_table
from eegleak.tables.spreadsheets import Sheet

CLOCK_NAMES = ["time", "times", "timestamp", "timestamps", "time stamp", "t", "seconds"]
SHORTEST_LABEL_SECONDS = 0.1
EVENT = ["label", "stimulus"]


def list_recordings(dataset: Table, folder: Path) -> tuple[list[Recording], list[Finding]]:
    needed = [*named_columns(dataset).values(), *dataset.covariates, dataset.time or ""]
    sheet = open_table(native_path(dataset.path), dataset, only=needed + CLOCK_NAMES)
    rows, findings = describe_rows(sheet, dataset)
    column, rate = _clock_name(sheet, dataset), dataset.sampling_rate or 1
    parts = list(_parts(sheet, rows, dataset))
    stems = file_stems(f"{own['subject'].iloc[0]} {name}" for name, own in parts)
    recordings = [
        _recording(name, own, dataset, folder / f"{stem}.parquet")
        for (name, own), stem in zip(parts, stems.values(), strict=True)
    ]
    runs = sum(max(1, len(r.stretches)) for r in recordings)
    if len(rows) / runs < SHORTEST_LABEL_SECONDS * rate:
        raise InputError(
            f"{sheet.path}: the label changes every {len(rows) / runs:.0f} rows, so the rows are "
            "no samples in time order. Sort them, name the column that tells recordings apart in "
            "dataset.recording or, for a table of features, remove dataset.sampling_rate."
        )
    doubts = defaultdict(list)
    for _, own in parts:
        if own["clock"].nunique() > 2 and (
            doubt := check_rate(sheet.path, str(column), own["clock"].to_numpy(), rate)
        ):
            doubts[doubt.replace("{}", sheet.path.name)].append(own["subject"].iloc[0])
    findings += [finding("sampling_rates", doubt, people) for doubt, people in doubts.items()]
    return recordings, findings


def run(dataset: Table, wanted: list[tuple[str, str]], files: list[Path]) -> None:
    """Save the channels and markers of each wanted recording, given by subject and name."""
    sheet = open_table(native_path(dataset.path), dataset)
    rows, _ = describe_rows(sheet, dataset)
    named = [*named_columns(dataset).values(), *dataset.covariates, *dataset.ignore]
    unused = {sheet.column(name) for name in named if name != dataset.event_column}
    whose = sheet.find(dataset.subject)  # which the config need not name
    cells = sheet.cells.drop(columns=[*unused, whose, _clock_name(sheet, dataset)], errors="ignore")
    # Here a message can still name the user's file and row.
    numeric = [name for name in cells if sheet.is_numeric(name) and name != dataset.event_column]
    remedy = "Correct the cell or, if this is no channel, list the column in dataset.ignore."
    cells[numeric] = sheet.numbers(numeric, dataset.decimal, remedy)
    places = dict(zip(wanted, files, strict=True))
    for name, own in _parts(sheet, rows, dataset):
        if file := places.get((own["subject"].iloc[0], name)):
            cells.loc[own.index].to_parquet(file, index=False)


def _clock_name(sheet: Sheet, dataset: Table) -> str | None:
    if dataset.time not in (None, "row"):
        return sheet.column(str(dataset.time))
    found = (sheet.find(name) for name in CLOCK_NAMES if name not in dataset.ignore)
    return clock_column([name for name in found if name])


def _parts(sheet: Sheet, rows: pd.DataFrame, dataset: Table) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each recording's name and rows, with their `clock` and whether they come `after_break`.

    Unless the config names the recordings, another label is another recording, but where a clock
    shows that the samples run on.
    """
    column = _clock_name(sheet, dataset)
    clock = read_clock(sheet, column, dataset.decimal) if column else None
    # A clock that only counts the table's rows cannot show that they run on.
    is_timed = clock is not None and (np.diff(clock) != 1).any()
    rows = rows.assign(clock=clock)
    keys = rows[["subject", "session", "recording"]].astype("string").fillna("")
    for (subject, session, recording), places in sorted(keys.groupby(list(keys)).indices.items()):
        own = rows.iloc[places]
        relabelled = _changes(own, EVENT)
        if not is_timed or len(own) < 3:
            breaks = _changes(own, ["trial"]) | (relabelled & (not recording))
        else:
            breaks = _changes(own, ["trial"]) & (np.diff(own["clock"], prepend=0) <= 0)
            breaks[gaps(own["clock"].to_numpy(), dataset.sampling_rate or 1)] = True
        own = own.assign(after_break=breaks)
        name = "/".join(filter(None, [session, recording])) or subject
        starts = np.flatnonzero(breaks & relabelled & (not recording and not dataset.trial))
        for number, part in enumerate(np.split(np.arange(len(own)), starts), start=1):
            yield f"{name} ({number})" if len(starts) else name, own.iloc[part]


def _changes(rows: pd.DataFrame, columns: list[str]) -> np.ndarray:
    values = rows.reindex(columns=columns).astype("string").fillna("").to_numpy()
    return np.r_[False, (values[1:] != values[:-1]).any(axis=1)]


def _recording(name: str, rows: pd.DataFrame, dataset: Table, file: Path) -> Recording:
    rate = dataset.sampling_rate or 1
    first = rows.iloc[0].dropna()
    stretches = []
    for start, stop in pairwise([0, *np.flatnonzero(_changes(rows, [*EVENT, "trial"])), len(rows)]):
        event = rows.iloc[start].filter(EVENT).dropna()
        stretches.append(Stretch(onset=start / rate, duration=(stop - start) / rate, **event))
    is_whole = len(stretches) == 1 and not dataset.epoch
    return Recording(
        name=name,
        path=str(file),
        run=first.get("recording"),
        **first.filter(["subject", "session", "site", "family", *(EVENT if is_whole else [])]),
        covariates={c: first.get(covariate_column(c)) for c in dataset.covariates},
        stretches=[] if is_whole else stretches,
        breaks=(np.flatnonzero(rows["after_break"].iloc[1:]) + 1) / rate,
    )
