"""The job that puts raw windows or covariances into one array, in the window table's order."""

from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.core.errors import InputError, listing
from eegleak.core.window_table import KEY
from eegleak.features.stacked import ArrayHeader
from eegleak.files.disk import check_room
from eegleak.files.writing import write_json
from eegleak.signal.saved_windows import StoredWindows


def run(
    table: Path,
    epochs: list[Path],
    array: Path,
    header: Path,
    covariances: list[Path] | None = None,
) -> None:
    keys = pd.MultiIndex.from_frame(pd.read_parquet(table, columns=KEY))
    if not covariances:
        size = sum(f.stat().st_size for f in epochs[0].parent.glob("*-epo*.fif"))
        check_room(array, "The raw windows in one array", size, "lower the rate (resample)")
    shapes, rates = set(), set()
    with array.open("wb") as file:
        for index, path in enumerate(epochs):
            stored = StoredWindows(path)
            rows = iter(keys.get_indexer(pd.MultiIndex.from_frame(stored.table[KEY])))
            for batch in [np.load(covariances[index])] if covariances else stored.batches():
                for values in batch.astype("float64" if covariances else "float32"):
                    shapes.add(values.shape)
                    rates.add(stored.sfreq)
                    file.seek(int(next(rows)) * values.nbytes)
                    file.write(values.tobytes())
    if len(rates) > 1 and not covariances:
        raise InputError(
            f"classifiers: a model of raw windows needs one sampling rate, and the recordings have "
            f"{listing(f'{rate:g}' for rate in sorted(rates))} Hz. Set resample: {min(rates):g}."
        )
    (shape,) = shapes
    write_json(header, ArrayHeader(shape=shape, dtype=values.dtype.name, sfreq=min(rates)))
