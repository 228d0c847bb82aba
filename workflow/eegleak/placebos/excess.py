"""How far a pipeline scores above chance on labels that mean nothing."""

from dataclasses import dataclass

import numpy as np

from eegleak.core.files import Json

# Scores are printed rounded, often to two decimals, so no interval is narrower than this.
ROUNDING = 0.005
POWER = 0.8
LARGEST = ""  # among the shares: that of the class with most rows in all, whatever its name


@dataclass
class Excess:
    """`detectable` is the excess over chance that would have been shown four times in five."""

    mean: float
    low: float
    high: float
    chance: float
    detectable: float

    @property
    def is_shown(self) -> bool:
        return self.low > self.chance


def excess(
    scores: np.ndarray, chances: np.ndarray, least: float = 0.0, alarm: float = 0.025
) -> Excess:
    """Student's 95% interval for the mean score of n independent placebos.

    Each score is set against its own placebo's chance. With s the standard deviation of those
    differences, the half-width is t(0.975, n - 1) s / sqrt(n). No score is below `least`.
    `alarm` is how often an honest pipeline may lie above chance: a lower one widens the interval.
    """
    from scipy.special import stdtrit  # the runs themselves need only ROUNDING

    count, mean = len(scores), float(scores.mean())
    error = float((scores - chances).std(ddof=1) / np.sqrt(count))
    half = max(ROUNDING + 1e-9, float(stdtrit(count - 1, 1 - alarm)) * error)
    detectable = half + float(stdtrit(count - 1, POWER)) * error
    low, high = max(least, mean - half), min(1.0, mean + half)
    return Excess(mean, low, high, float(chances.mean()), detectable)


def chances_of(results: list[Json]) -> np.ndarray:
    """Each placebo's, from the labels that it tested.

    In one small test set some class is the largest by luck, which no honest model can know. So
    there it is the share of the class that is largest over all placebos.
    """
    if not all(result["shares"] for result in results):
        return np.array([result["chance"] for result in results])
    names = {name for result in results for name in result["shares"]} - {LARGEST}
    guesses = [
        [result["shares"].get(name, 0) for result in results] for name in [*sorted(names), LARGEST]
    ]
    return np.array(max([[1 / len(names)] * len(results), *guesses], key=sum))


def permutation_p(real: float, placebos: np.ndarray) -> float:
    """(1 + placebos that score at least as high) / (1 + placebos). The real run counts as one."""
    return (1 + int((placebos >= real - 1e-12).sum())) / (1 + len(placebos))
