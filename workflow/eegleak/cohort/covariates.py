"""Age, sex and the like, from the text that was typed to columns of numbers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from eegleak.core.design import Design
from eegleak.core.errors import InputError, NotApplicable, listing
from eegleak.core.spreadsheets import Sheet
from eegleak.core.typed_numbers import LIKE_A_NUMBER
from eegleak.core.unknown import unknown_among
from eegleak.core.window_table import covariate_column


def typed_covariates(table: Path) -> pd.DataFrame:
    """One row a window, under the names that the user gave."""
    prefix = covariate_column("")
    names = [name for name in pq.read_schema(table).names if name.startswith(prefix)]
    return pd.read_parquet(table, columns=names).rename(columns=lambda c: c.removeprefix(prefix))


def as_columns(typed: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """Numbers as they are and categories as columns of 0 and 1, with NaN for an empty cell.

    Also whether each covariate was read as a "number" or a "category".
    """
    columns, kinds = [pd.DataFrame(index=typed.index)], {}
    for name, text in typed.items():
        # BIDS writes the oldest ages as 89+.
        text = text.mask(text.isin(unknown_among(text.dropna().unique())))
        text = text.str.replace(r"^(\d\d)\+$", r"\1", regex=True)
        if text.str.fullmatch(LIKE_A_NUMBER).any():  # among words, "none" is a category
            text = text.mask(text.str.lower() == "none")
        values = text.dropna().unique()
        plain = pd.Series(values, dtype="str").str.replace("\u2212", "-")
        is_number = plain.str.fullmatch(r"[+-]?[\d.,]*\d([eE].?\d+)?")
        words = text.isin(values[~is_number.to_numpy(bool)])
        if 0 < words.sum() < text.count() / 2:
            raise NotApplicable(
                f"'{name}' mixes numbers with {listing(text[words].unique())}. Correct or empty "
                "those cells"
            )
        if words.any():
            kinds[str(name)] = "category"
            dummies = pd.get_dummies(text.str.casefold(), dtype=float)
            columns.append(dummies.mask(np.tile(text.isna().to_numpy()[:, None], dummies.shape[1])))
            continue
        kinds[str(name)] = "number"
        try:
            columns.append(Sheet(Path(), text.to_frame("cells")).numbers(["cells"]))
        except InputError:
            raise NotApplicable(
                f"'{name}' has {listing(text[text.str.contains(',', na=False)].unique(), 2)}, "
                "which could be a fraction or thousands. Save the column without commas"
            ) from None
    return pd.concat(columns, axis=1, ignore_index=True), kinds


def check_they_can_tell(design: Design, X: pd.DataFrame, names: list[str]) -> None:
    if X.empty or X.nunique().max() < 2:
        raise NotApplicable(f"{listing(names)} is the same or empty for everyone")
    if (
        design.values is None
        and design.counts.all()
        and X.groupby(design.subject).nunique().to_numpy().max() <= 1
    ):
        raise NotApplicable(
            "everyone has every class, so what stays the same within a person, such as "
            f"{listing(names)}, cannot tell the classes apart"
        )
