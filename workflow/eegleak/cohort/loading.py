"""The gathered cohort, as every later job reads it."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from pydantic import BaseModel

from eegleak.cohort.results import Description
from eegleak.core.design import Design
from eegleak.core.window_table import describing_columns, feature_names, read_features
from eegleak.features.stacked import ArrayHeader, RowsOnDisk
from eegleak.files.writing import read_json

VALUES_AT_ONCE = 8_000_000


class Cohort(BaseModel):
    """The files of the window table, and of a model's input where that is not the features."""

    table: Path
    description: Path
    array: Path | None = None
    header: Path | None = None

    @cached_property
    def windows(self) -> pd.DataFrame:
        columns = describing_columns(pq.read_schema(self.table).names)
        return pd.read_parquet(self.table, columns=columns)

    @cached_property
    def described(self) -> Description:
        return Description.model_validate(read_json(self.description))

    @cached_property
    def design(self) -> Design:
        return Design.of(self.windows, **dict(self.described.timing))

    @cached_property
    def features(self) -> pd.DataFrame:
        return read_features(self.table)

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The numbers of windows and features, without reading either."""
        file = pq.ParquetFile(self.table)
        return file.metadata.num_rows, len(feature_names(file.schema_arrow.names))

    @cached_property
    def matrix(self) -> np.ndarray:
        """The features, read a few columns at a time so that they are in memory only once."""
        file, matrix = pq.ParquetFile(self.table), np.empty(self.shape)
        names = feature_names(file.schema_arrow.names)
        step = max(1, VALUES_AT_ONCE // len(matrix))
        for start in range(0, len(names), step):
            columns = file.read(names[start : start + step], use_threads=False).columns
            matrix[:, start : start + step] = np.array([c.to_numpy() for c in columns]).T
        return matrix

    def model_input(self) -> np.ndarray | RowsOnDisk:
        if self.array and self.header:
            header = ArrayHeader.model_validate(read_json(self.header))
            return RowsOnDisk(self.array, header, np.arange(len(self.windows)))
        return self.matrix
