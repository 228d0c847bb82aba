"""Which columns of a sheet of recordings are used, and what their cells mean."""

import re
from typing import get_args

import pandas as pd

from eegleak.config.datasets import Recordings
from eegleak.config.reading import Unit
from eegleak.core.errors import InputError, listing
from eegleak.sources.column_names import DOUBTFUL, OR_IGNORE, SPELLINGS, spelled, split_unit
from eegleak.tables.spreadsheets import Sheet, header_key

COLUMNS = ("subject", "path", "label", *list(SPELLINGS)[1:])
SECONDS = {"ms": 1e-3, "msec": 1e-3, "min": 60, "mins": 60, "minutes": 60}
UNITS = {unit.casefold(): unit for unit in get_args(Unit)} | {
    f"{prefix}volt": f"{letter}V"
    for prefix, letter in (("", ""), ("milli", "m"), ("micro", "u"), ("nano", "n"))
}


def find_columns(sheet: Sheet, dataset: Recordings) -> tuple[dict[str, str], list[str]]:
    """The column for each of `COLUMNS` and for `offset`, and the filled ones that are left."""
    ignored = set(map(sheet.column, dataset.ignore))
    covariates = set(map(sheet.column, dataset.covariates))
    free = [name for name in sheet.cells if name not in ignored and sheet.known(name).notna().any()]
    found = {}
    for key in COLUMNS:
        fitting = [name for name in free if header_key(name) == key]
        if key not in ("subject", "path", "label"):
            fitting = fitting or spelled(SPELLINGS[key], free)
        # As a covariate, `onset` or `duration` is that of an illness, and `family` its history.
        if key not in ("label", "session", "site", "run", "sampling_rate"):
            fitting = [name for name in fitting if name not in covariates]
        if key == "unit":  # or it is a hospital's
            fitting = [name for name in fitting if _units(sheet, name).notna().any()]
        if len(fitting) > 1:
            raise InputError(
                f"{sheet.path}: the columns {listing(fitting)} could each be the {key}. List all "
                "but one in dataset.ignore."
            )
        if fitting:
            found[key] = fitting[0]
    left = [name for name in free if name not in {*found.values(), *covariates}]
    if "onset" in found and "duration" not in found and (ends := spelled(DOUBTFUL["offset"], left)):
        found["offset"] = ends[0]
    elif "onset" not in found and "duration" in found:  # the length of the file
        left.append(found.pop("duration"))
    return found, [name for name in left if name != found.get("offset")]


def stretch_times(sheet: Sheet, found: dict[str, str], dataset: Recordings) -> pd.DataFrame:
    """Each row's `onset` and, unless `epoch` stands for it, `duration`, in seconds."""
    columns = {key: found[key] for key in ("onset", "duration", "offset") if key in found}
    if len(columns) == 1 and not dataset.epoch and not sheet.find("duration"):
        raise InputError(
            f"{sheet.path}: '{found['onset']}' needs a column duration or offset, in seconds. Add "
            f"it or, for moments without a length, set dataset.epoch. {OR_IGNORE}"
        )
    remedy = "Give seconds from the file's start."
    times = sheet.numbers(list(columns.values()), dataset.decimal, remedy)
    for name in times:
        unit = split_unit(name)[1]
        if unit == "samples":
            raise InputError(f"{sheet.path}: '{name}' counts samples. {remedy}")
        times[name] *= SECONDS.get(unit, 1)
    times.columns = list(columns)
    if "offset" in times:
        # An end without a start must stay half a stretch, which is an error.
        times["duration"] = times.pop("offset") - times["onset"].fillna(0)
    return times


def sampling_rates(sheet: Sheet, name: str, decimal: str | None) -> pd.Series:
    """In Hz. A cell may name its unit."""
    parts = sheet.known(name).fillna("").str.extract(r"^(.*?)\s*(k?hz|)$", flags=re.IGNORECASE)
    bare = Sheet(sheet.path, sheet.cells.assign(**{name: parts[0]}), sheet.delimiter)
    bare.cells[name] = bare.settled(name, decimal)
    rates = bare.numbers([name], decimal, f"Give the samples a second. {OR_IGNORE}")[name]
    unit = parts[1].mask(parts[1] == "", split_unit(name)[1])
    rates = rates.mask(unit.str.lower() == "khz", rates * 1000)
    if (rates < 10).any():
        row = (rates < 10).idxmax()
        raise InputError(
            f"{sheet.path}: '{name}' is {rates[row]:g} in row {row}, which is no sampling rate of "
            f"EEG. Give the samples a second. {OR_IGNORE}"
        )
    return rates


def units(sheet: Sheet, name: str) -> pd.Series:
    known = _units(sheet, name)
    if (wrong := sheet.known(name)[known.isna()].dropna()).size:
        raise InputError(
            f"{sheet.path}: '{name}' is '{wrong.iloc[0]}' in row {wrong.index[0]}. Write V, mV, uV "
            f"or nV. {OR_IGNORE}"
        )
    return known


def _units(sheet: Sheet, name: str) -> pd.Series:
    return sheet.known(name).fillna("").str.casefold().str.removesuffix("s").map(UNITS)
