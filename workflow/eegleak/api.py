"""The interface for notebooks. It runs the same code as the workflow."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator

from eegleak.analyses.ladder.compute import ladder
from eegleak.analyses.verdict import compute as verdicts
from eegleak.cohort.columns import find_copies
from eegleak.cohort.gather import TABLE_GAP_WINDOWS
from eegleak.config.loading import check_settings
from eegleak.core.design import Design
from eegleak.core.errors import InputError
from eegleak.core.files import Json
from eegleak.core.window_table import WINDOW_COLUMNS, in_order, numbered, typed
from eegleak.evaluation.learner import Learner
from eegleak.evaluation.protocols import make_folds
from eegleak.models.building import seeded
from eegleak.models.classic import logistic
from eegleak.statistics.refits import Refits, refit_draw

Split = tuple[np.ndarray, np.ndarray]


def verdict(
    features: ArrayLike,
    labels: ArrayLike,
    subjects: ArrayLike,
    estimator: Any = None,
    *,
    recordings: ArrayLike | None = None,
    sessions: ArrayLike | None = None,
    trials: ArrayLike | None = None,
    times: ArrayLike | None = None,
    time_gap: int = TABLE_GAP_WINDOWS,
    folds: int = 6,
    repeats: int = 10,
    seed: int = 42,
) -> Json:
    """Say what a classifier scores on new people, and whether a window split inflates that.

    Every array has one row a window. `estimator` is any scikit-learn classifier or pipeline, by
    default the built-in logistic regression; put all scaling and selection inside it. `times`
    (seconds within a recording) allows the score on new data from known people, whose time
    blocks are `time_gap` windows apart.

    Returns a dict like an entry of `verdict` in summary.json, with `ladder` and `findings` added.
    """
    _check(
        seed=seed,
        repeats=repeats,
        time_gap=time_gap,
        protocols={"subject_held_out": {"folds": folds}},
    )
    X = np.asarray(features, dtype=float)
    if X.ndim < 2 or np.isinf(X).any():
        raise InputError("features: give one row of finite numbers for each window.")
    named = {"label": labels, "subject": subjects, "recording": recordings, "session": sessions}
    windows = _windows(len(X), named | {"trial": trials, "onset": times})
    X = X[windows["row"]]
    copies, findings = find_copies(windows, pd.DataFrame(X.reshape(len(X), -1)[:, :1000]))
    design = Design.of(windows, times is not None, gap_windows=time_gap, copies=copies)
    design.check_people_can_be_held_out("subjects")
    name = "logistic" if estimator is None else type(estimator).__name__
    learner = Learner(
        name, seeded(logistic() if estimator is None else estimator, seed), X, design.y, seed
    )
    refits = Refits.of(
        refit_draw(design, learner.predict, folds, seed, draw) for draw in range(repeats)
    )
    return {
        **verdicts.verdict(design, refits, name).model_dump(),
        "ladder": ladder(design, refits).model_dump() if "mixed" in refits.recalls else None,
        "findings": [found.model_dump() for found in findings],
    }


class _Protocol(BaseCrossValidator):
    """A protocol as a scikit-learn splitter. Pass the subjects as `groups`."""

    __metadata_request__split = {"groups": True}  # noqa: RUF012
    _name: str

    def split(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Iterator[Split]:
        if y is None or (groups is None and self._name != "random_window"):
            raise InputError(
                f"{type(self).__name__}: pass the labels as y and the subjects as groups."
            )
        options = {key: value for key, value in vars(self).items() if key in self._options()}
        seed = getattr(self, "seed", 0)
        _check(seed=seed, protocols={self._name: options})
        subjects = np.zeros(np.shape(y)[0], int) if groups is None else groups
        # Unlike the workflow's table, these rows stay in the caller's order.
        design = Design.of(
            _windows(np.shape(X)[0], {"label": y, "subject": subjects}).sort_values("row")
        )
        if self._name != "random_window":
            design.check_people_can_be_held_out("groups")
        yield from make_folds(design, self._name, options, seed).rows()

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(list(self.split(y if X is None else X, y, groups)))

    def _options(self) -> tuple[str, ...]:
        return ("folds",) if getattr(self, "folds", None) else ("splits", "test_size")


class RandomWindowSplit(_Protocol):
    """Stratified splits of windows, whoever they are from: `splits` shuffles, or k `folds`."""

    _name = "random_window"

    def __init__(
        self, splits: int = 10, test_size: float = 0.2, folds: int | None = None, seed: int = 42
    ) -> None:
        self.splits, self.test_size, self.folds, self.seed = splits, test_size, folds, seed

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.folds or self.splits


class SubjectHeldOut(_Protocol):
    """Folds of whole people, stratified by their classes. Few people can mean fewer folds."""

    _name = "subject_held_out"

    def __init__(self, folds: int = 6, seed: int = 42) -> None:
        self.folds, self.seed = folds, seed

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.folds if groups is None else super().get_n_splits(X, y, groups)


class LeaveOneSubjectOut(_Protocol):
    """One split for each person."""

    _name = "leave_one_subject_out"


def _check(**given: Any) -> None:
    check_settings({"name": "api", "dataset": {"kind": "simulated"}, **given}, "eegleak")


def _windows(rows: int, columns: dict[str, Any]) -> pd.DataFrame:
    """The window table in the workflow's order, with each window's `row` in the caller's."""
    windows = pd.DataFrame(index=range(rows), columns=WINDOW_COLUMNS)
    for name, values in columns.items():
        if values is None:
            continue
        if np.shape(values) != (rows,) or pd.isna(np.asarray(values)).any():
            raise InputError(
                f"{name}: give one value for each of the {rows} rows, and none missing."
            )
        windows[name] = pd.Series(np.asarray(values)).astype(float if name == "onset" else "str")
    return in_order(typed(numbered("times", windows)).assign(row=range(rows)))
