"""The job that computes one person's features. Each comes from one window alone."""

import importlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.core import limits
from eegleak.core.errors import InputError
from eegleak.core.window_table import in_order
from eegleak.features.batch import Batch, Columns, Options
from eegleak.features.own import own_feature
from eegleak.signal.saved_windows import StoredWindows


def run(epochs: Path, modules: list[str], own: list[str], options: Options, features: Path) -> None:
    """`modules` are those of the built-in features, and `own` the user's functions."""
    stored = StoredWindows(epochs)
    table = stored.table
    if len(table):
        computers = _computers(modules, own)
        names: list[str] = []
        rows = []
        for windows in stored.batches():
            batch = Batch(windows, stored.channels, stored.sfreq, table["duration"].iloc[0])
            columns = dict(column for compute in computers for column in compute(batch, options))
            limits.check_table_size("features", len(table), len(columns))
            if names and names != list(columns):
                raise InputError(
                    f"features: the columns of {', '.join(own)} change from one call to the next. "
                    "Return the same ones for any number of windows."
                )
            names = list(columns)
            rows.append(np.column_stack(list(columns.values())))
        table = pd.concat([table, pd.DataFrame(np.vstack(rows), columns=names)], axis=1)
    in_order(table).to_parquet(features, index=False)


def _computers(modules: list[str], own: list[str]) -> list[Callable[[Batch, Options], Columns]]:
    functions = [reference.rpartition(":")[2] for reference in own]
    return [importlib.import_module(f"eegleak.features.{name}").compute for name in modules] + [
        own_feature(reference, name if functions.count(name) == 1 else reference)
        for reference, name in zip(own, functions, strict=True)
    ]
