"""A slow model's folds as jobs of their own, so that they spread over cores and nodes.

The module of a job that fits lists its work in a function `tasks`. Jobs of this module fit a share
of those folds ahead of it. It then fits only what they have left, which for a cheap model is all.
"""

import json
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import PlainValidator
from threadpoolctl import threadpool_limits

from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds
from eegleak.fitting.learner import Fit, Learner
from eegleak.scoring.predictions import Predictions


class Task(NamedTuple):
    """A fit on each of `folds`."""

    learner: Learner
    folds: Folds
    with_scores: bool = False


def run(
    tasks: Annotated[list[Task], PlainValidator(list)],
    part: int,
    parts: int,
    fitted: Path,
    threads: int = 1,
    keeps_models: bool = False,
) -> None:
    """Fit the folds part, part + parts, … of each task. It can keep the first task's models."""
    saved: dict[str, np.ndarray] = {}
    with suppress(NotApplicable):  # the job that joins the folds meets the same reason, and says it
        for place, (learner, folds, with_scores) in enumerate(tasks):
            for fold in range(part, len(folds), parts):
                with using(threads):
                    fit = learner.fit_fold(folds, fold, with_scores, keeps_models and not place)
                if fit.model is not None:
                    with suppress(Exception):  # not every model of a user's can be pickled
                        saved[f"model of {fold}"] = np.frombuffer(pickle.dumps(fit.model), np.uint8)
                saved[f"{place} {fold} predicted"] = fit.predicted
                saved[f"{place} {fold} scores"] = fit.scores
                saved[f"{place} {fold}"] = np.array(json.dumps([fit.choice, fit.converged]))
    np.savez_compressed(fitted, allow_pickle=False, **saved)


def predictions_of(tasks: Sequence[Task], fitted: Sequence[Path]) -> list[Predictions]:
    """`fitted` are the files of the jobs that ran ahead."""
    done: list[dict[int, Fit]] = [{} for _ in tasks]
    for path in fitted:
        with np.load(path) as saved:
            for key in (key for key in saved if key.count(" ") == 1):
                place, fold = map(int, key.split())
                arrays = saved[f"{key} predicted"], saved[f"{key} scores"]
                done[place][fold] = Fit(*arrays, *json.loads(str(saved[key])))
    return [
        learner.predict(folds, with_scores, own)
        for (learner, folds, with_scores), own in zip(tasks, done, strict=True)
    ]


def kept_model(fitted: Sequence[Path], fold: int) -> Any:
    """A fold's model from the jobs that ran ahead, or None. Build the estimator first, since that
    loads the user's code."""
    for path in fitted:
        with np.load(path) as saved, suppress(Exception):  # it is in another file, or unreadable
            return pickle.loads(saved[f"model of {fold}"].tobytes())
    return None


@contextmanager
def using(threads: int) -> Iterator[None]:
    """A worker has one thread, and is left with one."""
    if threads == 1:
        yield
        return
    # PyTorch has a pool of its own, which threadpoolctl does not reach.
    set_torchs = getattr(sys.modules.get("torch"), "set_num_threads", int)
    set_torchs(threads)
    try:
        with threadpool_limits(threads):
            yield
    finally:
        set_torchs(1)
