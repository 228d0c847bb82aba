"""Events from the codes on a trigger channel, or in a marker column of samples.

`mne.find_events` gives no lengths, and takes one channel of whole numbers that rests at 0.
"""

import numpy as np

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.signal.eeg_channels import TRIGGER
from eegleak.signal.events.event import Event, give_labels
from eegleak.signal.formats import edf
from eegleak.signal.opened import Opened
from eegleak.tables.spreadsheets import header_key
from eegleak.tables.typed_numbers import EMPTY_NUMBERS

SUMS_OF_THE_OTHERS = ("STI101", "STI 014")
PASSING = "{} (on the way to another code)"


def trigger_events(opened: Opened, reading: Reading, scopes: list[str]) -> list[Event]:
    """Each run of one code is an event of that name, and lasts as long as the run.

    Of several trigger channels, each one's events are named `channel/code`.
    """
    if reading.event_column:
        names = [n for n in opened.types if header_key(n) == header_key(reading.event_column)]
    else:
        names = [n for n, kind in opened.types.items() if kind == "stim" or TRIGGER.fullmatch(n)]
        names = [n for n in SUMS_OF_THE_OTHERS if n in names][:1] or names
        # EGI has each kind of event both as a channel and as annotations.
        names = [name for name in names if all(event.name != name for event in opened.events)]
    found = {name: own for name in names if (own := _of_channel(opened, name, reading))}
    for name, events in found.items():
        for event in events:
            event.aliases = (f"{name}/{event.name}",)
            if len(found) > 1:
                event.name = event.aliases[0]
    # 0 is the channel at rest, unless the config labels it.
    events = [event for own in found.values() for event in own]
    give_labels(events, reading.events or {}, scopes)
    return [event for event in events if event.label or event.name.rpartition("/")[2] != "0"]


def _of_channel(opened: Opened, name: str, reading: Reading) -> list[Event]:
    if opened.table:
        text = opened.table.text(name, required=False).fillna("")
        text = text.mask(text.str.lower().isin(EMPTY_NUMBERS), "")
        codes = text.str.replace(r"^(-?\d+)[.,]0*$", r"\1", regex=True).to_numpy(object)
        sfreq = opened.data.info["sfreq"]
    else:
        raw = edf.read(opened.path, reading.encoding, [name]) if opened.rates else opened.data
        is_biosemi = edf.kind_of(opened.path) == ".bdf"
        codes = _codes(raw.get_data([raw.ch_names.index(name)])[0], is_biosemi)
        sfreq = raw.info["sfreq"]
    if codes is None and reading.event_column:
        raise InputError(
            f"{opened.path}: the channel {name} holds a signal, and no codes. Name another in "
            "dataset.event_column."
        )
    if codes is None:
        return []
    starts = np.flatnonzero(np.r_[True, codes[1:] != codes[:-1]])
    values, lengths = codes[starts], np.diff(starts, append=len(codes))
    names = (key.rpartition("/")[2] for key in reading.events or ())
    if len(starts) == 1 and values[0] in (0, "0", "") and "0" not in names:
        return []
    passing = np.zeros(len(starts), bool) if opened.table else _passing(values, lengths)
    return [
        Event(PASSING.format(value) if is_passing else str(value), start / sfreq, length / sfreq)
        for value, start, length, is_passing in zip(values, starts, lengths, passing, strict=True)
        if value != ""
    ]


def _codes(values: np.ndarray, is_biosemi: bool) -> np.ndarray | None:
    """Whole numbers, or None for an analogue signal."""
    values = np.nan_to_num(values)
    if np.abs(values).max() < 0.1:  # stored as microvolts
        values = values * 1e6
    codes = np.round(values).astype(np.int64)
    if is_biosemi:
        # The upper byte is the amplifier's status. Of the two below, inputs left open stay high.
        codes &= 0xFFFF
        codes &= ~(np.bitwise_and.reduce(codes) & 0xFF00)
    is_analogue = (np.abs(values - np.round(values)) > 0.2).mean() > 0.1
    changes = (codes[1:] != codes[:-1]).mean()
    return None if is_analogue or changes > 0.5 else codes


def _passing(codes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Runs that arise because a pulse's lines do not all switch in the same sample."""
    if 2 * lengths[codes == 0].sum() < lengths.sum():  # it holds states, and no pulses
        return np.zeros(len(codes), bool)
    before, after = np.r_[0, codes[:-1]], np.r_[codes[1:], 0]
    rising = (lengths == 1) & (np.r_[lengths[1:], 0] > 1) & (codes & after == codes)
    return (codes != 0) & (rising | (codes & before == codes))
