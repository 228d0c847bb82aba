"""Everyone's samples stacked in one table: which recordings it holds, and the job that parts them.

Each is then read as a file of its own, so that no other job reads the whole table.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.config.datasets import Table
from eegleak.core.errors import InputError
from eegleak.core.files import file_stems
from eegleak.core.findings import Finding, finding
from eegleak.core.paths import native_path
from eegleak.core.spreadsheets import Sheet
from eegleak.core.window_table import covariate_column
from eegleak.sources.recording import Recording, Stretch
from eegleak.sources.sample_columns import check_rate, clock_column, gaps, read_clock
from eegleak.sources.table_rows import describe_rows, named_columns, open_table

CLOCK_NAMES = ["time", "times", "timestamp", "timestamps", "time stamp", "t", "seconds"]
SHORTEST_LABEL_SECONDS = 0.1


def list_recordings(dataset: Table, folder: Path) -> tuple[list[Recording], list[Finding]]:
    needed = [
        *named_columns(dataset).values(),
        *dataset.covariates,
        dataset.time or "",
        *CLOCK_NAMES,
    ]
    sheet = open_table(native_path(dataset.path), dataset, only=needed)
    rows, findings = describe_rows(sheet, dataset)
    parts = list(_parts(sheet, rows, dataset))
    stems = file_stems(f"{own['subject'].iloc[0]} {name}" for name, own, _ in parts)
    recordings = [
        _recording(name, own, breaks, dataset, folder / f"{stem}.parquet")
        for (name, own, breaks), stem in zip(parts, stems.values(), strict=True)
    ]
    runs = sum(max(1, len(r.stretches)) for r in recordings)
    if len(rows) / runs < SHORTEST_LABEL_SECONDS * (dataset.sampling_rate or 1):
        raise InputError(
            f"{sheet.path}: the label changes every {len(rows) / runs:.0f} rows, so the rows are "
            "no samples in time order. Sort them, name the column that tells recordings apart in "
            "dataset.recording or, for a table of features, remove dataset.sampling_rate."
        )
    column = _clock_name(sheet, dataset)
    if column and (clock := read_clock(sheet, column, dataset.decimal)) is not None:
        doubts, rate = defaultdict(list), dataset.sampling_rate or 1
        for _, own, _ in parts:
            ticks = clock[sheet.cells.index.get_indexer(own.index)]
            if len(set(ticks)) > 2 and (doubt := check_rate(sheet.path, column, ticks, rate)):
                doubts[doubt.replace("{}", sheet.path.name)].append(own["subject"].iloc[0])
        findings += [finding("sampling_rates", doubt, people) for doubt, people in doubts.items()]
    return recordings, findings


def run(dataset: Table, wanted: list[tuple[str, str]], files: list[Path]) -> None:
    """Save the channels and markers of each wanted recording, given by subject and name."""
    sheet = open_table(native_path(dataset.path), dataset)
    rows, _ = describe_rows(sheet, dataset)
    named = [*named_columns(dataset).values(), *dataset.covariates, *dataset.ignore]
    unused = {sheet.column(name) for name in named if name != dataset.event_column}
    cells = sheet.cells.drop(
        columns=[*unused, *filter(None, [_clock_name(sheet, dataset)])], errors="ignore"
    )
    # Here a message can still name the user's file and row.
    numeric = [name for name in cells if sheet.is_numeric(name) and name != dataset.event_column]
    remedy = "Correct the cell or, if this is no channel, list the column in dataset.ignore."
    cells[numeric] = sheet.numbers(numeric, dataset.decimal, remedy)
    places = dict(zip(wanted, files, strict=True))
    for name, own, _ in _parts(sheet, rows, dataset):
        if file := places.get((own["subject"].iloc[0], name)):
            cells.loc[own.index].to_parquet(file, index=False)


def _clock_name(sheet: Sheet, dataset: Table) -> str | None:
    if dataset.time not in (None, "row"):
        return sheet.column(str(dataset.time))
    found = (sheet.find(name) for name in CLOCK_NAMES if name not in dataset.ignore)
    return clock_column([name for name in found if name])


def _parts(
    sheet: Sheet, rows: pd.DataFrame, dataset: Table
) -> Iterator[tuple[str, pd.DataFrame, np.ndarray]]:
    """Each recording's name and rows, and for each row whether a break comes before it.

    Unless the config names the recordings, another label is another recording, but where a clock
    shows that the samples run on.
    """
    column = _clock_name(sheet, dataset)
    clock = read_clock(sheet, column, dataset.decimal) if column else None
    keys = rows[["subject", "session", "recording"]].fillna("").astype("str")
    for (subject, session, recording), places in sorted(keys.groupby(list(keys)).indices.items()):
        own = rows.iloc[places]
        relabelled = _changes(own, ["label", "stimulus"])
        # A clock that only counts the table's rows cannot show that they run on.
        if clock is None or len(own) < 3 or (np.diff(clock) == 1).all():
            breaks = _changes(own, ["trial"]) | (relabelled & (not recording))
        else:
            breaks = np.zeros(len(own), bool)
            breaks[gaps(clock[places], dataset.sampling_rate or 1)] = True
            breaks |= _changes(own, ["trial"]) & (np.diff(clock[places], prepend=0) <= 0)
        name = "/".join(filter(None, [session, recording])) or subject
        starts = np.flatnonzero(breaks & relabelled & (not recording and not dataset.trial))
        for number, part in enumerate(np.split(np.arange(len(own)), starts), start=1):
            yield f"{name} ({number})" if len(starts) else name, own.iloc[part], breaks[part]


def _changes(rows: pd.DataFrame, columns: list[str]) -> np.ndarray:
    values = rows.reindex(columns=columns).astype("str").fillna("").to_numpy()
    return np.r_[False, (values[1:] != values[:-1]).any(axis=1)]


def _recording(
    name: str, rows: pd.DataFrame, breaks: np.ndarray, dataset: Table, file: Path
) -> Recording:
    rate = dataset.sampling_rate or 1
    first = rows.iloc[0].dropna()
    starts = [0, *np.flatnonzero(_changes(rows, ["label", "stimulus", "trial"]))]
    stretches = [
        Stretch(
            onset=start / rate,
            duration=(stop - start) / rate,
            **rows.iloc[start].filter(["label", "stimulus"]).dropna(),
        )
        for start, stop in zip(starts, [*starts[1:], len(rows)], strict=True)
    ]
    is_whole = len(starts) == 1 and not dataset.epoch
    return Recording(
        name=name,
        path=str(file),
        run=first.get("recording"),
        **first.filter(["subject", "session", "site", "family", *["label", "stimulus"] * is_whole]),
        covariates={c: first.get(covariate_column(c)) for c in dataset.covariates},
        stretches=[] if is_whole else stretches,
        breaks=(np.flatnonzero(breaks[1:]) + 1) / rate,
    )
