"""The study's interval. It takes the fitted models as fixed, so it is too narrow."""

import numpy as np

VALUES_AT_ONCE = 5_000_000


def balanced_mean(recalls: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The mean over classes of Σ (share * recall) / Σ share. Both are (..., people, classes)."""
    return (np.nansum(shares * recalls, axis=-2) / shares.sum(axis=-2)).mean(axis=-1)


def bootstrap_interval(
    recalls: np.ndarray,
    shares: np.ndarray,
    stratum: np.ndarray,
    rng: np.random.Generator,
    resamples: int = 10_000,
) -> list[float]:
    """The middle 95% of `balanced_mean` over people drawn with replacement within their stratum."""
    order, sizes = np.argsort(stratum, kind="stable"), np.bincount(stratum)
    own = stratum[order]
    means = []
    for part in np.array_split(np.arange(resamples), 1 + resamples * shares.size // VALUES_AT_ONCE):
        places = rng.integers(sizes[own] if own.any() else len(own), size=(len(part), len(own)))
        drawn = order[places + (np.cumsum(sizes) - sizes)[own]]
        with np.errstate(invalid="ignore"):  # a resample can miss a rare class
            means.append(balanced_mean(recalls[drawn], shares[drawn]))
    return np.nanpercentile(np.concatenate(means), [2.5, 97.5]).tolist()
