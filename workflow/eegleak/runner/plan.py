"""What the rule files ask: which subjects, models and analyses, and with which settings.

Nothing here imports MNE, scikit-learn or matplotlib, or opens a recording.
"""

import importlib.util
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from eegleak.analyses import registry
from eegleak.claims import CLAIMS
from eegleak.config.protocols import CrossedHeldOut, HeldOut, Options, RandomWindow
from eegleak.config.schema import Settings
from eegleak.core.errors import InputError
from eegleak.files.paths import native_path
from eegleak.files.writing import read_json
from eegleak.models.catalogue import entry_of, model_of
from eegleak.runner.calls import depending, lazy_imports
from eegleak.runner.data_plan import DataPlan
from eegleak.runner.digests import model_digest
from eegleak.runner.external_plan import ExternalPlan

with lazy_imports():
    from eegleak.fitting.budget import Budget
    from eegleak.models.building import Classifier

COMPARED = ["random_window", "subject_held_out"]
COSTS = ["cheap", "dear", "prohibitive"]
UNKNOWN_FOLDS = 16


class Plan(DataPlan):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.given = settings.model_copy(deep=True)  # before the data adds any protocols
        self.analyses = registry.chosen(settings)
        if self.has_stimuli and not settings.protocols.stimulus_held_out:
            settings.protocols.stimulus_held_out = CrossedHeldOut()
        sites = {recording.site for recording in self.every_recording} - {None}
        has_sites = len(sites) > 1 or (self.is_table and self.dataset.site)
        if has_sites and not settings.protocols.site_held_out:
            settings.protocols.site_held_out = HeldOut()
        # A table's own job may still find a column of sites, if the protocol is asked for.
        may_have_sites = has_sites or (self.is_table and settings.protocols.site_held_out)
        if settings.claim == "new_sites" and not may_have_sites:
            raise InputError(
                "claim: new_sites needs at least two sites, and the data names "
                f"{'one' if sites else 'none'}. Give a sheet the column site or, for a table or "
                "BIDS, name that column in dataset.site. Else choose another claim."
            )
        self.external = ExternalPlan(settings, settings.external) if settings.external else None
        self.cohorts: list[DataPlan] = [self, *filter(None, [self.external])]
        self.protocols = list(settings.protocols.chosen())
        self.models = {name: model_of(settings, name) for name in settings.classifiers}
        self.entries = {name: entry_of(settings, name) for name in settings.classifiers}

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
        if self.external and self.external.is_table:
            yield "external.path", native_path(self.external.source)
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
            if self.entries[name].package == "torch" and not importlib.util.find_spec("torch"):
                raise InputError(
                    f"classifiers: '{name}' needs PyTorch. Install it with: pip install torch "
                    '(or, in eegleak\'s folder: pip install ".[cnn]")'
                )
            if name in self.settings.models and not model.predictions:
                from eegleak.models import building

                seed, label_type = self.settings.seed, self.dataset.label_type
                building.build(
                    building.Classifier(name=name, model=model, seed=seed, label_type=label_type)
                )

    def own_split(self, protocol: str) -> Path | None:
        own = self.settings.protocols.own
        return native_path(own.path) if own and protocol == "own" else None

    def own_predictions(self, protocol: str, classifier: str) -> Path | None:
        given: dict[Any, str] = self.models[classifier].predictions or {}
        return native_path(given[protocol]) if protocol in given else None

    def options(self, protocol: str) -> Options:
        section = self.settings.protocols.chosen()[protocol]
        if folds := getattr(section, "folds", None):
            return Options(folds=folds)
        if isinstance(section, RandomWindow):
            return Options(splits=section.splits, test_size=section.test_size)
        return Options()

    def protocols_of(self, classifier: str) -> list[str]:
        made_elsewhere = self.models[classifier].predictions
        return [p for p in self.protocols if made_elsewhere is None or p in made_elsewhere]

    def claims_within(self, classifier: str) -> list[str]:
        """Among several people: both for the cheapest model, and the chosen one for any."""
        cheapest = min(self._fitted_here(), key=lambda name: COSTS.index(self.entries[name].cost))
        within = (claim.name for claim in CLAIMS.values() if claim.is_within_person)
        return [name for name in within if classifier == cheapest or name == self.settings.claim]

    def tested_within(self) -> list[str]:
        """The models that may be tested within a person. A table's people are not yet counted."""
        may_be_alone = len(self.recordings) <= 1
        return [name for name in self._fitted_here() if may_be_alone or self.claims_within(name)]

    def first_model(self) -> str:
        """The one that is surest to be fitted."""
        return [*self._fitted_here(), *self.models][0]

    def _fitted_here(self) -> list[str]:
        """Those that relabel quickly come first, since they are the cheapest of the cheap."""
        names = [name for name, model in self.models.items() if not model.predictions]
        return sorted(names, key=lambda name: not self.entries[name].permutes_quickly)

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
        settings, entry = self.settings, self.entries[classifier]
        most = entry.most_default_windows
        if settings.names_models or not most or (windows := self.windows()) <= most:
            return None
        why = (
            f"twice the windows take it four times as long. There are {windows:,} windows, and "
            f"its limit is {most:,}"
            if entry.is_kernel
            else f"it would take hours on {windows:,} windows, so past {most:,} it runs only if "
            "you name it"
        )
        instead = f"{settings.models_key}: [{settings.classifiers[0]}, boosting]"
        return f"{why}. Boosting suits this size better, as in {instead}"

    def classifier(self, name: str) -> Classifier:
        """A job that takes this runs again when the model's code or files change."""
        model = self.models[name]
        described = Classifier(
            name=name,
            model=model.model_copy(update={"refits": None}),  # only the budget depends on that
            seed=self.settings.seed,
            label_type=self.dataset.label_type,
            left_out=self.left_out(name),
        )
        return depending(described, digests=[model_digest(model)])

    def budget(self, name: str) -> Budget:
        return Budget(
            cost=self.entries[name].cost,
            is_fixed=self.models[name].refits is not None,
            refit_anyway=name in self.settings.refit_anyway,
        )

    def maybe_too_slow(self) -> list[Classifier]:
        """The models that the size of the cohort may rule out."""
        return [
            self.classifier(name)
            for name, model in self.models.items()
            if not model.predictions
            and (
                self.entries[name].is_kernel or name in self.settings.models or self.left_out(name)
            )
        ]
