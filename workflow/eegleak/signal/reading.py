"""Open any recording, continuous or in epochs, as one run of samples that is read in pieces."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import mne
import numpy as np

from eegleak.core.errors import InputError, listing
from eegleak.signal import channels, integrity
from eegleak.sources.manifest import Recording

BOUNDARY = re.compile(r"edge|(bad )?boundary|bad_acq_skip|new segment", re.IGNORECASE)
DAMAGE_WARNINGS = re.compile(r"Invalid tag|tag directory missing|Split raw file detected")
LOST_ANNOTATIONS = re.compile(r"Omitted \d+ annotation")


class Annotation(NamedTuple):
    name: str
    onset: float
    duration: float


@dataclass
class Signal:
    """Times are seconds from the first sample. Epochs lie end to end, with a cut between each."""

    path: Path
    data: mne.io.BaseRaw | mne.BaseEpochs
    stored_names: dict[str, str]
    eeg: list[str]
    marked_bad: list[str]
    left_out: dict[str, str]
    annotations: list[Annotation] = field(default_factory=list)
    epoch_onsets: np.ndarray | None = None
    lost_annotations: bool = False

    @property
    def sfreq(self) -> float:
        return float(self.data.info["sfreq"])

    @property
    def samples(self) -> int:
        return len(self.data.times) * len(self.data) if self.is_epochs else int(self.data.n_times)

    @property
    def is_epochs(self) -> bool:
        return isinstance(self.data, mne.BaseEpochs)

    @property
    def epoch_seconds(self) -> float | None:
        return len(self.data.times) / self.sfreq if self.is_epochs else None

    def segments(self) -> list[tuple[int, int]]:
        """The runs of samples that were recorded without a break."""
        if self.is_epochs:
            cuts = set(range(0, self.samples, len(self.data.times)))
        else:
            breaks = [a for a in self.annotations if BOUNDARY.match(a.name)]
            # The duration of EEGLAB's boundary is what was cut out, and no part of the file.
            ends = [a.onset + a.duration for a in breaks if a.name.lower() == "bad_acq_skip"]
            cuts = {round(time * self.sfreq) for time in [a.onset for a in breaks] + ends}
        edges = sorted({0, self.samples} | {cut for cut in cuts if 1 < cut < self.samples})
        return list(pairwise(edges))

    def read(self, names: Sequence[str], start: int, stop: int) -> np.ndarray:
        """Volts, as (channels, samples)."""
        picks = [self.data.ch_names.index(self.stored_names[name]) for name in names]
        with _as_input_error(self.path):
            if not self.is_epochs:
                return self.data.get_data(picks, start, stop)
            length = len(self.data.times)
            epochs = self.data.get_data(picks, item=slice(start // length, -(-stop // length)))
        return np.hstack(epochs)[:, start % length :][:, : stop - start]


def open_recording(
    recording: Recording, encoding: str, chosen: Sequence[str] | None, reference: Sequence[str]
) -> Signal:
    """`chosen` overrides the judgement of what is scalp EEG. Both lists hold canonical names."""
    path = Path(recording.path)
    integrity.check_file(path)
    with _as_input_error(path, encoding), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rates = integrity.check_edf(path) if path.suffix.lower() in (".edf", ".bdf") else {}
        if path.suffix.lower() == ".fif":
            integrity.check_fif(path)
        data = _open(recording, {"encoding": encoding} if rates else {})
        if path.suffix.lower() == ".vhdr":
            integrity.check_brainvision(path, data)
    if any(DAMAGE_WARNINGS.search(str(warning.message)) for warning in caught):
        raise InputError(f"{path}: the file is cut short, or lacks a part. {integrity.COPY_AGAIN}")

    names = {name: channels.canonical(name) for name in data.ch_names}
    eeg, left_out = channels.scalp_eeg(dict(zip(names, data.get_channel_types(), strict=True)))
    if chosen:
        eeg, left_out = [name for name in names if names[name] in chosen], {}
    used = [name for name in names if name in eeg or names[name] in reference]
    stored = {names[name]: name for name in used}
    if twice := [name for name in used if stored[names[name]] != name or _is_renamed(name, rates)]:
        raise InputError(
            f"{path}: {listing(twice)} stands for an electrode that the file has twice. "
            "Rename one, or list the others in channels."
        )
    signal = Signal(
        path=path,
        data=data,
        stored_names=stored,
        eeg=[names[name] for name in eeg],
        marked_bad=[names[name] for name in used if name in data.info["bads"]],
        left_out=left_out,
        lost_annotations=any(LOST_ANNOTATIONS.search(str(w.message)) for w in caught),
    )
    _add_annotations(signal)
    used_rates = {rates[name] for name in used if name in rates}
    if len(used_rates) > 1:
        raise InputError(
            f"{path}: its EEG channels differ in sampling rate. List those of one rate in channels."
        )
    if used_rates and used_rates != {max(rates.values())}:
        # MNE would resample the EEG to the fastest signal in the file, piece by piece.
        signal.data = mne.io.read_raw(path, include=used, encoding=encoding)
    return signal


def _is_renamed(name: str, stored: dict[str, int]) -> bool:
    """MNE numbers an EDF file's repeated labels."""
    return bool(stored) and name not in stored and re.sub(r"-\d+$", "", name) in stored


def _open(recording: Recording, options: dict[str, str]) -> mne.io.BaseRaw | mne.BaseEpochs:
    path = Path(recording.path)
    try:
        if recording.bids_root:
            import mne_bids

            located = mne_bids.get_bids_path_from_fname(path, check=False)
            return mne_bids.read_raw_bids(located.update(root=recording.bids_root), options)
        return mne.io.read_raw(path, **options)
    except (TypeError, ValueError) as error:
        if "The number of trials is" in str(error):
            return mne.read_epochs_eeglab(path)
        if "No raw data in" in str(error):
            return mne.read_epochs(path, proj=False, preload=False)
        raise


def _add_annotations(signal: Signal) -> None:
    data = signal.data
    if seconds := signal.epoch_seconds:
        names = {code: name for name, code in data.event_id.items()}
        signal.annotations = [
            Annotation(names[code].strip(), index * seconds, seconds)
            for index, code in enumerate(data.events[:, 2])
        ]
        # Events count samples of the recording that the epochs were cut from.
        signal.epoch_onsets = data.events[:, 0] / float(np.ravel(data._raw_sfreq)[0]) + data.tmin
    else:
        signal.annotations = [
            Annotation(str(a["description"]).strip(), a["onset"] - data.first_time, a["duration"])
            for a in data.annotations
        ]


@contextmanager
def _as_input_error(path: Path, encoding: str = "utf-8") -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # MNE's readers raise every kind on a damaged file
        if isinstance(error.__cause__, UnicodeError):
            raise InputError(
                f"{path}: its annotations are not {encoding} text. Set dataset.encoding, "
                "most likely to latin-1."
            ) from None
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{path}: cannot be read ({cause}). {integrity.COPY_AGAIN}") from None
