"""`eegleak watch`: run a Python script as `python` would, and say what reached each fit."""

import json
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from eegleak.core.errors import InputError
from eegleak.files import sealed
from eegleak.harness.launch import Script
from eegleak.tracing.watching import watch

if TYPE_CHECKING:
    import pandas as pd


def watch_script(script: Script, subject: str | None, config: Path | None, out: Path | None) -> int:
    script.check()
    if out:
        if out.is_dir() or not out.parent.is_dir():
            raise InputError(f"{out}: cannot be written. Name a file in a folder that exists.")
        sealed.make_room(out, "--json")
    with tempfile.TemporaryDirectory(prefix="eegleak-") as folder:
        table = None
        if config and (found := _table(config)):
            table = Path(folder, "table.npz")
            np.savez(table, rows=found[0].to_numpy(), subjects=found[1].to_numpy(dtype=str))
        account, _ = watch(script, Path(folder, "run"), subject, confined=False, table=table)
    print(f"\neegleak watch\n{account}", file=sys.stderr)
    if out:
        sealed.make_room(out, "--json")  # the script may have written a file of that name
        sealed.write(out, json.dumps({**account.as_json(), "checksum": sealed.BLANK}, indent=2))
    return account.status


def _table(config: Path) -> "tuple[pd.DataFrame, pd.Series] | None":
    """The features of a table's rows, and whose they are."""
    from eegleak.config.datasets import Table
    from eegleak.config.loading import load_settings
    from eegleak.files.paths import native_path
    from eegleak.sources.table_rows import describe_rows, named_columns, open_table

    dataset = load_settings([config]).dataset
    if not isinstance(dataset, Table) or dataset.has_signal:
        return None
    sheet = open_table(native_path(dataset.path), dataset)
    others = [*named_columns(dataset).values(), *dataset.ignore, *dataset.covariates]
    others += filter(None, [dataset.time, dataset.duration])
    cells = sheet.cells.drop(columns=list(filter(None, map(sheet.find, others))))
    try:
        # Checking every cell as the workflow does would take as long as many a script.
        features = cells.astype("float64[pyarrow]").astype(float)
    except (ValueError, TypeError, NotImplementedError):
        features = sheet.numbers(list(filter(sheet.is_numeric, cells)), dataset.decimal)
    if features.empty:
        raise InputError(f"{sheet.path}: no column is left as a feature. Check dataset.ignore.")
    return features, describe_rows(sheet, dataset)[0]["subject"]
