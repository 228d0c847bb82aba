"""Predictions on disk, for users and for the analyses that need no refit."""

from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.cohort.loading import Cohort
from eegleak.core.window_table import KEY
from eegleak.evaluation.scores import Predictions


def prediction_table(cohort: Cohort, made: Predictions | None) -> pd.DataFrame:
    """One row for each test window of each split. Without predictions, the columns alone."""
    classes, none = cohort.design.classes, np.zeros(0, int)
    made = made or Predictions(none, none, none, np.zeros((0, len(classes))))
    table = cohort.windows.iloc[made.row][[*KEY, "label"]].reset_index(drop=True)
    table.insert(0, "split", made.split)
    table["predicted"] = pd.Index(classes)[made.predicted]
    scores = pd.DataFrame(made.scores, columns=[f"score_{label}" for label in classes])
    return pd.concat([table, scores], axis=1)


def read_predictions(path: Path, cohort: Cohort) -> Predictions:
    saved, classes = pd.read_parquet(path), cohort.design.classes
    keys = pd.MultiIndex.from_frame(cohort.windows[KEY])
    return Predictions(
        split=saved["split"].to_numpy(),
        row=keys.get_indexer(pd.MultiIndex.from_frame(saved[KEY])),
        predicted=pd.Index(classes).get_indexer(saved["predicted"]),
        scores=saved[[f"score_{label}" for label in classes]].to_numpy(float),
    )
