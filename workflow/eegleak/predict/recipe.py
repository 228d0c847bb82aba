"""models/recipe.json: all that `predict` needs of a run, so that the folder can be moved alone."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from eegleak.analyses.saved_models import SavedModel
from eegleak.config.models import ModelInput
from eegleak.config.reading import Reading, Unit
from eegleak.config.signal import SignalSettings
from eegleak.core.errors import InputError

FILE = "recipe.json"


class KeptModel(SavedModel):
    """`factory` or `estimator` names the user's code, where loading needs that."""

    input: ModelInput
    factory: str | None = None
    estimator: str | None = None


class Preparation(BaseModel):
    """How recordings became windows. `units` are those in which the samples were typed."""

    settings: SignalSettings
    channels: list[str]
    sampling_rates: list[float]
    window_seconds: float
    units: list[Unit]
    is_event_locked: bool
    is_bids: bool


class Recipe(BaseModel):
    """A numeric label has no `classes`, and a table of features no `signal`.

    `columns` has a table's own names for the subject and the like. `own_files` has the checksum of
    each file of the user's that the models or their input depend on.
    """

    models: list[KeptModel]
    features: list[str]
    classes: list[str] | None
    reading: Reading
    signal: Preparation | None
    columns: dict[str, str]
    own_files: dict[str, str]
    versions: dict[str, str]

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (file := folder / FILE).is_file():
            raise InputError(
                f"{folder}: there are no saved models here. Name the folder results/<name> of a "
                "run whose config has save_models: true."
            )
        try:
            return cls.model_validate_json(file.read_bytes())
        except ValidationError:
            raise InputError(
                f"{file}: this is damaged, or from another release of eegleak. Run the config "
                "again, or install the release that the models' cards name."
            ) from None
