"""The protocols as scikit-learn splitters."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator

from eegleak.api.arguments import check, window_table
from eegleak.cohort.numeric_labels import check_classes
from eegleak.config.protocols import Options
from eegleak.core.design import Design
from eegleak.core.errors import InputError
from eegleak.splits.protocols import make_folds

Split = tuple[np.ndarray, np.ndarray]


class _Protocol(BaseCrossValidator):
    """A protocol as a scikit-learn splitter. Pass the subjects as `groups`.

    With `label_type="number"`, folds of people are balanced over the label's range.
    """

    __metadata_request__split = {"groups": True}
    _name: str
    label_type = "class"

    def split(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Iterator[Split]:
        if y is None or (groups is None and self._name != "random_window"):
            raise InputError(
                f"{type(self).__name__}: pass the labels as y and the subjects as groups."
            )
        options = self._options()
        seed = getattr(self, "seed", 0)
        check(seed=seed, protocols={self._name: options})
        subjects = np.zeros(np.shape(y)[0], int) if groups is None else groups
        # Unlike the workflow's table, these rows stay in the caller's order.
        windows = window_table(np.shape(X)[0], {"label": y, "subject": subjects}).sort_values("row")
        if self.label_type == "number":
            windows["label"] = np.asarray(y, dtype=float)
        design = Design.of(windows)
        if self._name != "random_window":
            check_classes("groups", design, 'pass label_type="number"')
        yield from make_folds(design, self._name, options, seed).rows()

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Without `y`, the most there can be: a class that few people have means fewer folds."""
        if y is None and groups is not None:
            people = len(set(np.ravel(groups).tolist()))
            return min(getattr(self, "folds", people), people)
        return len(list(self.split(y if X is None else X, y, groups)))

    def _options(self) -> Options:
        return Options()


class RandomWindowSplit(_Protocol):
    """Stratified splits of windows, whoever they are from. This is the split that leaks.

    Parameters
    ----------
    splits : int
        How many shuffles.
    test_size : float
        The share of the windows that each tests.
    folds : int, optional
        Makes this many folds in place of the shuffles.
    seed : int
        Decides the splits.
    label_type : str
        "class", or "number" for a quantity such as an age.

    Examples
    --------
    >>> import eegleak, numpy as np
    >>> X, y = np.zeros((20, 1)), [0, 1] * 10
    >>> [len(test) for train, test in eegleak.RandomWindowSplit(splits=3).split(X, y)]
    [4, 4, 4]
    """

    _name = "random_window"

    def __init__(
        self,
        splits: int = 10,
        test_size: float = 0.2,
        folds: int | None = None,
        seed: int = 42,
        label_type: str = "class",
    ) -> None:
        self.splits, self.test_size, self.folds, self.seed = splits, test_size, folds, seed
        self.label_type = label_type

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.folds or self.splits

    def _options(self) -> Options:
        if self.folds:
            return Options(folds=self.folds)
        return Options(splits=self.splits, test_size=self.test_size)


class SubjectHeldOut(_Protocol):
    """Folds of whole people, stratified by their classes. Pass the subjects as `groups`.

    Parameters
    ----------
    folds : int
        How many. Few people can mean fewer.
    seed : int
        Decides who shares a fold.
    label_type : str
        "class" or "number". With numbers, the folds are balanced over the label's range.

    Examples
    --------
    >>> import eegleak, numpy as np
    >>> from sklearn.model_selection import cross_val_score
    >>> from sklearn.svm import SVC
    >>> subjects = np.repeat(range(6), 5)
    >>> y = subjects % 2
    >>> cross_val_score(SVC(), y[:, None], y, groups=subjects, cv=eegleak.SubjectHeldOut(folds=3))
    array([1., 1., 1.])
    """

    _name = "subject_held_out"

    def __init__(self, folds: int = 6, seed: int = 42, label_type: str = "class") -> None:
        self.folds, self.seed, self.label_type = folds, seed, label_type

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.folds if groups is None else super().get_n_splits(X, y, groups)

    def _options(self) -> Options:
        return Options(folds=self.folds)


class LeaveOneSubjectOut(_Protocol):
    """One split for each person. Pass the subjects as `groups`.

    Parameters
    ----------
    label_type : str
        "class", or "number" for a quantity such as an age.

    Examples
    --------
    >>> import eegleak, numpy as np
    >>> X, y, subjects = np.zeros((6, 1)), [0, 1] * 3, ["a", "a", "b", "b", "c", "c"]
    >>> [test.tolist() for train, test in eegleak.LeaveOneSubjectOut().split(X, y, subjects)]
    [[0, 1], [2, 3], [4, 5]]
    """

    _name = "leave_one_subject_out"

    def __init__(self, label_type: str = "class") -> None:
        self.label_type = label_type
