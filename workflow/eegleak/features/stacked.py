"""Raw windows or covariances in one file, a row a window, of which a model reads some at a time."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel


class ArrayHeader(BaseModel):
    """`shape` is that of one row."""

    shape: tuple[int, ...]
    dtype: str
    sfreq: float


class RowsOnDisk:
    """Indexing selects rows, and `np.asarray` reads them.

    A memory map would read as it selects, and count the whole file as the job's memory.
    """

    def __init__(self, path: Path, header: ArrayHeader, rows: np.ndarray) -> None:
        self.path, self.header, self.rows = path, header, rows
        self.shape, self.sfreq = (len(rows), *header.shape), header.sfreq

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: np.ndarray | slice) -> "RowsOnDisk":
        return RowsOnDisk(self.path, self.header, self.rows[rows])

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> np.ndarray:
        values = np.empty(self.shape, self.header.dtype)
        with self.path.open("rb", buffering=0) as file:
            for row, target in zip(self.rows, values, strict=True):
                file.seek(int(row) * target.nbytes)
                file.readinto(target)
        return values
