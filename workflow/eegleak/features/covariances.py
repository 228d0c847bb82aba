"""The job that computes one person's covariance matrices."""

from pathlib import Path

import numpy as np

from eegleak.signal.saved_windows import StoredWindows


def run(epochs: Path, covariances: Path) -> None:
    stored = StoredWindows(epochs)
    none = np.empty((0, len(stored.channels), len(stored.channels)))
    np.save(covariances, np.concatenate([none, *map(shrunk_covariances, stored.batches())]))


def shrunk_covariances(windows: np.ndarray) -> np.ndarray:
    """Oracle approximating shrinkage (Chen et al. 2010) keeps each matrix invertible."""
    from sklearn.covariance import oas  # a second to import, and most runs never need it

    return np.array([oas(window.T)[0] for window in windows])
