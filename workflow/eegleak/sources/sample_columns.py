"""What the columns of a table of samples say about it: its clock, and that it is one."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.core.errors import InputError, listing
from eegleak.tables.spreadsheets import Sheet

CLOCK = re.compile(
    r"(time[ _]?stamps?|times?|t|secs?|seconds)([ _]?[(\[]?[mu]?s(ec)?[)\]]?|:\d+Hz)?", re.I
)
# With any date before it. A spreadsheet saves one as minutes and seconds, with a fraction.
TIME_OF_DAY = r"(?:^|[ T])(?:(\d\d?):|(?=\d\d:\d\d[.,]))(\d\d):(\d\d(?:[.,]\d+)?)"
IN_SECONDS = re.compile(r"(^|[ _(\[])s(ec(ond)?s?)?[)\]]?$", re.I)
UNIX_SECONDS = (1e9, 4e9)
RATE_TOLERANCE = 0.05
WRONG_RATE_FACTOR = 1.2  # lost packets can slow a clock's count by a little
# A name with more after it, such as Fpz-Cz_delta or Cz-alpha, is a feature of that electrode.
SITE = r"(fp|af|f[ct]?|c[p]?|tp?|po?|o)(?:\d\d?|z)"
ELECTRODE = re.compile(rf"(?:eeg|raw)?[ ._-]*{SITE}(-({SITE}|[am][12]|ref|le|avg?))?", re.I)
SHORTEST_GAP_SECONDS = 0.1
FEWEST_SAMPLES_A_PERSON = 1000
USUAL_RATES = (50, 20_000)


def clock_column(names: "pd.Index | list[str]") -> str | None:
    return next((name for name in names if CLOCK.fullmatch(name)), None)


def read_clock(sheet: Sheet, name: str, decimal: str | None) -> np.ndarray | None:
    """A column of times, in its own unit, or as large as Unix seconds if it is known to be seconds.

    None if most cells are no time. Among times, a cell such as `Total` is an error.
    """
    remedy = "Correct it or, if the row is no sample, remove it."
    if sheet.is_numeric(name):
        times = sheet.numbers([name], decimal, remedy)[name]
        if IN_SECONDS.search(name) and times.max() < UNIX_SECONDS[0]:
            times = times + UNIX_SECONDS[0]
    else:
        text = sheet.filled(name)
        dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
        times = (dates - dates.min()).dt.total_seconds()
        if dates.isna().mean() > 0.5:
            parts = text.fillna("").str.replace(",", ".").str.extract(TIME_OF_DAY).astype(float)
            times = parts[0].fillna(0) * 3600 + parts[1] * 60 + parts[2]
            period = 86_400 if parts[0].notna().any() else 3600
            times[times.notna()] = np.unwrap(times.dropna(), period=period)
        if times.notna().mean() > 0.5 and (wrong := text.notna() & times.isna()).any():
            row = wrong.idxmax()
            raise InputError(
                f"{sheet.path}: column '{name}' has '{text[row]}' in row {row}, which is no time. "
                + remedy
            )
        times += UNIX_SECONDS[0]
    is_clock = times.notna().mean() > 0.5 and times.nunique() > 2
    return times.ffill().bfill().to_numpy() if is_clock else None


def gaps(clock: np.ndarray, sfreq: float) -> np.ndarray:
    """The samples before which the clock jumps, as after a lost packet or between two trials.

    Headsets stamp samples in bursts, so a jump must exceed the usual largest step in a second.
    """
    steps = np.diff(clock)
    largest = np.median(np.maximum.reduceat(steps, np.arange(0, len(steps), max(2, int(sfreq)))))
    usual = np.abs(steps) <= 2.5 * largest
    if not usual.any() or steps[usual].mean() <= 0:
        return np.array([], int)
    is_long = np.abs(steps) > SHORTEST_GAP_SECONDS * sfreq * steps[usual].mean()
    return np.flatnonzero(~usual & is_long) + 1


def clock_rate(clock: np.ndarray, near: float = 250) -> float | None:
    """Samples a second. None for a counter.

    Unix times show by their size whether they are s, ms, µs or ns. Of others, the likeliest counts.
    """
    step = np.delete(np.diff(clock), gaps(clock, near) - 1).mean()
    ticks = [1000**k for k in range(4)]
    known = [n for n in ticks if UNIX_SECONDS[0] <= clock[0] / n < UNIX_SECONDS[1]]
    if step <= 0 or (not known and (np.diff(clock) == 1).mean() > 0.9):
        return None
    return float(min((n / step for n in known or ticks), key=lambda r: abs(np.log(r / near))))


def check_rate(path: Path, name: str, clock: np.ndarray, sfreq: float) -> str | None:
    """Refuse a rate that the clock contradicts. A small doubt is returned, with {} for the file."""
    rate = clock_rate(clock, sfreq)
    if rate and rate < max(2.5, min(USUAL_RATES[0], sfreq) / 2):
        raise InputError(
            f"{path}: by its column '{name}', it has {_rows(rate)}, and EEG needs a hundred or "
            "more. The program did not save every sample. Export or record it again with all of "
            "them (in Mind Monitor, the recording interval Constant)."
        )
    if not rate or abs(rate / sfreq - 1) <= RATE_TOLERANCE:
        return None
    if max(rate / sfreq, sfreq / rate) > WRONG_RATE_FACTOR:
        raise InputError(
            f"{path}: by its column '{name}', it has {_rows(rate)}, and sampling_rate says "
            f"{sfreq:g}. Correct sampling_rate, which a sheet can give for each file in a column "
            "of that name. If the clock is wrong, give its column another name."
        )
    return (
        f"The sampling rate is given as {sfreq:g}, but the clock counts about {rate:.0f} samples a "
        "second in {}. If the clock is right, every frequency and duration is wrong."
    )


def _rows(rate: float) -> str:
    return "one row a second" if abs(rate - 1) < 0.2 else f"about {rate:,.4g} rows a second"


def why_samples(sheet: Sheet, people: int) -> str | None:
    """What suggests that the rows of a table are samples, if anything does."""
    if len(sheet.cells) < FEWEST_SAMPLES_A_PERSON * people:
        return None
    name = clock_column(sheet.cells.columns)
    with suppress(InputError):
        if name and (clock := read_clock(sheet, name, None)) is not None:
            step = np.median(np.diff(clock))
            if 1 / USUAL_RATES[1] <= step <= 1 / USUAL_RATES[0]:
                return f"'{name}' counts about {clock_rate(clock) or 1 / step:.0f} of them a second"
    sites = {name: match[1].lower() for name in sheet.cells if (match := ELECTRODE.fullmatch(name))}
    if len(set(sites.values())) > 1:
        return (
            f"there are thousands a person, and columns such as {listing(sites, 4)} are electrodes"
        )
    return None
