"""Intervals in which people, not windows, are the independent units.

Recalls come as (draws, people, classes), NaN where a person lacks a class or was not tested.
Numeric labels have one class, and their scores stand in for recalls (`Target.unit_scores`).
docs/analyses.md explains the formulas, and the validation measures their coverage.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from eegleak.core.design import Design
from eegleak.core.results import Estimate
from eegleak.scoring.metrics.weighted import Metric
from eegleak.scoring.targets import target_of
from eegleak.statistics.influence import Influence, class_weights, variances

# People share training sets, so their scores are not independent. With no effect, that doubles
# the variance of a linear model's score.
WIDENING = 1.41
# The noise of a single draw averages out. Counted in full, it can double a score's interval.
MOST_VARIANCE_RATIO = 1.5
NO_VARIANCE = 1e-12
LEVEL = 0.025  # one-sided, as each end of a 95% interval is
STEEPEST = 3
SMALLEST_P = 1e-12
ROUNDING = 14  # so that weights which add up to 1 give a perfect score of exactly 1


@dataclass
class Statistic:
    """A score with each person counting equally, or a difference of two.

    `variance` comes from people's values averaged over the draws, and `variance_in_a_draw` from
    their values in each draw. `few_people` is what a score adds to each for a class whose few
    people happen to be alike. `variance_without_gap`, where known, is about what `variance` would
    be if the true difference were 0. A score lies between `lowest` and `highest`, and
    its variance is at least `least_variance`, below and above it.
    """

    value: float
    variance: float
    variance_in_a_draw: float
    degrees: float
    groups: float
    few_people: tuple[float, float] = (0.0, 0.0)
    variance_without_gap: float | None = None
    lowest: float = 0.0
    highest: float = 1.0
    least_variance: tuple[float, float] = (0.0, 0.0)
    widening: float = WIDENING

    def _half_width(self, variance: float, alpha: float = 0.05) -> float:
        return float(self.widening * special.stdtrit(self.degrees, 1 - alpha / 2) * variance**0.5)

    @property
    def score_variance(self) -> float:
        averaged = self.variance + self.few_people[0]
        return min(self.variance_in_a_draw + self.few_people[1], MOST_VARIANCE_RATIO * averaged)

    def score_interval(self, alpha: float = 0.05) -> list[float] | None:
        """A t interval on a scale that keeps it within the score's range.

        For a share m that is logit(m) ± 1.41 t √variance / (m (1 - m)). Where the range has one
        end, as for R² or an error, it is the logarithm of the distance from that end.
        """
        if self.degrees < 1:
            return None
        below, above = (max(self.score_variance, least) for least in self.least_variance)
        reach = np.array([-self._half_width(below, alpha), self._half_width(above, alpha)])
        span = self.highest - self.lowest
        if np.isinf(span):
            end = self.highest if np.isinf(self.lowest) else self.lowest
            distance = self.value - end
            if abs(distance) <= NO_VARIANCE * abs(end):
                return [end, end]
            # Close to that end the exponential would overflow, so it goes on as a straight line.
            steps = reach / distance
            grown = np.exp(np.minimum(steps, STEEPEST)) + np.maximum(steps - STEEPEST, 0)
            return sorted((end + distance * grown).tolist())
        m = (self.value - self.lowest) / span
        if self.score_variance < NO_VARIANCE or not NO_VARIANCE < m < 1 - NO_VARIANCE:
            low, high = _as_trials(min(max(m, 0), 1), self.groups, alpha)  # everyone scored alike
        else:
            low, high = special.expit(special.logit(m) + reach / (span * m * (1 - m)))
            # Next to 0 or 1 the logit takes in everything, which no spread of people could do.
            steep = special.expit(special.logit(m) + np.array([-STEEPEST, STEEPEST]))
            widest = _as_trials(m, self.groups / self.widening**2, alpha)
            low, high = max(low, min(steep[0], widest[0])), min(high, max(steep[1], widest[1]))
        return [float(self.lowest + span * end) for end in (low, high)]

    def p(self, chance: float) -> float | None:
        """One-sided: half the alpha at which an end of the score's interval meets chance."""
        if self.degrees < 1:
            return None

        def clears(alpha: float) -> bool:
            low, high = self.score_interval(alpha) or (chance, chance)
            return low > chance or high < chance

        # The search starts from the 95% interval, so that rounding cannot set the two at odds.
        least, most = (2 * SMALLEST_P, 2 * LEVEL) if clears(2 * LEVEL) else (2 * LEVEL, 1.0)
        with np.errstate(over="ignore"):
            for _ in range(24):
                middle = (least * most) ** 0.5
                least, most = (least, middle) if clears(middle) else (middle, most)
        return most / 2 if self.value > chance else 1 - most / 2

    def smallest_shown(self, chance: float, interval: list[float] | None) -> float | None:
        """About the lowest score that an interval this wide would have put above chance."""
        if not interval or not self.lowest < interval[0] < self.value < self.highest:
            return None
        if np.isinf(self.lowest):
            return 1 - (1 - chance) * (1 - self.value) / (1 - interval[0])
        half = special.logit(self.value) - special.logit(interval[0])
        return float(special.expit(special.logit(chance) + half))

    def _possible(self, low: float, high: float) -> list[float]:
        span = self.highest - self.lowest
        return [max(-span, low), min(span, high)]

    def difference_interval(self, alpha: float = 0.05) -> list[float] | None:
        """A t interval that widens with the difference, and never so far as to take in 0.

        The size of a real gap also depends on the cohort as a whole, which pairing by person does
        not see. The variance within a draw covers that, but would hide small gaps.
        """
        if self.degrees < 1:
            return None
        most = self._half_width(self.variance_in_a_draw, alpha)

        def half(variance: float) -> float:
            if self.variance_in_a_draw < NO_VARIANCE:
                # Everyone differed alike. This share of people could do otherwise and go unseen.
                return 1 - (alpha / 2) ** (1 / self.groups)
            return min(max(self._half_width(variance, alpha), abs(self.value) / 2), most)

        below = self.variance
        if self.value > 0 and self.variance_without_gap is not None:
            below = min(below, self.variance_without_gap)
        return self._possible(self.value - half(below), self.value + half(self.variance))

    def plain_interval(self, alpha: float = 0.05) -> list[float] | None:
        """For a difference between two models, each of which is as unsure as a score."""
        if self.degrees < 1 or self.score_variance < NO_VARIANCE:
            return self.difference_interval(alpha)
        half = self._half_width(self.score_variance, alpha)
        return self._possible(self.value - half, self.value + half)

    def with_more_people(self, factor: float) -> "Statistic":
        """The same score from `factor` times as many people who differ as much."""
        return replace(
            self,
            variance=self.variance / factor,
            variance_in_a_draw=self.variance_in_a_draw / factor,
            degrees=(self.degrees + 1) * factor - 1,
            groups=self.groups * factor,
            least_variance=(self.least_variance[0] / factor, self.least_variance[1] / factor),
            few_people=(self.few_people[0] / factor, self.few_people[1] / factor),
        )

    def on_scale_of(self, metric: Metric, design: Design) -> "Statistic":
        least = metric.least_variance
        return replace(
            self,
            lowest=metric.lowest,
            highest=metric.highest,
            least_variance=least(self.value, design.independent_values) if least else (0, 0),
        )

    def as_score(self) -> Estimate:
        return Estimate(value=self.value, ci=self.score_interval())

    def as_difference(self) -> Estimate:
        return Estimate(value=self.value, ci=self.difference_interval())


def estimate(design: Design, recalls: np.ndarray) -> Statistic:
    """Balanced accuracy with a weight of 1 for each person, spread over their windows.

    With s the share of a person's windows in a class and r their recall of it, the class's recall
    is Σ s r / Σ s, and the score is the mean over classes. Relatives are one unit.
    """
    return weighted_estimate(design, design.shares, recalls, design.group_of_subject)


def within_people(design: Design, recalls: np.ndarray) -> Statistic | None:
    """The mean balanced accuracy of the people who have every class, if most do.

    Knowing who has much of a class earns nothing here, so it says whether a model tells one
    person's classes apart.
    """
    has_all = design.counts.min(axis=1) > 0
    if 2 * has_all.sum() <= len(has_all):
        return None
    recalls = np.where(has_all[:, None], recalls, np.nan)
    return weighted_estimate(design, np.ones(design.counts.shape), recalls, design.group_of_subject)


def fall(design: Design, higher: np.ndarray, lower: np.ndarray, lasting: float) -> Statistic:
    """The fall from one set of recalls to another, paired by person.

    People's falls vary largely because there is a fall: under a leak, some lose everything and
    some nothing. So whether there is one is judged, as in a score test, by the variance without
    it. That is at most what single windows give, plus the share `lasting` of what people show.
    """
    paired = estimate(design, higher - lower)
    weights = class_weights(design.shares, higher - lower)
    of_one = target_of(design.truth).window_variance(*map(_mean_of_draws, (higher, lower)))
    of_windows = (
        weights.mean(axis=0) ** 2 * np.nan_to_num(of_one) / np.maximum(design.counts, 1)
    ).sum()
    of_windows /= len(design.classes) ** 2
    return replace(paired, variance_without_gap=float(of_windows + lasting * paired.variance))


def weighted_estimate(
    design: Design, shares: np.ndarray, recalls: np.ndarray, cluster: np.ndarray
) -> Statistic:
    """The mean over classes of Σ s r / Σ s, for any `shares` as (units, classes)."""
    found, target = Influence.on_recalls(shares, recalls, cluster), target_of(design.truth)
    importance = np.full(recalls.shape[2], 1 / recalls.shape[2])
    effective = found.effective(importance) if found.is_one_class_each else found.count
    return Statistic(
        float(found.recalls.mean().round(ROUNDING)),
        *variances(found.values.mean(axis=2)),
        degrees=found.degrees(importance),
        groups=min(found.count, effective),
        few_people=found.shortfall(importance),
    ).on_scale_of(target.metrics[target.metric], design)


def _as_trials(share: float, people: float, alpha: float) -> tuple[float, float]:
    """The interval if each person were wholly right or wrong (Clopper and Pearson 1934)."""
    right, wrong = share * people, people - share * people
    low = special.betaincinv(right, wrong + 1, alpha / 2) if share > 0 else 0.0
    return low, special.betaincinv(right + 1, wrong, 1 - alpha / 2) if share < 1 else 1.0


def _mean_of_draws(recalls: np.ndarray) -> np.ndarray:
    draws = (~np.isnan(recalls)).sum(axis=0)
    return np.nansum(recalls, axis=0) / np.where(draws > 0, draws, np.nan)
