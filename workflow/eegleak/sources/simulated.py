"""A simulated cohort: who is in it. `simulator` makes the signal."""

from pathlib import Path

from eegleak.config.datasets import Simulated
from eegleak.sources.manifest import Manifest, Recording

# Each is a recording's label, but for `episodes`, whose annotations give the labels.
RECORDINGS = {
    "recording": ("rest", "task"),
    "subject": ("control", "patient"),
    "window": ("episodes",),
}


def manifest(dataset: Simulated, folder: Path) -> Manifest:
    kinds = RECORDINGS[dataset.label_level]
    recordings = []
    for number in range(dataset.subjects):
        subject = f"simulated{number + 1:02}"
        for kind in [kinds[number % 2]] if dataset.label_level == "subject" else kinds:
            name, label = f"{subject}_{kind}", None if dataset.events else kind
            path = str(folder / f"{name}_raw.fif")
            recordings.append(Recording(subject=subject, name=name, path=path, label=label))
    return Manifest(recordings=recordings)
