"""What the columns of a table of samples say about it: its clock, and that it is one."""

import re

import numpy as np
import pandas as pd

from eegleak.core.errors import InputError, listing
from eegleak.core.spreadsheets import Sheet

CLOCK = re.compile(
    r"(time[ _]?stamps?|times?|t|secs?|seconds)([ _]?[(\[]?[mu]?s(ec)?[)\]]?)?", re.I
)
# A name with more after it, such as Fpz-Cz_delta or Cz-alpha, is a feature of that electrode.
SITE = r"(fp|af|f[ct]?|c[p]?|tp?|po?|o)(?:\d\d?|z)"
ELECTRODE = re.compile(rf"(?:eeg|raw)?[ ._-]*{SITE}(-({SITE}|[am][12]|ref|le|avg?))?", re.I)
SHORTEST_GAP_SECONDS = 0.1
FEWEST_SAMPLES_A_PERSON = 1000
USUAL_RATES = (50, 20_000)


def clock_column(names: "pd.Index | list[str]") -> str | None:
    return next((name for name in names if CLOCK.fullmatch(name)), None)


def read_clock(sheet: Sheet, name: str, decimal: str | None) -> np.ndarray | None:
    """A column of times, in its own unit. None if some cell is no time."""
    try:
        times = sheet.numbers([name], decimal or (None if sheet.delimiter != ";" else ","))[name]
    except InputError:
        dates = pd.to_datetime(
            sheet.text(name, required=False), format="ISO8601", errors="coerce", utc=True
        )
        times = (dates - dates.iloc[0]).dt.total_seconds()
    return times.to_numpy() if times.notna().all() and times.nunique() > 2 else None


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
    """Samples a second, in whichever of s, ms, µs or ns is most likely. None for a counter."""
    step = np.delete(np.diff(clock), gaps(clock, near) - 1).mean()
    if step <= 0 or (np.diff(clock) == 1).mean() > 0.9:
        return None
    return float(min((1000**k / step for k in range(4)), key=lambda r: abs(np.log(r / near))))


def why_samples(sheet: Sheet, people: int) -> str | None:
    """What suggests that the rows of a table are samples, if anything does."""
    if len(sheet.cells) < FEWEST_SAMPLES_A_PERSON * people:
        return None
    name = clock_column(sheet.cells.columns)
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
