"""What the rule files ask: which subjects, models and analyses, and with which settings.

Nothing here imports MNE, scikit-learn or matplotlib, or opens a recording.
"""

import importlib.util
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from eegleak.analyses import registry
from eegleak.config.protocols import CrossedHeldOut, HeldOut, RandomWindow
from eegleak.config.schema import Settings
from eegleak.core import limits
from eegleak.core.errors import InputError
from eegleak.core.files import Json, read_json
from eegleak.core.paths import native_path
from eegleak.models.catalogue import NETWORK, cost_of, model_of
from eegleak.runner.data_plan import DataPlan
from eegleak.runner.digests import model_digest
from eegleak.runner.script_plan import running_script

COMPARED = ["random_window", "subject_held_out"]
UNKNOWN_FOLDS = 16


class Plan(DataPlan):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.analyses = registry.chosen(settings)
        if self.has_stimuli and not settings.protocols.stimulus_held_out:
            settings.protocols.stimulus_held_out = CrossedHeldOut()
        sites = {recording.site for recording in self.every_recording} - {None}
        has_sites = len(sites) > 1 or (self.is_table and self.dataset.site)
        if has_sites and not settings.protocols.site_held_out:
            settings.protocols.site_held_out = HeldOut()
        self.protocols = list(settings.protocols.chosen())
        self.running_script = running_script(self) if settings.script else {}
        self.models = {name: model_of(settings, name) for name in settings.classifiers}

    def check_files(self) -> None:
        for key, path in self.named_files():
            if not path.is_file():
                raise InputError(
                    f"{key}: there is no file {path}. Correct the path; a relative one starts at "
                    "the working directory."
                )

    def named_files(self) -> Iterable[tuple[str, Path]]:
        if self.is_table:
            yield "dataset.path", native_path(self.dataset.path)
        if own := self.settings.protocols.own:
            yield "protocols.own.path", native_path(own.path)
        for name, model in self.models.items():
            for protocol, path in (model.predictions or {}).items():
                yield f"models.{name}.predictions.{protocol}", native_path(path)

    def model_files(self) -> Iterable[Path]:
        for model in self.models.values():
            code = [model.factory.rpartition(":")[0]] if model.factory else []
            yield from map(native_path, [*code, *model.files])

    def check_models(self) -> None:
        """Catch a wrong name or parameter before any job starts."""
        for name, model in self.models.items():
            if model.estimator == NETWORK and not importlib.util.find_spec("torch"):
                raise InputError(
                    f"classifiers: '{name}' needs PyTorch. Install it with: pip install torch "
                    '(or, in eegleak\'s folder: pip install ".[cnn]")'
                )
            if name in self.settings.models and not model.predictions:
                from eegleak.models.building import Classifier, build

                build(Classifier(**self.fitting(name)["classifier"]))

    def outside_files(self, protocol: str, classifier: str | None = None) -> dict[str, Path]:
        """The user's own split, or a classifier's own predictions, under the job's name for it."""
        if classifier:
            given: dict[Any, str] = self.models[classifier].predictions or {}
            return {"imported": native_path(given[protocol])} if protocol in given else {}
        return {"own": native_path(self.options("own")["path"])} if protocol == "own" else {}

    def options(self, protocol: str) -> Json:
        section = self.settings.protocols.chosen()[protocol]
        if isinstance(section, RandomWindow):
            return section.model_dump(
                include={"folds"} if section.folds else {"splits", "test_size"}
            )
        return section.model_dump()

    def protocols_of(self, classifier: str) -> list[str]:
        made_elsewhere = self.models[classifier].predictions
        return [p for p in self.protocols if made_elsewhere is None or p in made_elsewhere]

    def folds_of(self, protocol: str) -> int:
        """As far as the settings tell. Where the data has more, some jobs fit several."""
        options = self.options(protocol)
        if protocol == "stimulus_held_out":
            return options["folds"] ** 2
        people = len(self.recordings) if protocol == "leave_one_subject_out" else 0
        return options.get("folds") or options.get("splits") or people or UNKNOWN_FOLDS

    def windows(self) -> int:
        """0 until the cohort is made. Snakemake asks for a job's params anew when it can start."""
        with suppress(OSError, ValueError, KeyError):
            return read_json(Path(self.work, "cohort.json"))["data"]["windows"]
        return 0

    def left_out(self, classifier: str) -> str | None:
        """Why a default model is too large. One that the user named is run, or else refused."""
        settings = self.settings
        if settings.names_models:
            return None
        linear = settings.classifiers[0]
        return limits.why_left_out(classifier, self.windows(), settings.models_key, linear)

    def fitting(self, classifier: str) -> Json:
        """The arguments of `job` for a task that fits a classifier."""
        model = self.models[classifier]
        described = {
            "name": classifier,
            "model": model.model_dump(exclude={"refits"}),
            "seed": self.settings.seed,
            "label_type": self.settings.dataset.label_type,
            "left_out": self.left_out(classifier),
        }
        return {"also": model_digest(model), "classifier": described}

    def size_checking(self) -> Json:
        """The same, for all models that may be too slow for the cohort."""
        fits = [
            self.fitting(name)
            for name, model in self.models.items()
            if not model.predictions
            and (name in ("svm", *self.settings.models) or self.left_out(name))
        ]
        return {
            "also": "".join(fit["also"] for fit in fits),
            "classifiers": [fit["classifier"] for fit in fits],
        }

    def refitting(self, classifier: str, analysis: str) -> Json:
        """The same, for an analysis that is left out where refits are too dear."""
        budget = {
            "cost": cost_of(self.settings, classifier),
            "is_fixed": self.models[classifier].refits is not None,
            "refit_anyway": classifier in self.settings.refit_anyway,
        }
        context = {"analysis": analysis, "classifier": classifier}
        return self.fitting(classifier) | {"analysis": context, "budget": budget}
