"""How long each model's waiting jobs will take, from trial fits on a few of its training rows."""

import importlib
import inspect
import math
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
from sklearn.base import clone

from eegleak.cohort.loading import Cohort
from eegleak.core.design import rank_within
from eegleak.core.files import Json
from eegleak.core.folds import Folds
from eegleak.core.record import Record
from eegleak.evaluation.by_fold import Task, tasks_of
from eegleak.evaluation.learner import Learner

FIRST_TRIAL_ROWS = 400
GROWTH = 4
ENOUGH_SECONDS, MOST_SECONDS = 0.25, 3
STEEPEST_POWER = 2.2  # a kernel SVM's
# Parameters that count equal rounds of work. A trial does a few, and scales up. Boosting's rounds
# are not among them, since binning the features first can take longer than all of them.
ROUNDS = {"n_estimators": 5, "max_epochs": 1}


class Forecast(Record):
    """CPU-seconds as {model: {analysis: seconds}}, and those of the longest job."""

    seconds: dict[str, dict[str, float]]
    longest_job: float


def run(jobs: list[Json]) -> Forecast:
    """Each job has its `task`, the `analysis` that it is for, and its `arguments`."""
    seconds: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    timers: dict[str, Callable[[float], float]] = {}
    cohort_of, longest = cache(Cohort), 0.0
    for job in jobs:
        arguments = job["arguments"] | {"cohort": cohort_of(**job["arguments"]["cohort"])}
        name = arguments["classifier"]["name"]
        # Whatever is wrong with a model, its own job will say.
        with suppress(Exception):
            tasks, sizes = _work(job["task"], arguments)
            if len(sizes) and name not in timers:
                timers[name] = timer(tasks[0].learner, tasks[0].folds)
            if own := sum(map(timers[name], sizes)):
                seconds[name][job["analysis"]] += own
                longest = max(longest, own)
    return Forecast(seconds=seconds, longest_job=longest)


def _work(task: str, arguments: Json) -> tuple[list[Task], list[int]]:
    """A job's tasks, and the training rows of each fit that it does."""
    module = arguments.get("of", task)
    accepted = inspect.signature(importlib.import_module(f"eegleak.{module}").tasks).parameters
    tasks = tasks_of(module, **{key: value for key, value in arguments.items() if key in accepted})
    share = slice(arguments.get("part"), None, arguments.get("parts"))
    return tasks, [size for own in tasks for size in own.folds.train[share].sum(axis=1)]


def timer(learner: Learner, folds: Folds) -> Callable[[float], float]:
    """The seconds of one fit as a function of its training rows.

    Trials grow until one takes long enough to time. From there the time rises as it did between
    the last two: along a straight line or, if it rose faster, as a power of the rows.
    """
    learner, times_as_long = _with_few_rounds(learner)
    rows, trials = FIRST_TRIAL_ROWS, [(0, 0.0)]
    while (
        not _is_telling([took for _, took in trials[1:]]) and trials[-1][0] < folds.train[0].sum()
    ):
        share = rows / folds.train[0].sum()
        train, test = (_some(mask[0], share, learner.y) for mask in (folds.train, folds.test))
        began = time.process_time()
        learner.fit_fold(Folds(train[None], test[None], folds.units), 0, False)
        trials.append((train.sum(), time.process_time() - began))
        rows *= GROWTH
    (few, before), (more, after) = trials[-2:]
    slope = max(after - before, after / 2) / (more - few) if more > 2 * few else after / more
    power = math.log(after / before) / math.log(more / few) if more > 2 * few and before else 1

    def seconds(size: float) -> float:
        if size <= more or power > 1:
            return after * (size / more) ** np.clip(power, 1, STEEPEST_POWER)
        return after + slope * (size - more)

    return lambda size: times_as_long * seconds(size)


def _is_telling(seconds: list[float]) -> bool:
    """While more rows take hardly longer, the time is a fixed cost and says nothing of growth."""
    if seconds and seconds[-1] > MOST_SECONDS:
        return True
    return len(seconds) > 1 and seconds[-1] > max(ENOUGH_SECONDS, 2 * seconds[-2])


def _with_few_rounds(learner: Learner) -> tuple[Learner, float]:
    params = learner.estimator.get_params()
    for key, value in params.items():
        few = ROUNDS.get(key.rpartition("__")[2])
        if few and isinstance(value, int) and value > few and key not in learner.grid:
            estimator = clone(learner.estimator).set_params(**{key: few})
            return replace(learner, estimator=estimator), value / few
    return learner, 1.0


def _some(mask: np.ndarray, share: float, y: np.ndarray) -> np.ndarray:
    """About that share of each class's rows in the mask."""
    kind = 2 * y + mask if y.dtype.kind == "i" else mask.astype(int)
    rank = rank_within(kind, np.random.default_rng(0).random(len(mask)))
    return mask & (rank < np.maximum(share * np.bincount(kind)[kind], 10))
