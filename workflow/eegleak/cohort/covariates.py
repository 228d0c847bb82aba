"""Age, sex and the like, from the text that was typed to columns of numbers."""

from pathlib import Path
from typing import Literal

import pandas as pd
import pyarrow.parquet as pq

from eegleak.core.design import Design
from eegleak.core.errors import InputError, NotApplicable, listing
from eegleak.core.window_table import covariate_column
from eegleak.tables.spreadsheets import Sheet
from eegleak.tables.typed_numbers import LIKE_A_NUMBER
from eegleak.tables.unknown import check_no_codes, unknown_among

MOST_CODED = 12
PREFIX = covariate_column("")
Kind = Literal["number", "category"]


def typed_covariates(table: Path) -> pd.DataFrame:
    names = [name for name in pq.read_schema(table).names if name.startswith(PREFIX)]
    return covariates_in(pd.read_parquet(table, columns=names))


def covariates_in(windows: pd.DataFrame) -> pd.DataFrame:
    """One row a window, under the names that the user gave."""
    return windows.filter(regex=f"^{PREFIX}").rename(columns=lambda c: c.removeprefix(PREFIX))


def as_columns(typed: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Kind]]:
    """Numbers as they are and categories as columns of 0 and 1, with NaN for an empty cell.

    Also how each covariate was read.
    """
    columns, kinds = [pd.DataFrame(index=typed.index)], dict[str, Kind]()
    for name, cells in typed.items():
        text = _as_plain_text(cells)
        values = text.dropna().unique()
        plain = pd.Series(values, dtype="str").str.replace("\u2212", "-")
        is_number = plain.str.fullmatch(r"[+-]?[\d.,]*\d([eE].?\d+)?")
        words = text.isin(values[~is_number.to_numpy(bool)])
        if 0 < words.sum() < text.count() / 2:
            raise NotApplicable(
                f"'{name}' mixes numbers with {listing(text[words].unique())}. Correct or empty "
                "those cells"
            )
        if len(values) > MOST_CODED and words.any() and plain.str.match(r"\d").all():
            raise NotApplicable(
                f"'{name}' holds {listing(values, 3)}, which are neither plain numbers nor a few "
                "categories. Save them as numbers, or dates as 2024-12-31"
            )
        if words.any():
            kinds[str(name)] = "category"
            dummies = pd.get_dummies(text.str.casefold(), dtype=float)
            columns.append(dummies.where(text.notna(), axis=0))
            continue
        kinds[str(name)] = "number"
        try:
            columns.append(Sheet(Path(), text.to_frame("cells")).numbers(["cells"]))
        except InputError:
            raise NotApplicable(
                f"'{name}' has {listing(text[text.str.contains(',', na=False)].unique(), 2)}, "
                "which could be a fraction or thousands. Save the column without commas"
            ) from None
        check_no_codes("covariates", columns[-1].set_axis([name], axis=1))
    return pd.concat(columns, axis=1, ignore_index=True), kinds


def _as_plain_text(typed: pd.Series) -> pd.Series:
    """Missing where it is not known. Dates, and ages such as `62y 3m` or `20-25`, become years."""
    text = typed.astype("string")
    text = text.mask(text.isin(unknown_among(text.dropna().unique())))
    text = text.str.replace(r"^(\d\d)\+$", r"\1", regex=True)  # BIDS writes the oldest ages as 89+
    if text.str.fullmatch(LIKE_A_NUMBER).any():  # among words, "none" is a category
        text = text.mask(text.str.lower().isin(["none"]))
    cells = pd.Series(text.dropna().unique(), dtype="str")
    span = cells.str.extract(r"^(\d{1,3}) ?[-–] ?(\d{1,3})$").astype(float)
    age = cells.str.extract(r"(?i)^(\d+(?:\.\d+)?) ?y[a-z/.]*,? ?(?:(\d+) ?m[a-z.]*)?$")
    age = age.astype(float)
    dated = cells.where(cells.str.match(r"\d{4}-\d\d-\d\d"))
    dates = pd.to_datetime(dated, format="ISO8601", errors="coerce", utc=True)
    for years in (
        span.mean(axis=1),
        age[0] + age[1].fillna(0) / 12,
        dates.dt.year + dates.dt.day_of_year / 366,
    ):
        if len(cells) and not years.hasnans:
            return text.map(dict(zip(cells, years.map("{:.4f}".format), strict=True)))
    return text


def apart_from_site(design: Design, typed: pd.DataFrame) -> pd.DataFrame:
    """Without a covariate that only repeats the site, which is always looked at."""
    if design.site is None or typed.empty:
        return typed
    sites = design.site.max() + 1
    in_sites = typed.groupby(design.site).nunique(dropna=False).sum()
    return typed.loc[:, (typed.nunique() != sites) | (in_sites != sites)]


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
