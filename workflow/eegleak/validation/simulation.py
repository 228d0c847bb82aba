"""The parts from which every simulated cohort is built. Sizes are in SDs of the noise."""

from collections.abc import Sequence

import numpy as np
from scipy import signal

from eegleak.core.design import Design, codes

FEATURES = 20
GAP_WINDOWS = 4


def design_of(
    label: np.ndarray,
    classes: int,
    subject: np.ndarray,
    recording: np.ndarray,
    start: np.ndarray | None = None,
) -> Design:
    """With one class, the label is a number. A window lasts for one unit of time."""
    return Design(
        classes=list(map(str, range(classes))),
        subjects=[f"{person:03}" for person in range(subject.max() + 1)],
        y=np.zeros_like(subject) if classes == 1 else label,
        values=label if classes == 1 else None,
        subject=subject,
        group=subject,
        recording=recording,
        origin=recording,
        start=None if start is None else start + 0.0,
        stop=None if start is None else start + 1.0,
    )


def of_recordings(recordings: Sequence[tuple[int, np.ndarray]], classes: int) -> Design:
    """Each recording is given by its person and its windows' labels."""
    people, labels = zip(*recordings, strict=True)
    recording = np.repeat(np.arange(len(labels)), [len(own) for own in labels])
    start = np.concatenate([np.arange(len(own)) for own in labels])
    return design_of(np.concatenate(labels), classes, np.array(people)[recording], recording, start)


def shifts(rng: np.random.Generator, *units: np.ndarray, features: int = FEATURES) -> np.ndarray:
    """As (windows, features). Windows that agree in all `units` share one shift."""
    unit = codes(*units)
    return rng.standard_normal((unit.max() + 1, features))[unit]


def noise(
    subject: np.ndarray, offset: float, rng: np.random.Generator, features: int = FEATURES
) -> np.ndarray:
    """Features that hold nothing but each person's `offset`."""
    X = rng.standard_normal((len(subject), features))
    return X + offset * shifts(rng, subject, features=features)


def drift(design: Design, ar: float, rng: np.random.Generator) -> np.ndarray:
    """In each recording, a stationary AR(1) process of unit variance."""
    parts = []
    for size in np.bincount(design.recording):
        shocks = rng.standard_normal((size, FEATURES))
        shocks[1:] *= np.sqrt(1 - ar**2)
        parts.append(signal.lfilter([1], [1, -ar], shocks, axis=0))
    return np.vstack(parts)
