"""Refit a model on each draw of the folds, and keep each person's recalls."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np

from eegleak.claims import CLAIMS, HARDER, Claim
from eegleak.config.protocols import CrossedHeldOut
from eegleak.core.design import Design, crosstab
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds
from eegleak.core.record import Record
from eegleak.core.results import Sections
from eegleak.core.seeds import stream
from eegleak.fitting.learner import Learner
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.scores import scores_by
from eegleak.splits.held_out import stimulus_held_out, subject_held_out
from eegleak.splits.rungs import Rungs
from eegleak.statistics.units import units_of, visits

STIMULUS_FOLDS = CrossedHeldOut.model_fields["folds"].default
RUNGS = ("mixed", "blocked", "other_session", "unseen")
TOO_RARE = "a class is too rare to stay in training on every rung"
ONLY_THE_FIRST = "a slow model climbs the ladder only in its first draw"


class Predictor(Protocol):
    """As `Learner.predict_each`."""

    def __call__(self, splits: list[Folds], scored: Container[int] = ()) -> list[Predictions]: ...


# Gives a quicker way to a learner's predictions, for the validation's thousands of cohorts.
Shortcut = Callable[[Learner], Predictor]


class Draw(Record):
    """One draw of `Refits`, as a job saves it. A recall that is missing is null."""

    recalls: dict[str, list[list[float | None]]]
    train_windows: float
    left_out: dict[str, str]


class Drawn(Sections):
    """What the job for one draw saves, by classifier."""

    draws: dict[str, Draw] = {}


@dataclass
class Refits:
    """Recalls as (draws, people, classes), by the name of their folds.

    `held_out` and `windows` are the verdict's, and `RUNGS` the ladder's. `new_stimuli` is by
    visit instead of by person. `left_out` has the reason for each rung that is missing.
    `predictions` are those of `held_out`, and `harder` those under each harder claim's protocol,
    where they are at hand.
    """

    recalls: dict[str, np.ndarray]
    train_windows: float | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    predictions: list[Predictions] = field(default_factory=list)
    harder: dict[Claim, Predictions] = field(default_factory=dict)

    @classmethod
    def of(cls, draws: list[Draw], predictions: Iterable[Predictions] = ()) -> Self:
        """Rungs can be compared only within a draw, so the ladder takes those that have all."""
        fewest = min(len(draw.left_out) for draw in draws)
        whole = [draw for draw in draws if len(draw.left_out) == fewest]
        recalls = defaultdict(list)
        for draw in draws:
            for name, values in draw.recalls.items():
                if name not in RUNGS or len(draw.left_out) == fewest:
                    recalls[name].append(values)
        return cls(
            {name: np.array(values, float) for name, values in recalls.items()},
            float(np.mean([draw.train_windows for draw in whole])),
            whole[0].left_out,
            list(predictions),
        )


def held_out_draws(design: Design, folds: int, seed: int, draws: int) -> list[Folds]:
    """The folds of people that `refit_draws` uses, without the other folds."""
    return [subject_held_out(design, folds, stream(seed, "draw", draw)) for draw in range(draws)]


class Draws:
    """The folds of some draws, of which each depends only on the seed and its number.

    `splits` has each set of folds once, and `scored` the places of those whose scores are needed.
    Without `with_rungs`, they lack the folds that only the ladder needs.
    """

    def __init__(
        self,
        design: Design,
        folds: int,
        seed: int,
        draws: Iterable[int],
        stimulus_folds: int = STIMULUS_FOLDS,
        with_rungs: bool = True,
    ) -> None:
        self.design, rungs = design, Rungs(design, folds)
        self.planned = [
            _planned(rungs, stream(seed, "draw", d), stimulus_folds, with_rungs) for d in draws
        ]
        distinct = {id(split): split for named, _ in self.planned for split in named.values()}
        self.splits = list(distinct.values())
        self.scored = [list(distinct).index(id(named["held_out"])) for named, _ in self.planned]

    def results(self, predictions: list[Predictions]) -> list[Draw]:
        """From the predictions on each of `splits`."""
        made = dict(zip(map(id, self.splits), predictions, strict=True))

        def recalls(name: str, folds: Folds) -> list[list[float | None]]:
            values = recalls_of(self.design, name, made[id(folds)])
            return np.where(np.isnan(values), np.array(None), values).tolist()

        return [
            Draw(
                recalls={name: recalls(name, folds) for name, folds in named.items()},
                train_windows=named["unseen"].train.sum(axis=1).mean(),
                left_out=left_out,
            )
            for named, left_out in self.planned
        ]


def refit_draws(
    design: Design, predict: Predictor, folds: int, seed: int, draws: Iterable[int]
) -> Refits:
    drawn = Draws(design, folds, seed, draws)
    made = predict(drawn.splits, drawn.scored)
    return Refits.of(drawn.results(made), [made[place] for place in drawn.scored])


def recalls_of(design: Design, name: str, predictions: Predictions) -> np.ndarray:
    """By person or, for folds that are named for a claim, by visit."""
    unit = visits(design, CLAIMS[name]) if name in CLAIMS else design.subject
    return scores_by(unit, design, predictions)


def by_classifier(results: Iterable[Drawn]) -> dict[str, Refits]:
    grouped = defaultdict(list)
    for result in results:
        for name, draw in result.draws.items():
            grouped[name].append(draw)
    return {name: Refits.of(draws) for name, draws in grouped.items()}


def _planned(
    rungs: Rungs, rng: np.random.Generator, stimulus_folds: int, with_rungs: bool
) -> tuple[dict[str, Folds], dict[str, str]]:
    design, named, left_out = rungs.given, rungs.draw(rng), dict(rungs.left_out)
    unseen = named["unseen"]
    tested = unseen.test.any(axis=0)
    groups = crosstab(design.group, np.where(tested, design.y + 1, 0), len(design.classes) + 1)
    is_rare = (groups[:, 1:] > 0).sum(axis=0).min() < 2 or not unseen.class_counts(design.y).all()
    if is_rare or not with_rungs:
        left_out = dict.fromkeys(RUNGS[1:-1], TOO_RARE if is_rare else ONLY_THE_FIRST) | left_out
        named = {name: named[name] for name in ("held_out", "windows")}
        named |= {"mixed": named["windows"], "unseen": named["held_out"]}
    for claim in HARDER:
        if claim.is_crossed and (units := units_of(design, claim)) is not None:
            with suppress(NotApplicable):  # the protocol's own job reports the reason
                crossed = replace(design, stimulus=units)
                named[claim.name] = stimulus_held_out(crossed, stimulus_folds, rng)
    return named, left_out
