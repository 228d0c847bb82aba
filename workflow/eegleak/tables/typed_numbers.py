"""Numbers as people type and spreadsheets save them, with either decimal mark.

pandas must be told the mark, and with the wrong one it reads 1.370 or 1,5 as another number.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.core.errors import InputError, raise_problems

EMPTY_NUMBERS = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"]
# 1,234 and 1.234 read as a fraction in one country and as a thousand in the next.
MAYBE_THOUSANDS = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
LIKE_A_NUMBER = re.compile(r"[+−-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?")
CELLS_AT_ONCE = 1_000_000


def as_numbers(
    path: Path, cells: pd.DataFrame, decimal: str | None, delimiter: str | None, remedy: str
) -> pd.DataFrame:
    """Cells as floats, NaN where empty. Without `decimal`, the cells must show which mark it is."""
    is_text = np.array([not pd.api.types.is_numeric_dtype(kind) for kind in cells.dtypes], bool)
    stacks = list(stacked(cells.loc[:, is_text]))
    decimal = decimal or decimal_mark(path, stacks, delimiter)
    thousands, point = "," if decimal == "." else ".", re.escape(decimal)
    grouped = rf"[+-]?[1-9]\d{{0,2}}({re.escape(thousands)}\d{{3}})+({point}\d*)?"
    number = rf"[+-]?(\d+{point}?\d*|{point}\d+)([eE][+-]?\d+)?"

    values = np.empty(cells.shape[::-1])
    values[~is_text] = cells.loc[:, ~is_text].astype("float64").to_numpy().T
    problems = []
    for text in stacks:
        if not (valid := text.str.fullmatch(number)).all():
            text = text.mask(text.str.fullmatch(grouped), text.str.replace(thousands, ""))
            valid = text.str.fullmatch(number)
            wrong = text[~valid & ~text.str.lower().isin(EMPTY_NUMBERS)]
            problems += [
                f"column '{name}' has '{cell}' in row {row}, which is no finite number. {remedy}"
                for (name, row), cell in wrong.groupby(level=0).head(1).items()
            ]
        floats = text.where(valid, "nan").str.replace(",", ".").astype("float64").to_numpy()
        values[cells.columns.get_indexer(text.index.unique(0))] = floats.reshape(-1, len(cells))
    raise_problems(problems[:20], str(path))
    for column, row in np.argwhere(np.isinf(values))[:1]:
        raise InputError(
            f"{path}: column '{cells.columns[column]}' is infinite in row {cells.index[row]}. "
            "Empty the cell or correct it."
        )
    return pd.DataFrame(values.T, cells.index, cells.columns, copy=False)


def decimal_mark(path: Path, stacks: Iterable[pd.Series], delimiter: str | None) -> str:
    """The decimal mark that these cells show. It is an error if they leave that open."""
    sure: dict[str, str] = {}
    unsure: dict[str, str] = {}
    for stack in stacks:
        for mark, other in (".,", ",."):
            if mark in sure:
                continue
            text = stack[stack.str.contains(mark, regex=False)]
            marked = text[text.str.fullmatch(rf"[+-]?[\d{other}]*\{mark}\d+([eE][+-]?\d+)?")]
            doubtful = marked.str.fullmatch(MAYBE_THOUSANDS)
            for seen, examples in ((sure, marked[~doubtful]), (unsure, marked[doubtful])):
                for (name, row), cell in examples.head(1).items():
                    seen.setdefault(mark, f"'{cell}' ({name}, row {row})")
    if len(sure) == 2:
        raise InputError(
            f"{path}: both decimal marks occur, as in {sure['.']} and {sure[',']}. "
            "Use one throughout."
        )
    if sure:
        return next(iter(sure))
    if doubt := unsure.get(",") or (unsure.get(".") if delimiter == ";" else None):
        raise InputError(
            f"{path}: {doubt} could be a fraction or thousands. Save the numbers with a decimal "
            "point and commas between cells, or set dataset.decimal to '.' or ','."
        )
    return "."


def stacked(cells: pd.DataFrame) -> Iterator[pd.Series]:
    """Columns end to end, by name and row, as a call to pandas costs more than a thousand cells."""
    width = max(1, CELLS_AT_ONCE // max(1, len(cells)))
    for first in range(0, cells.shape[1] if len(cells) else 0, width):
        part = cells.iloc[:, first : first + width].items()
        text = pd.concat({name: column.astype("string[pyarrow]") for name, column in part})
        yield text.fillna("").str.strip().str.replace("\u2212", "-")
