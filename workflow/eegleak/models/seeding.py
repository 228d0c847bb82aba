"""The global generators, from which a user's model may draw without a `random_state`."""

import random
import sys
from collections.abc import Callable
from typing import TypeVar

import numpy as np

Made = TypeVar("Made")


def repeatably(seed: int, work: Callable[[], Made]) -> Made:
    """Run `work` with Python's, NumPy's and PyTorch's generators seeded, and put them back."""
    torch = sys.modules.get("torch")
    states = random.getstate(), np.random.get_state(), torch and torch.get_rng_state()
    random.seed(seed)
    np.random.seed(seed)
    if torch:
        torch.manual_seed(seed)
    try:
        made = work()
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        if torch:
            torch.set_rng_state(states[2])
    # PyTorch could not be seeded if the work itself was the first to import it.
    return repeatably(seed, work) if not torch and "torch" in sys.modules else made
