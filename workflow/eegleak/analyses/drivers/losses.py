"""Score each fold's model on its test windows without each part, and pair the losses by person."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eegleak.analyses.drivers import KINDS, Loss, Losses, StandIn
from eegleak.analyses.drivers.parts import Part
from eegleak.analyses.drivers.removal import Removal
from eegleak.core.design import Design, rank_within
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds
from eegleak.core.results import Estimate
from eegleak.core.seeds import stream
from eegleak.fitting.learner import Learner
from eegleak.models.seeding import repeatably
from eegleak.scoring.targets import target_of
from eegleak.signal.channels import scalp_positions
from eegleak.statistics.intervals import estimate

# Parts times windows. Past this, each person is tested on a sample of their windows.
MOST_PREDICTIONS = 60_000
MOST_LINEAR_PREDICTIONS = 600_000
VALUES_AT_ONCE = 4_000_000


@dataclass
class Tested:
    """`predicted` is (1 + parts, rows): on the intact windows, then without each part.

    `chosen` says which test rows those are, fold after fold.
    """

    chosen: np.ndarray
    predicted: np.ndarray
    stand_in: StandIn


def tested(
    learner: Learner,
    models: Iterable[Any],
    design: Design,
    folds: Folds,
    parts: list[Part],
    removal: type[Removal],
    most: int,
) -> Tested:
    """`models` has one for each fold, and `most` is how many predictions they are worth."""
    rng, (split, row) = stream(learner.seed, "drivers"), np.nonzero(folds.test)
    chosen = _sample(design.cell[row], most // len(parts), rng)
    step = max(1, VALUES_AT_ONCE // (len(parts) * int(np.prod(learner.X.shape[1:]))))
    predicted = []
    for fold, model in enumerate(models):
        train = np.sort(rng.permutation(np.flatnonzero(folds.train[fold]))[: removal.most_rows])
        removing, test = (
            removal(np.asarray(learner.X[train]), parts, rng),
            row[chosen & (split == fold)],
        )
        for start in range(0, len(test), step):
            intact = np.asarray(learner.X[test[start : start + step]])
            versions = np.concatenate([intact, *removing.versions(intact)])
            predicted.append(_applied(learner, model, versions).reshape(-1, len(intact)))
    return Tested(chosen, np.hstack(predicted), removing.stand_in)


def label_scores(design: Design, folds: Folds, made: Tested) -> np.ndarray:
    """Each person's recalls or part in R², as (1 + parts, people, classes)."""
    target, row = target_of(design.truth), np.nonzero(folds.test)[1]
    perfect = target.collect(folds, design.truth[row], None, design.truth, design.weight)
    rows, people = target.rows(design, perfect)[made.chosen], design.subject[row[made.chosen]]
    weights = design.shares.sum(axis=1)
    return np.array(
        [
            target.unit_scores(replace(rows, predicted=own), people, weights)
            for own in made.predicted
        ]
    )


def losses(design: Design, scores: np.ndarray, parts: list[Part], made: Tested) -> Losses:
    """The intervals hold for all parts at once (Bonferroni)."""
    rows = []
    for part, without in zip(parts, scores[1:], strict=True):
        paired = estimate(design, (scores[0] - without)[None])
        change = Estimate(value=paired.value, ci=paired.plain_interval(0.05 / len(parts)))
        rows.append((part.kind, Loss(name=part.name, change=change, is_driver=change.is_above(0))))
    rows.sort(key=lambda pair: -pair[1].change.value)
    channels = [part.name for part in parts if part.kind == "channels"]
    return Losses(
        score=estimate(design, scores[:1]).value,
        windows=made.chosen.sum(),
        stand_in=made.stand_in,
        positions=scalp_positions(channels) if channels else None,
        **{kind: [loss for own, loss in rows if own == kind] for kind in KINDS},
    )


def _sample(cell: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """A mask of at most so many rows, shared evenly, but with one of each person and class."""
    rank = rank_within(cell, rng.random(len(cell)))
    return rank < max(1, np.searchsorted(np.cumsum(np.bincount(rank)), most, side="right"))


def _applied(learner: Learner, model: Any, X: np.ndarray) -> np.ndarray:
    target = target_of(learner.y)
    try:
        return repeatably(learner.seed, lambda: target.apply(model, X, learner.y, False))[0]
    except MemoryError:
        raise
    except Exception as error:  # the user's own code can raise anything
        raise NotApplicable(
            f"the model cannot be applied to windows in which a part is replaced "
            f"({type(error).__name__})"
        ) from error
