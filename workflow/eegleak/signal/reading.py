"""Open a recording: its samples, which channels are EEG, and its events. `init` uses this too."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import mne
import numpy as np

from eegleak.config.cleaning import Cleaning
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.signal import bids_sidecars, epoched
from eegleak.signal.channels import canonical, reference_channels
from eegleak.signal.eeg_channels import ChannelChoice, cap_of, scalp_eeg
from eegleak.signal.events.labelling import add_events
from eegleak.signal.file_errors import as_input_error
from eegleak.signal.formats import edf
from eegleak.signal.formats.any_file import open_file
from eegleak.signal.opened import Opened
from eegleak.signal.recorded import FileChannels, Signal
from eegleak.sources.recording import Recording, Sidecars

COMPARED_AT_ONCE = 1_000_000


def open_recording(
    recording: Recording,
    reading: Reading,
    chosen: Sequence[str] | None = None,
    cleaning: Cleaning | None = None,
) -> Signal:
    """`chosen`, as the user typed them, override the judgement of what is scalp EEG."""
    cleaning, chosen = cleaning or Cleaning(), chosen or ()
    sites, reference = cleaning.rename_channels, reference_channels(cleaning)
    path, sidecars = Path(recording.path), recording.sidecars or Sidecars()
    own = recording.model_dump(include={"sampling_rate", "unit"}, exclude_none=True)
    reading = reading.model_copy(update=own)
    with as_input_error(path, reading.encoding):
        opened = open_file(path, reading, [*map(canonical, [*chosen, *sites]), *reference])
        bids_sidecars.apply_channels(sidecars, opened)
        _apply_projectors(opened)
        if is_cut := isinstance(opened.data, mne.BaseEpochs):
            epoched.keep_own_epochs(opened, recording)

        renamed = _renamed(opened, sites)
        shown = {stored: sites.get(renamed.get(stored, ""), stored) for stored in opened.types}
        names = {stored: canonical(name) for stored, name in shown.items()}
        choice = scalp_eeg(opened.types, shown)
        if wanted := set(map(canonical, chosen)):
            choice = ChannelChoice([stored for stored in names if names[stored] in wanted], {}, [])
        used = {s: name for s, name in names.items() if s in choice.eeg or name in reference}

        data = edf.at_own_rate(opened, list(used), reading.encoding)
        seconds = bids_sidecars.epoch_seconds(sidecars)
        epoching = epoched.epoching_of(data) if is_cut else epoched.laid_end_to_end(data, seconds)
        signal = Signal(recording, reading, data, epoching, notes=opened.notes)
        if (listed := recording.sampling_rate) and abs(signal.sfreq / listed - 1) > 0.01:
            raise InputError(
                f"{path}: it has {signal.sfreq:g} samples a second, and the sheet says {listed:g}. "
                "Correct or empty that cell. To change a recording's rate, set resample."
            )
        stored_as, copies = _once_each(signal, used, chosen)
        signal.channels = FileChannels(
            stored=stored_as,
            eeg=[name for name, stored in stored_as.items() if stored in choice.eeg],
            unsure=[names[stored] for stored in choice.unsure],
            faults={name: "marked bad" for name, s in stored_as.items() if s in opened.bads},
            left_out=choice.left_out | copies,
            renamed=list(renamed.values()),
            cap=cap_of(shown.values()),
        )
        if started := bids_sidecars.started(sidecars, path) or data.info["meas_date"]:
            signal.started = started.timestamp()
        add_events(signal, opened)
    return signal


def _apply_projectors(opened: Opened) -> None:
    """As MNE's Epochs would. They hold an average reference, or take out blinks."""
    if waiting := [proj["desc"] for proj in opened.data.info["projs"] if not proj["active"]]:
        opened.data.info["bads"] = opened.bads
        opened.data.apply_proj()
        message = f"The projectors that are stored in {{}} are applied: {listing(waiting)}."
        opened.notes.append(("applied_projectors", message))


def _renamed(opened: Opened, sites: Mapping[str, str]) -> dict[str, str]:
    """The key of `rename_channels` for each channel that has one. Such a channel counts as EEG."""
    loosely = {canonical(key).lower(): key for key in sites if key not in opened.types}
    keys = {s: s if s in sites else loosely.get(canonical(s).lower()) for s in opened.types}
    renamed = {stored: key for stored, key in keys.items() if key}
    opened.types |= dict.fromkeys(renamed, "eeg")
    return renamed


def _once_each(
    signal: Signal, used: dict[str, str], typed: Sequence[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The stored name of each electrode, and why any others of it are left out."""
    by_name, copies = defaultdict(list), dict[str, str]()
    for stored, name in used.items():
        by_name[name].append(stored)
    for name, own in by_name.items():
        own[:] = [stored for stored in own if stored in typed] or own
        if len(own) > 1 and not _are_equal(signal, own):
            raise InputError(
                f"{signal.recording.path}: {listing(own)} all stand for {name}, and their samples "
                "differ. List the channels to use in channels, with just one of these, as in "
                f"'{own[0]}'."
            )
        copies |= dict.fromkeys(own[1:], f"a copy of {name}")
    return {name: own[0] for name, own in by_name.items()}, copies


def _are_equal(signal: Signal, stored: list[str]) -> bool:
    for start in range(0, signal.samples, COMPARED_AT_ONCE):
        first, *others = signal.read_stored(stored, start, start + COMPARED_AT_ONCE)
        if not all(np.array_equal(first, other, equal_nan=True) for other in others):
            return False
    return True
