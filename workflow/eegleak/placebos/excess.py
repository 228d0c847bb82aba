"""How far a pipeline scores above chance on labels that mean nothing."""

from dataclasses import dataclass

import numpy as np

from eegleak.core.results import Estimate
from eegleak.placebos.results import ScriptScore

# Scores are printed rounded, often to two decimals, so no interval is narrower than this.
ROUNDING = 0.005
POWER = 0.8
LARGEST = ""  # among the shares: that of the class with most rows in all, whatever its name


@dataclass
class Excess:
    """`detectable` is the excess over chance that would have been shown four times in five."""

    scores: np.ndarray
    mean: float
    low: float
    high: float
    chance: float
    detectable: float

    @property
    def estimate(self) -> Estimate:
        return Estimate(value=self.mean, ci=[self.low, self.high])

    @property
    def is_shown(self) -> bool:
        return self.low > self.chance


def excess(
    scores: np.ndarray, chances: np.ndarray, metric: str = "accuracy", alarm: float = 0.025
) -> Excess:
    """Student's 95% interval for the mean score of n independent placebos.

    Each score is set against its own placebo's chance. With s the standard deviation of those
    differences, the half-width is t(0.975, n - 1) s / sqrt(n).
    `alarm` is how often an honest pipeline may lie above chance: a lower one widens the interval.
    """
    from scipy.special import stdtrit  # the runs themselves need only ROUNDING

    count, mean = len(scores), float(scores.mean())
    error = float((scores - chances).std(ddof=1) / np.sqrt(count))
    half = max(ROUNDING + 1e-9, float(stdtrit(count - 1, 1 - alarm)) * error)
    detectable = half + float(stdtrit(count - 1, POWER)) * error
    low = mean - half if metric == "r2" else max(0.0, mean - half)
    return Excess(scores, mean, low, min(1.0, mean + half), float(chances.mean()), detectable)


def chances_of(results: list[ScriptScore]) -> np.ndarray:
    """Each placebo's, from the labels that it tested.

    In one small test set some class is the largest by luck, which no honest model can know. So
    there it is the share of the class that is largest over all placebos.
    """
    shares = [result.shares for result in results if result.shares]
    if len(shares) < len(results):
        return np.array([result.chance for result in results])
    names = sorted({name for own in shares for name in own} - {LARGEST})
    constant_answers = [[own.get(name, 0) for own in shares] for name in [*names, LARGEST]]
    return np.array(max([[1 / len(names)] * len(results), *constant_answers], key=sum))


def permutation_p(real: float, placebos: np.ndarray) -> float:
    """(1 + placebos that score at least as high) / (1 + placebos). The real run counts as one."""
    return (1 + int((placebos >= real - 1e-12).sum())) / (1 + len(placebos))
