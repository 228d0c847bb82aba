"""Random streams that depend on the seed and a name, never on the order of jobs."""

import hashlib

import numpy as np


def stream(seed: int, *names: str | int) -> np.random.Generator:
    digest = hashlib.sha256(repr((seed, *names)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest[:16]))
