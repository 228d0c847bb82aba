"""A simulated cohort: who is in it. `simulator` makes the signal."""

from pathlib import Path

from eegleak.config.schema import Simulated
from eegleak.sources.manifest import Manifest, Recording

CLASSES = {"recording": ("rest", "task"), "subject": ("control", "patient")}


def manifest(dataset: Simulated, folder: Path) -> Manifest:
    classes = CLASSES[dataset.label_level]
    recordings = []
    for number in range(dataset.subjects):
        subject = f"simulated{number + 1:02}"
        for label in classes if dataset.label_level == "recording" else [classes[number % 2]]:
            name = f"{subject}_{label}"
            path = str(folder / f"{name}_raw.fif")
            recordings.append(Recording(subject=subject, name=name, path=path, label=label))
    return Manifest(recordings=recordings)
