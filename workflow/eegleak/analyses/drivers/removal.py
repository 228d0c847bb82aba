"""Test windows without one part, for a model that was fitted with it.

A part that is zeroed or averaged gives windows unlike any that the model has seen, and the score
then falls whether or not the part told it anything. So a part is replaced by what the rest
predicts of it. That is learned from training rows, without their labels.
"""

from typing import ClassVar, Protocol

import numpy as np
from scipy import fft
from sklearn.covariance import ledoit_wolf, shrunk_covariance
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from eegleak.analyses.drivers import StandIn
from eegleak.analyses.drivers.parts import Part

# The work of predicting features from each other grows with the cube of their number.
MOST_PREDICTED_FEATURES = 1000
# Under an average reference, the other channels would otherwise give one back exactly.
CHANNEL_SHRINKAGE = 0.1
TINY = 1e-12


class Removal(Protocol):
    """It is made from at most `most_rows` of a fold's training rows."""

    most_rows: ClassVar[int]
    stand_in: StandIn

    def __init__(self, train: np.ndarray, parts: list[Part], rng: np.random.Generator) -> None: ...

    def versions(self, rows: np.ndarray) -> np.ndarray:
        """These rows without each part, as (parts, rows, ...)."""


def unexplained(covariance: np.ndarray, places: list[list[int]]) -> list[np.ndarray]:
    """For each set of variables, the matrix that gives what a regression on the rest leaves."""
    precision = np.linalg.pinv(covariance, hermitian=True)
    return [np.linalg.pinv(precision[np.ix_(own, own)]) @ precision[own] for own in places]


class FromFeatures:
    most_rows: ClassVar[int] = 10_000

    def __init__(self, train: np.ndarray, parts: list[Part], rng: np.random.Generator) -> None:
        train = SimpleImputer(keep_empty_features=True).fit_transform(train)
        self.parts, self.scaler = parts, StandardScaler().fit(train)
        self.lowest, self.highest = train.min(axis=0), train.max(axis=0)
        is_predicted = train.shape[1] <= MOST_PREDICTED_FEATURES
        self.stand_in: StandIn = "other_features" if is_predicted else "training_means"
        self.residuals = []
        if is_predicted:
            covariance = ledoit_wolf(self.scaler.transform(train))[0]
            self.residuals = unexplained(covariance, [part.places for part in parts])

    def versions(self, rows: np.ndarray) -> np.ndarray:
        mean, scale = self.scaler.mean_, self.scaler.scale_
        versions, intact = np.repeat(rows[None], len(self.parts), axis=0), self._standardised(rows)
        for index, (part, version) in enumerate(zip(self.parts, versions, strict=True)):
            # Shares of a total would give the band away, so they become what they would be if it
            # had its usual share.
            for share, others in part.shares.items():
                version[:, others] *= (1 - mean[share]) / np.maximum(1 - rows[:, [share]], TINY)
            own, predicted = part.places, 0
            if self.residuals:
                z = self._standardised(version) if part.shares else intact
                predicted = z[:, own] - z @ self.residuals[index].T
            values = mean[own] + scale[own] * predicted
            version[:, own] = np.clip(values, self.lowest[own], self.highest[own])
        return versions

    def _standardised(self, rows: np.ndarray) -> np.ndarray:
        return np.nan_to_num((rows - self.scaler.mean_) / self.scaler.scale_)


class FromSignals:
    """What the other channels do not predict comes from a training window, so power is kept."""

    most_rows: ClassVar[int] = 200

    def __init__(self, train: np.ndarray, parts: list[Part], rng: np.random.Generator) -> None:
        self.train, self.parts, self.rng = train, parts, rng
        self.stand_in: StandIn = "other_people"
        covariances = self.covariances(train)
        # Each window counts equally, however large an artefact makes it.
        power = np.maximum(np.trace(covariances, axis1=1, axis2=2), TINY)
        usual = shrunk_covariance(np.mean(covariances.T / power, axis=-1), CHANNEL_SHRINKAGE)
        channels = [[] if part.kind == "bands" else part.places for part in parts]
        self.residuals = unexplained(usual, channels)

    def covariances(self, windows: np.ndarray) -> np.ndarray:
        return np.array([np.atleast_2d(np.cov(window)) for window in windows])

    def versions(self, rows: np.ndarray) -> np.ndarray:
        donors = self.train[self.rng.integers(len(self.train), size=len(rows))]
        pairs = zip(self.parts, self.residuals, strict=True)
        return np.array([self.without(rows, donors, *pair) for pair in pairs], rows.dtype)

    def without(
        self, rows: np.ndarray, donors: np.ndarray, part: Part, residual: np.ndarray
    ) -> np.ndarray:
        if part.kind == "bands":
            spectra = fft.rfft(rows)
            spectra[..., part.places] = fft.rfft(donors)[..., part.places]
            return fft.irfft(spectra, rows.shape[-1])
        version = rows.copy()
        version[:, part.places] += residual @ (donors - rows)
        return version


class FromCovariances(FromSignals):
    """The covariances that those signals would have."""

    def covariances(self, windows: np.ndarray) -> np.ndarray:
        return windows

    def without(
        self, rows: np.ndarray, donors: np.ndarray, part: Part, residual: np.ndarray
    ) -> np.ndarray:
        given = np.zeros(rows.shape[1:])
        given[part.places] = residual
        kept = np.eye(len(given)) - given
        return kept @ rows @ kept.T + given @ donors @ given.T


REMOVALS: dict[str, type[Removal]] = {
    "features": FromFeatures,
    "raw": FromSignals,
    "covariances": FromCovariances,
}
