"""Intervals in which people, not windows, are the independent units.

Every function takes recalls as (draws, people, classes), NaN where a person lacks a class.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from eegleak.core.design import Design
from eegleak.core.files import Json

# People share training sets, so their scores are not independent. The factor is empirical: the
# validation measures the coverage that it gives.
WIDENING = 1.41
# The noise of a single draw averages out. Counted in full, it can double a score's interval.
MOST_VARIANCE_RATIO = 1.5


@dataclass
class Estimate:
    """Balanced accuracy with each person counting equally, or a difference of two.

    `variance` comes from people's values averaged over the draws, and `variance_in_a_draw` from
    their values in each draw.
    """

    value: float
    variance: float
    variance_in_a_draw: float
    degrees: int
    groups: int

    def _half_width(self, variance: float, alpha: float = 0.05) -> float:
        return float(WIDENING * special.stdtrit(self.degrees, 1 - alpha / 2) * np.sqrt(variance))

    def score_interval(self, alpha: float = 0.05) -> list[float] | None:
        """A t interval on the logit scale."""
        m, n = self.value, self.groups
        if self.degrees < 1:
            return None
        if self.variance < 1e-12:
            # Everyone scored alike, so count people as trials (Clopper and Pearson).
            low = special.betaincinv(m * n, n - m * n + 1, alpha / 2) if m > 0 else 0.0
            high = special.betaincinv(m * n + 1, n - m * n, 1 - alpha / 2) if m < 1 else 1.0
            return [float(low), float(high)]
        variance = min(self.variance_in_a_draw, MOST_VARIANCE_RATIO * self.variance)
        half = self._half_width(variance, alpha) / (m * (1 - m))
        return special.expit(special.logit(m) + np.array([-half, half])).tolist()

    def as_score(self) -> Json:
        return {"value": self.value, "ci": self.score_interval()}

    def as_difference(self) -> Json:
        """A t interval that widens with the difference, and never so far as to take in 0.

        The size of a real gap also depends on the cohort as a whole, which pairing by person does
        not see. The variance within a draw covers that, but would hide small gaps.
        """
        if self.degrees < 1:
            return {"value": self.value, "ci": None}
        least, most = self._half_width(self.variance), self._half_width(self.variance_in_a_draw)
        half = min(max(least, abs(self.value) / 2), most)
        if self.variance_in_a_draw < 1e-12:
            # Everyone differed alike. This share of people could do otherwise and go unseen.
            half = 1 - 0.025 ** (1 / self.groups)
        return {
            "value": self.value,
            "ci": [max(-1.0, self.value - half), min(1.0, self.value + half)],
        }


def estimate(design: Design, recalls: np.ndarray) -> Estimate:
    has = ~np.isnan(recalls)
    people = has.sum(axis=1, keepdims=True)
    means = np.nansum(recalls, axis=1, keepdims=True) / np.maximum(people, 1)
    # Each person's pull on the mean. Ids that share a recording pull together.
    pulls = np.where(has, recalls - means, 0) / np.sqrt(np.maximum(people * (people - 1), 1))
    groups = design.group_of_subject
    by_group = pulls.mean(axis=2) @ (groups[:, None] == np.arange(groups.max() + 1))
    count = len(np.unique(groups[has.any(axis=(0, 2))]))
    degrees = count - (len(design.classes) if design.level == "subject" else 1)
    return Estimate(
        value=float(means.mean()),
        variance=float((by_group.mean(axis=0) ** 2).sum()),
        variance_in_a_draw=float((by_group**2).sum(axis=1).mean()),
        degrees=degrees if people.min() > 1 else 0,
        groups=count,
    )


def bootstrap_mean(
    values: np.ndarray, rng: np.random.Generator, resamples: int = 10_000
) -> list[float]:
    """The study's percentile interval. It takes the fitted models as fixed, so it is too narrow."""
    means = values[rng.integers(len(values), size=(resamples, len(values)))].mean(axis=1)
    return np.percentile(means, [2.5, 97.5]).tolist()
