"""Each model fitted on everyone. `predict/` puts them in `models/` with their cards."""

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Sections


class SavedModel(Record):
    """`packages` and `own_modules` are what loading it imports. `tuned` is the chosen setting.

    A classifier that `predicts_labels` answers with their names, and any other with their places
    in sorted order. One that `fills_empty` takes a missing feature for the training median.
    """

    classifier: str
    packages: dict[str, str]
    own_modules: list[str]
    predicts_labels: bool
    fills_empty: bool
    tuned: dict[str, str]


class Results(Sections):
    saved_models: list[SavedModel] = []


ANALYSIS = Analysis(
    "saved_models", Results, needs=("verdict",), is_implied=lambda settings: settings.save_models
)
