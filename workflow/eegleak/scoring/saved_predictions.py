"""Predictions on disk, for users and for the analyses that need no refit."""

from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.cohort.loading import Cohort
from eegleak.core.window_table import KEY
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.targets import target_of


def prediction_table(cohort: Cohort, made: Predictions | None) -> pd.DataFrame:
    """One row for each test window of each split. Without predictions, the columns alone."""
    none = np.zeros(0, int)
    made = made or Predictions(none, none, none, baseline=none)
    table = cohort.windows.iloc[made.row][[*KEY, "label"]].reset_index(drop=True)
    table.insert(0, "split", made.split)
    columns = target_of(cohort.design.truth).as_columns(cohort.design, made)
    return pd.concat([table, columns], axis=1)


def read_predictions(path: Path, cohort: Cohort) -> Predictions:
    saved, design = pd.read_parquet(path), cohort.design
    keys = pd.MultiIndex.from_frame(cohort.windows[KEY])
    return Predictions(
        split=saved["split"].to_numpy(),
        row=keys.get_indexer(pd.MultiIndex.from_frame(saved[KEY])),
        **target_of(design.truth).from_columns(design, saved),
    )
