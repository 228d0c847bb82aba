"""Covariance matrices: the job that saves one person's, and their logarithm as features."""

from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
from pyriemann.geometry.base import logm
from sklearn.covariance import oas

from eegleak.features.batch import Batch, Columns, Options
from eegleak.signal.saved_windows import StoredWindows


def run(epochs: Path, covariances: Path) -> None:
    stored = StoredWindows(epochs)
    none = np.empty((0, len(stored.channels), len(stored.channels)))
    np.save(covariances, np.concatenate([none, *map(shrunk_covariances, stored.batches())]))


def shrunk_covariances(windows: np.ndarray) -> np.ndarray:
    """Oracle approximating shrinkage (Chen et al. 2010) keeps each matrix invertible."""
    return np.array([oas(window.T)[0] for window in windows])


def compute(batch: Batch, _: Options) -> Columns:
    """The upper triangle of the matrix logarithm of each window's shrunk covariance."""
    logarithm = logm(shrunk_covariances(batch.windows))
    for a, b in combinations_with_replacement(range(len(batch.channels)), 2):
        yield f"{batch.channels[a]}~{batch.channels[b]}_logcov", logarithm[:, a, b]
