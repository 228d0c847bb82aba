"""The folds of the claims that need more than the subjects, as scikit-learn splitters."""

import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator

from eegleak.api.arguments import check, window_table
from eegleak.api.splitters import Split
from eegleak.cohort.checks import TABLE_GAP_WINDOWS
from eegleak.cohort.numeric_labels import check_classes, with_numbers
from eegleak.config.protocols import Options
from eegleak.core.design import Design
from eegleak.core.errors import InputError, NotApplicable, listing
from eegleak.sources.table_rows import as_one_persons
from eegleak.splits.protocols import make_folds
from eegleak.tables.spreadsheets import Sheet
from eegleak.within_person.folds import Part, Sittings

COLUMNS = ("subject", "session", "recording", "site", "family", "trial", "onset")


class _OfMetadata(BaseCrossValidator):
    """Pass a DataFrame as `groups`, with one row a window and columns as for `eegleak.run`."""

    __metadata_request__split = {"groups": True}
    _needs: tuple[str, ...] = ()
    label_type = "class"
    time_gap = 0

    def split(self, X: ArrayLike, y: Any = None, groups: Any = None) -> Iterator[Split]:
        name = type(self).__name__
        if y is None or not isinstance(groups, pd.DataFrame | Mapping):
            raise InputError(
                f"{name}: pass the labels as y, and as groups a DataFrame with one row a window "
                f"and any of the columns {listing(COLUMNS)}."
            )
        sheet = Sheet(Path(f"{name}'s groups"), pd.DataFrame(groups).rename(columns=str))
        for column in self._needs:
            sheet.column(column)
        if not sheet.find("subject"):
            sheet = as_one_persons(sheet, [])
        found = {key: sheet.find(key) for key in COLUMNS}
        found["recording"] = found["recording"] or sheet.find("run")
        columns = {key: sheet.cells[column] for key, column in found.items() if column}
        windows = window_table(np.shape(X)[0], {"label": y, **columns})
        if self.label_type == "number":
            windows = with_numbers("y", windows, ".")
        check(time_gap=self.time_gap)
        design = Design.of(windows, "onset" in columns, gap_windows=self.time_gap)
        check_classes("groups", design, 'pass label_type="number"', may_be_alone=True)
        try:
            parts = self._parts(design, windows)
        except NotApplicable as reason:
            raise InputError(f"{name}: there are no folds, since {reason}.") from None
        for rows, folds in parts:
            given = windows["row"].to_numpy()[rows]
            for train, test in folds.rows():
                yield np.sort(given[train]), np.sort(given[test])

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(list(self.split(y if X is None else X, y, groups)))

    def _parts(self, design: Design, windows: pd.DataFrame) -> list[Part]:
        raise NotImplementedError

    def _with_warnings(self, parts: list[Part], sittings: Sittings) -> list[Part]:
        for reason, names in sittings.left_out.items():
            message = f"{type(self).__name__} leaves out {listing(names)}, since {reason}."
            warnings.warn(message, stacklevel=2)
        return parts


class SiteHeldOut(_OfMetadata):
    """Folds of whole sites. `groups` is a DataFrame with the columns `subject` and `site`.

    Someone who was recorded at two sites is not in training while they are tested.

    Parameters
    ----------
    folds : int
        The most folds. With more sites than this, some share a fold.
    seed : int
        Decides which do.
    label_type : str
        "class", or "number" for a quantity such as an age.

    Examples
    --------
    >>> import eegleak, numpy as np, pandas as pd
    >>> X, y = np.zeros((6, 1)), [0, 1] * 3
    >>> groups = pd.DataFrame({"subject": range(6), "site": ["a", "a", "b", "b", "c", "c"]})
    >>> [test.tolist() for train, test in eegleak.SiteHeldOut().split(X, y, groups)]
    [[0, 1], [2, 3], [4, 5]]
    """

    _needs = ("subject", "site")

    def __init__(self, folds: int = 6, seed: int = 42, label_type: str = "class") -> None:
        self.folds, self.seed, self.label_type = folds, seed, label_type

    def _parts(self, design: Design, windows: pd.DataFrame) -> list[Part]:
        options = Options(folds=self.folds)
        check(seed=self.seed, protocols={"site_held_out": options})
        folds = make_folds(design, "site_held_out", options, self.seed)
        return [Part(np.arange(len(design)), folds)]


class NextSession(_OfMetadata):
    """Each split tests one session of one person, and trains on that person's earlier ones.

    `groups` is a DataFrame with the column `session` and, for several people, `subject`.

    Parameters
    ----------
    label_type : str
        "class", or "number" for a quantity such as an age.

    Examples
    --------
    >>> import eegleak, numpy as np, pandas as pd
    >>> X, y = np.zeros((6, 1)), [0, 1] * 3
    >>> groups = pd.DataFrame({"session": [1, 1, 2, 2, 10, 10]})
    >>> for train, test in eegleak.NextSession().split(X, y, groups):
    ...     print(train, test)
    [0 1] [2 3]
    [0 1 2 3] [4 5]
    """

    _needs = ("session",)

    def __init__(self, label_type: str = "class") -> None:
        self.label_type = label_type

    def _parts(self, design: Design, windows: pd.DataFrame) -> list[Part]:
        sittings = Sittings(design, windows)
        return self._with_warnings(sittings.next_session(), sittings)


class SameSession(_OfMetadata):
    """Up to five splits of each session of each person, which keep runs of one label whole.

    `groups` is a DataFrame with the column `onset` or `trial`, and `subject`, `session` and
    `recording` where there are several.

    Parameters
    ----------
    time_gap : int
        With onsets, training stays this many windows away from the test.
    label_type : str
        "class", or "number" for a quantity such as an age.

    Examples
    --------
    >>> import eegleak, numpy as np, pandas as pd
    >>> X, y = np.zeros((8, 1)), [0, 0, 1, 1] * 2
    >>> groups = pd.DataFrame({"trial": [1, 1, 2, 2, 3, 3, 4, 4]})
    >>> [test.tolist() for train, test in eegleak.SameSession().split(X, y, groups)]
    [[0, 1, 2, 3], [4, 5, 6, 7]]
    """

    def __init__(self, time_gap: int = TABLE_GAP_WINDOWS, label_type: str = "class") -> None:
        self.time_gap, self.label_type = time_gap, label_type

    def _parts(self, design: Design, windows: pd.DataFrame) -> list[Part]:
        sittings = Sittings(design, windows)
        return self._with_warnings(sittings.same_session(), sittings)
