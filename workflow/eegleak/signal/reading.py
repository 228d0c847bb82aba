"""Open a recording: its samples, which channels are EEG, and its events. `init` uses this too."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import mne
import numpy as np

from eegleak.config.cleaning import Cleaning
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.signal import bids_sidecars, channels, epoched
from eegleak.signal.cleaning import reference_channels
from eegleak.signal.eeg_channels import Choice, cap_of, scalp_eeg
from eegleak.signal.formats import edf
from eegleak.signal.formats.any_file import open_file
from eegleak.signal.labelling import add_events
from eegleak.signal.opened import Opened, as_input_error
from eegleak.signal.recorded import Epoching, Signal, read_samples
from eegleak.sources.recording import Recording, Sidecars

COMPARED_AT_ONCE = 1_000_000


def open_recording(
    recording: Recording,
    reading: Reading,
    chosen: Sequence[str] | None = None,
    cleaning: Cleaning | None = None,
) -> Signal:
    """`chosen`, as the user typed them, override the judgement of what is scalp EEG."""
    cleaning = cleaning or Cleaning()
    reference = reference_channels(cleaning)
    path, sidecars = Path(recording.path), recording.sidecars or Sidecars()
    wanted = [channels.canonical(name) for name in chosen or ()]
    typed = map(channels.canonical, cleaning.rename_channels)
    own = recording.model_dump(include={"sampling_rate", "unit"}, exclude_none=True)
    reading = reading.model_copy(update=own)
    opened = open_file(path, reading, [*wanted, *reference, *typed])
    bids_sidecars.apply_channels(sidecars, opened)
    _apply_projectors(opened)
    epoching: Epoching | None
    if isinstance(opened.data, mne.BaseEpochs):
        epoched.keep_own_epochs(opened, recording)
        epoching = epoched.epoching_of(opened.data)
    else:
        epoching = epoched.laid_end_to_end(opened.data, bids_sidecars.epoch_seconds(sidecars))

    renamed = _renamed(opened, cleaning.rename_channels)
    shown = {
        stored: cleaning.rename_channels.get(renamed.get(stored, ""), stored)
        for stored in opened.types
    }
    names = {stored: channels.canonical(name) for stored, name in shown.items()}
    choice = scalp_eeg(opened.types, shown)
    if chosen:
        choice = Choice([stored for stored in names if names[stored] in wanted], {}, [])
    used = [stored for stored in names if stored in choice.eeg or names[stored] in reference]
    data = _at_own_rate(opened, used, reading.encoding)
    if (listed := recording.sampling_rate) and abs(data.info["sfreq"] / listed - 1) > 0.01:
        raise InputError(
            f"{path}: it has {data.info['sfreq']:g} samples a second, and the sheet says "
            f"{listed:g}. Correct or empty that cell. To change a recording's rate, set resample."
        )
    stored_names = _once_each(
        path, data, {s: names[s] for s in used}, chosen or (), choice.left_out
    )
    started = bids_sidecars.started(sidecars, path) or data.info["meas_date"]
    signal = Signal(
        path=path,
        data=data,
        stored_names=stored_names,
        eeg=[name for name, stored in stored_names.items() if stored in choice.eeg],
        unsure=[names[stored] for stored in choice.unsure],
        marked_bad=[name for name, stored in stored_names.items() if stored in opened.bads],
        left_out=choice.left_out,
        cap=cap_of(shown.values()),
        renamed=list(renamed.values()),
        started=started.timestamp() if started else None,
        notes=opened.notes,
        epoching=epoching,
    )
    with as_input_error(path, reading.encoding):
        add_events(signal, opened, recording, reading)
    return signal


def _apply_projectors(opened: Opened) -> None:
    """As MNE's Epochs would. They hold an average reference, or take out blinks."""
    if waiting := [proj["desc"] for proj in opened.data.info["projs"] if not proj["active"]]:
        opened.data.info["bads"] = opened.bads
        with as_input_error(opened.path):
            opened.data.apply_proj()
        message = f"The projectors that are stored in {{}} are applied: {listing(waiting)}."
        opened.notes.append(("applied_projectors", message))


def _renamed(opened: Opened, sites: Mapping[str, str]) -> dict[str, str]:
    """The key of `rename_channels` for each channel that has one. Such a channel counts as EEG."""
    loosely = {channels.canonical(key).lower(): key for key in sites if key not in opened.types}
    keys = {
        s: s if s in sites else loosely.get(channels.canonical(s).lower()) for s in opened.types
    }
    renamed = {stored: key for stored, key in keys.items() if key}
    opened.types |= dict.fromkeys(renamed, "eeg")
    return renamed


def _at_own_rate(opened: Opened, used: list[str], encoding: str) -> mne.io.BaseRaw | mne.BaseEpochs:
    """MNE would resample an EDF file's EEG to the fastest signal in it, piece by piece."""
    rates = {opened.rates[name] for name in used if opened.rates}
    if len(rates) > 1:
        raise InputError(
            f"{opened.path}: its EEG channels differ in sampling rate. List those of one rate in "
            "channels."
        )
    if not rates or rates == {max(opened.rates.values())}:
        return opened.data
    with as_input_error(opened.path, encoding):
        return edf.only(opened.path, used, encoding)


def _once_each(
    path: Path,
    data: mne.io.BaseRaw | mne.BaseEpochs,
    used: dict[str, str],
    typed: Sequence[str],
    left_out: dict[str, str],
) -> dict[str, str]:
    """The stored name of each electrode. One that is stored twice must have the same samples."""
    by_name = defaultdict(list)
    for stored, name in used.items():
        by_name[name].append(stored)
    for name, own in by_name.items():
        own[:] = [stored for stored in own if stored in typed] or own
        if len(own) > 1 and not _are_equal(path, data, own):
            raise InputError(
                f"{path}: {listing(own)} all stand for {name}, and their samples differ. List the "
                f"channels to use in channels, with just one of these, as in '{own[0]}'."
            )
        left_out |= dict.fromkeys(own[1:], f"a copy of {name}")
    return {name: own[0] for name, own in by_name.items()}


def _are_equal(path: Path, data: mne.io.BaseRaw | mne.BaseEpochs, names: list[str]) -> bool:
    picks = [data.ch_names.index(name) for name in names]
    total = len(data) * len(data.times) if isinstance(data, mne.BaseEpochs) else data.n_times
    for start in range(0, total, COMPARED_AT_ONCE):
        first, *others = read_samples(
            path, data, picks, start, min(total, start + COMPARED_AT_ONCE)
        )
        if not all(np.array_equal(first, other, equal_nan=True) for other in others):
            return False
    return True
