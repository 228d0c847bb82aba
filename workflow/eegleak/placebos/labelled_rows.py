"""Labels that stand in a column: the rows that have them, and the cells to change."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.config.datasets import Table
from eegleak.core.design import Design, first_of
from eegleak.core.errors import NotApplicable
from eegleak.files.paths import native_path
from eegleak.placebos.cells import Edits
from eegleak.placebos.draws import design_of
from eegleak.sources.table_rows import describe_rows, named_columns, open_table
from eegleak.tables.spreadsheets import Sheet


@dataclass
class LabelledRows:
    """`rows` has the `file` and `row` of each of the design's rows, and its `duration`."""

    design: Design
    rows: pd.DataFrame
    sheets: dict[Path, Sheet]
    columns: dict[Path, list[str]]

    def edits(self, labels: np.ndarray) -> dict[Path, Edits]:
        """A changed row takes its cells from a row with that label, so their type stays."""
        edits: dict[Path, Edits] = {}
        files, numbers, y = (
            self.rows["file"].to_numpy(),
            self.rows["row"].to_numpy(),
            self.design.label,
        )
        anywhere = first_of(y)
        for file, own in self.rows.groupby("file").indices.items():
            changed, path = own[labels[own] != y[own]], Path(str(file))
            here = dict(zip(y[own], own, strict=True))
            examples = {label: here.get(label, anywhere[label]) for label in set(labels[changed])}
            edits[path] = {}
            for column in self.columns[path]:
                cells = {
                    label: int(numbers[at])
                    if files[at] == file
                    else self._text(Path(files[at]), column, numbers[at])
                    for label, at in examples.items()
                }
                edits[path][column] = {int(numbers[at]): cells[labels[at]] for at in changed}
        return edits

    def _text(self, file: Path, column: str, row: int) -> str:
        cells = self.sheets[file].cells
        return str(cells.loc[row, column]) if column in cells else "n/a"


def of_table(dataset: Table) -> LabelledRows:
    file = native_path(dataset.path)
    if dataset.events:
        raise NotApplicable(
            "the labels come from markers among the samples. Give each row its label in a column"
        )
    time = dataset.time if dataset.time != "row" and not dataset.has_signal else None
    needed = [*named_columns(dataset).values(), *dataset.covariates, *filter(None, [time])]
    sheet = open_table(file, dataset, only=needed)
    rows, _ = describe_rows(sheet, dataset)
    rows["recording"] = rows["session"].fillna("") + "/" + rows["recording"].fillna("")
    rows["window"] = rows.groupby(["subject", "recording"]).cumcount()
    if time:
        rows["onset"] = sheet.numbers([time], dataset.decimal)[time]
    rows = rows.assign(file=str(file), row=rows.index, duration=np.nan).reset_index(drop=True)
    design = design_of(rows, dataset, has_time=bool(dataset.time) or dataset.has_signal)
    return LabelledRows(design, rows, {file: sheet}, {file: [sheet.column(dataset.label)]})
