"""What differs between the kinds of label. Other code asks `target_of` and does not branch."""

import numpy as np

from eegleak.scoring.targets.base import Target
from eegleak.scoring.targets.classes import Classes
from eegleak.scoring.targets.numbers import Numbers

TARGETS: dict[str, Target] = {"class": Classes(), "number": Numbers()}


def target_of(truth: np.ndarray) -> Target:
    """Classes are numbered with integers, and numeric labels are floats."""
    return TARGETS["number" if truth.dtype.kind == "f" else "class"]
