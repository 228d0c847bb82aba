"""One cohort through the product's own verdict, ladder and nulls."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from pydantic import BaseModel
from scipy import stats

from eegleak.analyses.ladder.compute import PARTS, ladder
from eegleak.analyses.nulls.compute import p_value
from eegleak.analyses.nulls.permute import arranged_for, scored
from eegleak.analyses.verdict.decision import verdict
from eegleak.core.design import Design, first_of
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import Predictor, Refits, held_out_draws, refit_draws
from eegleak.models.classic import logistic
from eegleak.relabelling.chance import ChanceTest
from eegleak.scoring.scores import person_scores
from eegleak.statistics.bootstrap import balanced_mean, bootstrap_interval

FOLDS = 6
BOOTSTRAP_RESAMPLES = 500
# The fewest with which p can reach .05.
PERMUTATIONS = 19


class Trial(BaseModel):
    """The `claims` that eegleak made of one cohort, and those it `must` and `must_not` make."""

    kinds: list[str] = []
    claims: dict[str, bool] = {}
    must: list[str] = []
    must_not: list[str] = []
    estimate: float | None = None
    truth: float | None = None
    gap: float | None = None
    true_gap: float | None = None
    intervals: dict[str, list[float] | None] = {}

    def note(self, **claims: bool | None) -> None:
        self.claims |= {claim: bool(made) for claim, made in claims.items() if made is not None}

    def require(self, **is_planted: object) -> None:
        """A claim must be made if its condition holds."""
        self.must += [claim for claim, holds in is_planted.items() if holds]

    def allow(self, **is_true: object) -> None:
        """A claim is a false alarm unless its condition holds."""
        self.must_not += [claim for claim, holds in is_true.items() if not holds]

    def note_coverage(self, metric: str, ends: list[float] | None, truth: float | None) -> None:
        if ends and truth is not None:
            self.claims[f"covers_{metric}"] = bool(ends[0] <= truth <= ends[1])


class CaseResult(BaseModel):
    """For each design of a case, the cohorts that were drawn from it."""

    title: str
    designs: list[list[Trial]]


def refitted(design: Design, predict: Predictor, seed: int, draws: int, with_gap: bool) -> Refits:
    if with_gap:
        return refit_draws(design, predict, FOLDS, seed, range(draws))
    made = predict(held_out_draws(design, FOLDS, seed, draws), range(draws))
    return Refits(
        {"held_out": np.array([person_scores(design, draw) for draw in made])}, predictions=made
    )


def judged(
    design: Design,
    refits: Refits,
    truth: float | None,
    rng: np.random.Generator,
    test: ChanceTest | None = None,
) -> Trial:
    """What eegleak says of this cohort. Without a `test`, the interval decides."""
    entry = verdict(design, replace(refits, predictions=[]), "model", test=test)
    score = entry.new_stimuli or entry.new_subjects
    assert score
    stratum = design.counts.argmax(axis=1) * (design.level == "subject")
    first_draw = refits.recalls["held_out"][0]
    bootstrap = bootstrap_interval(first_draw, design.shares, stratum, rng, BOOTSTRAP_RESAMPLES)
    intervals = {"interval": score.ci, "bootstrap": bootstrap, "gap": entry.gap and entry.gap.ci}
    gap = entry.gap and entry.gap.value
    trial = Trial(estimate=score.value, truth=truth, gap=gap, intervals=intervals)
    trial.note(above_chance=score.is_above(design.chance))
    if entry.gap:
        trial.note(inflated=entry.inflated)
    if "mixed" in refits.recalls:
        steps = ladder(design, refits)
        for part in PARTS:
            shown = step.is_above(0) if (step := getattr(steps, part)) else None
            trial.note(**{f"names_{part}": steps.largest_part == part, f"shows_{part}": shown})
    if (known := entry.known_subjects) and known.ci:
        trial.note(known_below_chance=known.ci[1] < design.chance)
    return trial


def p_values(design: Design, X: np.ndarray, seed: int) -> dict[str, bool]:
    """Whether each protocol's p is at most .05, for logistic regression."""
    learner, row = Learner("logistic", logistic(), X, design.y, seed), {}
    for protocol in ("random_window", "subject_held_out"):
        with suppress(NotApplicable):
            arranged = arranged_for(protocol, design, seed)
            (observed, *null), _ = scored(arranged, learner, {}, 0, PERMUTATIONS + 1)
            row[f"p_{protocol}"] = p_value(observed, np.array(null)) <= 0.05
    return row


def resampled_t(design: Design, recalls: np.ndarray, draws: list[Folds]) -> list[float]:
    """The corrected resampled t interval (Nadeau and Bengio 2003), from the folds' scores.

    Its variance is theirs times (1 / folds in all draws + tested people / training people).
    """
    first = first_of(design.subject)
    scores = [
        balanced_mean(own[test[first]], design.shares[test[first]])
        for own, folds in zip(recalls, draws, strict=True)
        for test in folds.test
    ]
    variance = np.var(scores, ddof=1) * (1 / len(scores) + 1 / (len(draws[0]) - 1))
    half = stats.t.ppf(0.975, len(scores) - 1) * np.sqrt(variance)
    return [np.mean(scores) - half, np.mean(scores) + half]
