"""Columns that tell apart several predictions of the same windows, such as a training epoch."""

from collections.abc import Iterator

import pandas as pd

from eegleak.core.errors import InputError, listing
from eegleak.sources.column_names import ID, spelled
from eegleak.tables.spreadsheets import Sheet

SETTING = (
    r".*(epoch|step|iter(ation)?|checkpoint|ckpt|seed|randomstate|setting|config(uration)?|"
    rf"param(eter)?|variant|model|learningrate)s?{ID}|lr"
)
WINDOW = (
    r"(window|win|segment|sample|row|trial|session|visit|day|night|block|run|recording|file|"
    rf"stimulus|video)(idx|index|{ID})|(onset|offset|start|end|stop)(time)?|time(stamp)?|date|"
    r"index|idx|unnamed\d*|column1"
)


def check_pooling(sheet: Sheet, tested: pd.DataFrame, columns: dict[str, str]) -> Iterator[str]:
    """Stop where the pooled score may be that of no model. Yield notes on what else is pooled."""
    rows = tested[["split", "subject"]].assign(label=sheet.filled(columns["label"]).fillna(""))
    used = [name for key, name in columns.items() if key != "recording"]
    for name in sheet.cells.columns.drop(used):
        if not 1 < sheet.cells[name].nunique(dropna=False) <= len(rows) / 2:
            continue
        rows["value"] = sheet.filled(name).fillna("")
        is_alike = _repeats_rows(rows) or _repeats_rows(rows.assign(split=""))
        if spelled(WINDOW, [name]):
            if is_alike:
                yield f"The values of '{name}' are pooled, as they are taken for different windows."
        elif is_alike or (spelled(SETTING, [name]) and _parts_people(rows)):
            raise InputError(
                f"{sheet.path}: the same people are tested under several values of '{name}': "
                f"{listing(rows['value'].unique())}. If those are stages of training, models or "
                "settings, a pooled score is that of none of them: keep the rows of the one that "
                "was chosen beforehand. If they are repeats of one analysis, name the column "
                "repeat. If they are different stretches of EEG, name it window, or remove it."
            )
    if (name := columns.get("repeat", "")) and (count := sheet.filled(name).nunique()) > 1:
        yield f"The {count} values of '{name}' are pooled, as repeats of one analysis."


def _repeats_rows(rows: pd.DataFrame) -> bool:
    """Whether, within each split, every value has the same people with the same labels."""
    sizes = rows.groupby(["split", "subject", "label", "value"]).size()
    own = sizes.groupby(level=["split", "subject", "label"]).agg(["size", "min", "max"])
    values = rows.groupby("split")["value"].nunique()
    has_all = own["size"].eq(values, level="split")
    return bool(values.max() > 1 and (has_all & (own["min"] == own["max"])).all())


def _parts_people(rows: pd.DataFrame) -> bool:
    """Whether a person has several values, and they do not just number that person's rows."""
    return bool(rows.groupby("subject")["value"].nunique().max() > 1 and rows.duplicated().any())
