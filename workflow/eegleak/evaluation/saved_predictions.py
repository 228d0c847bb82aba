"""Read saved predictions back, for the analyses that need no refit."""

from pathlib import Path

import pandas as pd

from eegleak.cohort.loading import Cohort
from eegleak.core.window_table import KEY
from eegleak.evaluation.scores import Predictions


def read_predictions(path: Path, cohort: Cohort) -> Predictions:
    saved = pd.read_parquet(path, columns=["split", *KEY, "predicted"])
    keys = pd.MultiIndex.from_frame(cohort.windows[KEY])
    return Predictions(
        split=saved["split"].to_numpy(),
        row=keys.get_indexer(pd.MultiIndex.from_frame(saved[KEY])),
        predicted=pd.Index(cohort.design.classes).get_indexer(saved["predicted"]),
    )
