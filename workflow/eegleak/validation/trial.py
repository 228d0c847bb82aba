"""One cohort through the product's own verdict, ladder and nulls."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats

from eegleak.analyses.ladder.compute import PARTS, ladder
from eegleak.analyses.nulls.compute import p_value
from eegleak.analyses.nulls.permute import arranged_for, scored
from eegleak.analyses.verdict.compute import verdict
from eegleak.core.design import Design, first_of
from eegleak.core.errors import NotApplicable
from eegleak.core.files import Json
from eegleak.core.folds import Folds
from eegleak.evaluation.learner import Learner
from eegleak.evaluation.metrics import METRICS
from eegleak.evaluation.metrics.weighted import Metric
from eegleak.evaluation.scores import person_scores
from eegleak.models.classic import logistic
from eegleak.statistics.bootstrap import balanced_mean, bootstrap_interval
from eegleak.statistics.chance import ChanceTest
from eegleak.statistics.refits import Predictor, Refits, held_out_draws, refit_draws

FOLDS = 6
BOOTSTRAP_RESAMPLES = 500
# The fewest with which p can reach .05.
PERMUTATIONS = 19


def refitted(design: Design, predict: Predictor, seed: int, draws: int, with_gap: bool) -> Refits:
    if with_gap:
        return Refits.of(refit_draws(design, predict, FOLDS, seed, range(draws)))
    made = predict(held_out_draws(design, FOLDS, seed, draws), range(draws))
    return Refits(
        {"held_out": np.array([person_scores(design, draw) for draw in made])}, predictions=made
    )


def claims(
    design: Design, refits: Refits, rng: np.random.Generator, test: ChanceTest | None = None
) -> Json:
    """What eegleak says of this cohort, as one flat row. Without a `test`, the interval decides."""
    entry = verdict(design, replace(refits, predictions=[]), "model", test=test)
    score = entry.new_stimuli or entry.new_subjects
    stratum = design.counts.argmax(axis=1) * (design.level == "subject")
    first_draw = refits.recalls["held_out"][0]
    row: Json = {
        "estimate": score.value,
        **bounds("interval", score.ci),
        **bounds(
            "bootstrap",
            bootstrap_interval(first_draw, design.shares, stratum, rng, BOOTSTRAP_RESAMPLES),
        ),
        "above_chance": score.is_above(design.chance),
    }
    if entry.gap:
        row |= {"gap": entry.gap.value, **bounds("gap", entry.gap.ci), "inflated": entry.inflated}
    if "mixed" in refits.recalls:
        steps = ladder(design, refits)
        row |= {f"names_{part}": steps.largest_part == part for part in PARTS}
        row |= {f"shows_{part}": steps[part].is_above(0) for part in PARTS if steps[part]}
    if (known := entry.known_subjects) and known.ci:
        row["known_below_chance"] = known.ci[1] < design.chance
    return row


def covers(
    found: dict[str, Json | None],
    strangers: Any,
    metrics: dict[str, Metric] = METRICS,
    prefix: str = "",
) -> Json:
    """Whether each metric's interval holds its value on strangers."""
    return {
        f"covers_{prefix}{name}": entry["ci"][0] <= truth <= entry["ci"][1]
        for name, entry in found.items()
        if entry and entry["ci"] and (truth := metrics[name].score(strangers)) is not None
    }


def p_values(design: Design, X: np.ndarray, seed: int) -> Json:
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


def bounds(name: str, interval: Any) -> Json:
    low, high = interval or (None, None)
    return {f"{name}_low": low, f"{name}_high": high}
