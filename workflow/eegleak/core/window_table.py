"""The window table: who, when and what for each window, then its features."""

from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from eegleak.core.errors import InputError

WINDOW_TYPES = {
    "subject": "str",
    "session": "str",
    "site": "str",
    "recording": "str",
    "trial": "Int64",
    "window": "int64",
    "onset": "float64",
    "duration": "float64",
    "label": "str",
}
WINDOW_COLUMNS = list(WINDOW_TYPES)
# These text columns stand in the table only where the data has them. An empty family is no family.
OPTIONAL_COLUMNS = ["family", "stimulus"]
KEY = ["subject", "recording", "window"]


def covariate_column(name: str) -> str:
    return f"covariate:{name}"


def typed(windows: pd.DataFrame) -> pd.DataFrame:
    types = WINDOW_TYPES | {c: "str" for c in OPTIONAL_COLUMNS if c in windows}
    texts = {c: as_text(windows[c]) for c in types if types[c] == "str"}
    return windows.astype({c: types[c] for c in types if c not in texts}).assign(**texts)


def as_text(cells: pd.Series) -> pd.Series:
    """An empty cell stays empty. By itself, pandas 2 would write "nan" into it."""
    return cells.astype("str").where(cells.notna())


def describing_columns(columns: "pd.Index | list[str]") -> list[str]:
    """The columns that say who, when and what, in their usual order."""
    return [*WINDOW_COLUMNS, *(name for name in OPTIONAL_COLUMNS if name in columns)]


def feature_names(columns: "pd.Index | list[str]") -> list[str]:
    describing = describing_columns(columns)
    return [c for c in columns if c not in describing and not c.startswith(covariate_column(""))]


def read_features(path: Path) -> pd.DataFrame:
    return pd.read_parquet(path, columns=feature_names(pq.read_schema(path).names))


def write_window_table(table: pd.DataFrame, path: Path) -> None:
    """Uncompressed, since features seldom repeat, and jobs take their memory from its size."""
    table.to_parquet(
        path, index=False, compression=None, use_dictionary=WINDOW_COLUMNS, write_statistics=False
    )


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """The one order of rows, on which the random splits depend.

    A person's recordings go by label before name, so that the same data gives the same scores
    from any source, whatever its files are called.
    """
    labels = table.groupby(["subject", "recording"])["label"]
    keys = table[["subject", "session", "recording", "window"]].assign(
        label=table["label"].where(labels.transform("nunique") == 1)
    )
    keys["label"] = keys["label"].rank(method="dense").fillna(0)
    order = keys.sort_values(["subject", "label", "session", "recording", "window"]).index
    is_ordered = order.equals(table.index)  # a large table is then not copied
    return (table if is_ordered else table.loc[order]).reset_index(drop=True)


def numbered(where: str, windows: pd.DataFrame) -> pd.DataFrame:
    """Give each row a recording, and its number within that recording."""
    if windows["recording"].isna().all():
        windows["recording"] = as_text(windows["session"]).fillna(windows["subject"])
    elif (windows.groupby(["subject", "recording"])["session"].nunique() > 1).any():
        # Run 1 of two sessions is two recordings.
        windows["recording"] = windows["session"] + "/" + windows["recording"]
    if windows["onset"].notna().all():
        clash = windows.duplicated(["subject", "recording", "onset"])
        if clash.any():
            row = windows.loc[clash.idxmax()]
            raise InputError(
                f"{where}: row {row.name} repeats the time {row['onset']:g} within one recording "
                f"of {row['subject']}. Name the column that tells recordings apart in "
                "dataset.recording, or remove the row."
            )
    in_time = windows.sort_values("onset", kind="stable")
    windows["window"] = in_time.groupby(["subject", "recording"]).cumcount()
    # Trials are numbered in their order, whatever they were called.
    if windows["trial"].notna().all():
        trials = in_time.groupby(["subject", "recording"])["trial"]
        windows["trial"] = trials.transform(lambda names: pd.factorize(names)[0])
    return windows
