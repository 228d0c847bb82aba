"""A simulated cohort: who is in it. `synthetic_eeg` makes the signal."""

from pathlib import Path

from eegleak.config.datasets import Simulated
from eegleak.sources.manifest import Manifest
from eegleak.sources.recording import Recording

# Each is a recording's label, but for `episodes`, whose annotations give the labels.
RECORDINGS = {
    "recording": ("rest", "task"),
    "subject": ("control", "patient"),
    "window": ("episodes",),
}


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
