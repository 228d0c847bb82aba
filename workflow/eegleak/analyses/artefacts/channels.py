"""A recording's channels for eyes, muscle and heart, which the rest of a run leaves out."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from eegleak.core.errors import InputError
from eegleak.files.paths import TABLE_SUFFIXES
from eegleak.signal.channels import canonical
from eegleak.signal.formats import edf, samples
from eegleak.signal.recorded import Signal
from eegleak.tables.spreadsheets import read_sheet

# For a channel's name, and for its type in MNE or BIDS.
KINDS = {
    "EOG": re.compile(r"eog|^[lr]oc$", re.IGNORECASE),
    "EMG": re.compile(r"emg|chin\b|^chin", re.IGNORECASE),
    "ECG": re.compile(r"e[ck]g", re.IGNORECASE),
}


class Channels(NamedTuple):
    """Some of a file's channels by their stored names, and the signal that reads them."""

    signal: Signal
    stored: list[str]


def other_channels(signal: Signal) -> dict[str, Channels]:
    """By kind, for the kinds that the recording has."""
    path, reading = Path(signal.recording.path), signal.reading
    is_edf = not reading.reader and edf.kind_of(path)
    is_text = not reading.reader and path.name.lower().endswith(TABLE_SUFFIXES)
    rates = dict(edf.read_header(path).signals) if is_edf else {}
    kinds, found = _kinds(good_types(signal, list(rates))), {}
    for kind in KINDS:
        if not (stored := [name for name in kinds if kinds[name] == kind]):
            continue
        data = signal.data
        if len({rate for name, rate in rates.items() if name not in edf.ANNOTATIONS}) > 1:
            # MNE would resample a slow channel, and so pass it off as a fast one.
            fastest = max(rates.get(name, 0) for name in stored)
            stored = [name for name in stored if rates.get(name, 0) == fastest]
            data = edf.read(path, reading.encoding, stored)
        elif is_text:  # only the columns that are asked for are read
            data = samples.open_file(path, reading, list(map(canonical, stored))).data
        stored = [name for name in stored if name in data.ch_names]
        if stored:
            found[kind] = Channels(Signal(signal.recording, reading, data), stored)
    return found


def good_types(signal: Signal, in_header: Sequence[str] = ()) -> dict[str, str]:
    """The types that the file and BIDS give each channel that neither marks bad."""
    data, bads = signal.data, set(signal.data.info["bads"])
    types = dict.fromkeys(in_header, "")
    types |= dict(zip(data.ch_names, data.get_channel_types(), strict=True))
    if (sidecars := signal.recording.sidecars) and sidecars.channels:
        with suppress(InputError):  # the survey has said so
            sheet = read_sheet(Path(sidecars.channels), ["name"], is_sidecar=True)
            columns = (sheet.filled(column).fillna("") for column in ("name", "type", "status"))
            for name, kind, status in zip(*columns, strict=True):
                if name in types:
                    types[name] += f" {kind}"
                if status.lower() == "bad":
                    bads.add(name)
    return {stored: kind for stored, kind in types.items() if stored not in bads}


def _kinds(types: dict[str, str]) -> dict[str, str]:
    names = {stored: canonical(stored) for stored in types}
    kinds = {
        stored: kind
        for stored, name in names.items()
        for kind, pattern in KINDS.items()
        if any(map(pattern.search, (stored, name, types[stored])))
    }
    # Unless a cap is numbered so, E1 and E2 are the eyes of a sleep study.
    if not any(re.fullmatch(r"E([3-9]|\d\d+)", name) for name in names.values()):
        kinds |= {stored: "EOG" for stored, name in names.items() if name in ("E1", "E2")}
    return kinds
