"""A simulated cohort: who is in it. `synthetic_eeg` makes the signal."""

from pathlib import Path

from eegleak.config.cleaning import Window
from eegleak.config.datasets import Keep, Simulated
from eegleak.core import limits
from eegleak.files.disk import check_room
from eegleak.sources.manifest import Manifest
from eegleak.sources.recording import Recording

SFREQ = 128
EPISODE_SECONDS = 12
# Each is a recording's label, but for `episodes`, whose annotations give the labels.
RECORDINGS = {
    "recording": ("rest", "task"),
    "subject": ("control", "patient"),
    "window": ("episodes",),
}


def check_size(dataset: Simulated, window: Window | None, keep: Keep, work: Path) -> None:
    """Refuse a cohort that is too large before any of it is made."""
    window = window or Window()
    kinds = RECORDINGS[dataset.label_level] if dataset.label_level == "recording" else ["one"]
    recordings = len(keep.subjects or range(dataset.subjects)) * len(kinds)
    span = min(EPISODE_SECONDS, dataset.seconds) if dataset.events else dataset.seconds
    each = max(0, (span - window.seconds) // (window.seconds * (1 - window.overlap)) + 1)
    limits.check_table_size("dataset", int(recordings * (dataset.seconds // span) * each), 0)
    size = recordings * dataset.seconds * SFREQ * dataset.channels * 4
    check_room(work / "simulated", "The simulated recordings", size, "simulate less")


def manifest(dataset: Simulated, work: Path) -> Manifest:
    kinds = RECORDINGS[dataset.label_level]
    recordings = []
    for number in range(dataset.subjects):
        subject = f"simulated{number + 1:02}"
        for kind in [kinds[number % 2]] if dataset.label_level == "subject" else kinds:
            name, label = f"{subject}_{kind}", None if dataset.events else kind
            path = str(work / "simulated" / f"{name}_raw.fif")
            recordings.append(Recording(subject=subject, name=name, path=path, label=label))
    return Manifest(recordings=recordings, made_by="simulate")
