"""A table of features without labels, as the models' input."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.core.errors import InputError, listing
from eegleak.predict.recipe import Recipe
from eegleak.sources.column_names import MAY_NAME_PEOPLE, spelled
from eegleak.tables.spreadsheets import Sheet, read_sheet
from eegleak.tables.unknown import check_no_codes


@dataclass
class Prepared:
    """One file's usable `windows`, and the input that they make for each kind of model.

    `dropped` counts the others by reason.
    """

    windows: pd.DataFrame
    features: pd.DataFrame
    dropped: Counter[str]
    notes: list[str] = field(default_factory=list)

    def batches(self, kind: str) -> Iterator[pd.DataFrame | np.ndarray]:
        """In the order of `windows`."""
        yield self.features


def holds_features(path: Path, recipe: Recipe) -> bool:
    with suppress(InputError):
        top = read_sheet(path, (), recipe.reading.encoding, likely=recipe.features, most_rows=1)
        return any(map(top.find, recipe.features))
    return False


def from_table(path: Path, recipe: Recipe) -> Prepared:
    sheet = read_sheet(path, (), recipe.reading.encoding, likely=recipe.features)
    if missing := [name for name in recipe.features if not sheet.find(name)]:
        raise InputError(
            f"{path}: the models need the columns {listing(missing)}, which this table lacks. "
            "Add them, under the names that they had in the run."
        )
    if others := [model.classifier for model in recipe.models if model.input != "features"]:
        raise InputError(
            f"{path}: this is a table of features, and {listing(others)} must be given recordings. "
            "Name those, or choose another model with --model."
        )
    features = _numbers(sheet, recipe)
    check_no_codes(path, features)
    windows = pd.DataFrame({"row": features.index}, features.index)
    for key in ("subject", "session", "recording", "trial", "time"):
        shown = "onset" if key == "time" else key
        if column := sheet.find(recipe.columns.get(key, shown)):
            windows[shown] = sheet.text(column, required=False)
    ids = spelled(MAY_NAME_PEOPLE, sheet.cells)
    if ids and "subject" not in windows:
        windows.insert(1, "subject", sheet.text(ids[0], required=False))

    empty, notes = features.isna(), []
    if all(model.fills_empty for model in recipe.models):
        is_lost, reason = empty.all(axis=1), "without any feature"
        if filled := int(empty[~is_lost].to_numpy().sum()):
            notes.append(f"{path}: {filled:,} empty cells got the median of the training data.")
    else:
        is_lost, reason = empty.any(axis=1), "with an empty cell, which the training data never had"
    dropped = +Counter({reason: int(is_lost.sum())})
    return Prepared(windows[~is_lost], features[~is_lost], dropped, notes)


def _numbers(sheet: Sheet, recipe: Recipe) -> pd.DataFrame:
    """This table may come from another computer, so the run's decimal mark only settles a doubt."""
    try:
        return sheet.numbers(recipe.features)
    except InputError as error:
        if not recipe.reading.decimal or "dataset.decimal" not in str(error):
            raise
        return sheet.numbers(recipe.features, recipe.reading.decimal)
