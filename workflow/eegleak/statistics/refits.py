"""Refit a model on draws of the ladder's folds, and keep each person's recalls."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from eegleak.core.design import Design
from eegleak.core.files import Json
from eegleak.core.folds import Folds
from eegleak.core.seeds import stream
from eegleak.evaluation.scores import Predictions, person_recalls
from eegleak.evaluation.splits import subject_held_out
from eegleak.statistics.rungs import draw_rungs

Predictor = Callable[[Folds], Predictions]


@dataclass
class Refits:
    """For each rung, recalls as (draws, people, classes)."""

    recalls: dict[str, np.ndarray]
    train_windows: float | None = None

    @classmethod
    def of(cls, draws: Iterable[Json]) -> "Refits":
        """Keep the rungs that every draw has."""
        draws = list(draws)
        names = [name for name in draws[0]["recalls"] if all(name in d["recalls"] for d in draws)]
        recalls = {name: np.array([d["recalls"][name] for d in draws], float) for name in names}
        return cls(recalls, float(np.mean([draw["train_windows"] for draw in draws])))


def held_out_draws(design: Design, folds: int, seed: int, draws: int) -> list[Folds]:
    """The folds of people that `refit_draw` uses, without the other rungs."""
    return [subject_held_out(design, folds, stream(seed, "draw", draw)) for draw in range(draws)]


def refit_draw(design: Design, predict: Predictor, folds: int, seed: int, draw: int) -> Json:
    rungs = draw_rungs(design, folds, stream(seed, "draw", draw))
    size = rungs["unseen"].train[0]
    if len(np.unique(design.y[size])) < len(design.classes):
        # Some rung cannot keep a rare class in training, so the rungs cannot be made equal.
        rungs = {"held_out": rungs["held_out"]}
    recalls = {name: person_recalls(design, predict(rung)) for name, rung in rungs.items()}
    return {"recalls": recalls, "train_windows": int(size.sum())}


def by_classifier(results: Iterable[Json]) -> dict[str, Refits]:
    grouped = defaultdict(list)
    for result in results:
        for draw in result.get("draws", ()):
            grouped[draw["classifier"]].append(draw)
    return {name: Refits.of(draws) for name, draws in grouped.items()}
