"""What the rule files ask: which subjects, models and analyses, and with which settings.

Nothing here imports MNE, scikit-learn or matplotlib, or opens a recording.
"""

import importlib.util
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from eegleak.config.schema import Labelling, RandomWindow, Settings
from eegleak.errors import InputError
from eegleak.files import Json, file_stems
from eegleak.models.catalogue import BUILT_IN, DRAWS, cost_of, model_of
from eegleak.pipeline.digests import code_digest, model_digest
from eegleak.sources import eegmat, simulated
from eegleak.sources.manifest import Manifest, Recording, data_files, keep_recordings, native_path

COMPARED = ["random_window", "subject_held_out"]
NEEDS = {"verdict": ["ladder"]}
PERMUTATIONS_A_JOB = {"logistic": 500}
USUAL_PERMUTATIONS_A_JOB = 50


def job(
    task: str,
    analysis: Json | None = None,
    reads: Iterable[Path] = (),
    also: str = "",
    **settings: Any,
) -> Json:
    """A rule's one param. The job runs again when anything in it changes.

    `task` is a module, with its function after a colon unless that is `run`. `reads` are the
    user's files: Snakemake alone would miss one that is replaced by an older one.
    """
    return {
        "task": task,
        "code": code_digest(task.partition(":")[0]) + also,
        "analysis": analysis,
        "stamps": [
            [path.stat().st_size, path.stat().st_mtime_ns] for path in reads if path.exists()
        ],
        "settings": to_jsonable_python(settings),
    }


class Plan:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.dataset: Any = settings.dataset
        self.results = f"results/{settings.name}"
        self.work = f"{self.results}/work"
        self.logs = f"{self.results}/logs"
        self.is_table = self.dataset.kind == "table"
        self.is_simulated = self.dataset.kind == "simulated"
        self.is_download = self.dataset.kind == "eegmat" and not self.dataset.path
        self.analyses: set[str] = {
            *settings.analyses,
            *(n for a in settings.analyses for n in NEEDS.get(a, ())),
        }
        if getattr(self.dataset, "covariates", None):
            self.analyses.add("covariates")
        self.protocols = list(settings.protocols.chosen())
        self.models = {name: model_of(settings, name) for name in settings.classifiers}

        self.manifest = self._manifest()
        by_subject = self.manifest.by_subject()
        self.recordings = {stem: by_subject[s] for s, stem in file_stems(by_subject).items()}
        self.every_recording = [r for own in self.recordings.values() for r in own]
        for key, path in self._named_files():
            if not path.is_file():
                raise InputError(
                    f"{key}: there is no file {path}. Correct the path; a relative one starts at "
                    "the working directory."
                )

    def _manifest(self) -> Manifest:
        kind = self.dataset.kind
        if self.is_table:
            return Manifest(recordings=[])
        if self.is_simulated:
            listed = simulated.manifest(self.dataset, Path(self.work, "simulated"))
        elif kind == "eegmat":
            listed = eegmat.manifest(self.dataset)
        else:  # imported only now, since they bring in pandas
            module = {"recordings": "sheet", "bids": "bids"}[kind]
            listed = importlib.import_module(f"eegleak.sources.{module}").manifest(self.dataset)
        return keep_recordings(listed, self.settings.keep.subjects, self.settings.keep.classes)

    def _named_files(self) -> Iterable[tuple[str, Path]]:
        if self.is_table:
            yield "dataset.path", native_path(self.dataset.path)
        if own := self.settings.protocols.own:
            yield "protocols.own.path", native_path(own.path)
        for name, model in self.models.items():
            for protocol, path in (model.predictions or {}).items():
                yield f"models.{name}.predictions.{protocol}", native_path(path)

    def check_models(self) -> None:
        """Catch a wrong name or parameter before any job starts."""
        for name, model in self.models.items():
            if model.estimator == BUILT_IN["cnn"][0].estimator and not importlib.util.find_spec(
                "torch"
            ):
                raise InputError(
                    f"classifiers: '{name}' needs PyTorch. Install it with: pip install torch "
                    '(or, in eegleak\'s folder: pip install ".[cnn]")'
                )
            if name not in BUILT_IN and not model.predictions:
                from eegleak.models.building import Classifier, build

                build(Classifier(name=name, model=model, seed=self.settings.seed))

    def files_of(self, recordings: Iterable[Recording]) -> list[Path]:
        """Every file that is read for these recordings."""
        return [
            file
            for r in recordings
            for file in (Path(r.path), *data_files(Path(r.path)), *map(Path, r.sidecars))
        ]

    def surveying(self) -> Json:
        """This and the next three are the arguments of `job` for the first stages."""
        highest = max(high for _, high in self.settings.bands.values())
        return self._reading(self.every_recording) | {
            "policy": self.settings.bad_channels,
            # Left out where the filter's own check covers it, so that new bands rerun less.
            "highest_band": None if highest <= (self.settings.filter.high or 0) else highest,
            "is_eegmat": self.dataset.kind == "eegmat",
        }

    def preprocessing(self, stem: str) -> Json:
        return self._reading(self.recordings[stem]) | {
            "classes": self.settings.keep.classes
            if getattr(self.dataset, "events", None)
            else None,
        }

    def describing(self) -> Json:
        return {
            "kinds": self.settings.features,
            "bands": self.settings.bands,
            "passband": self.settings.filter,
            "also": ",".join(self.settings.bands),  # their order is that of the columns
        }

    def gathering(self) -> Json:
        return {
            "source": getattr(self.dataset, "path", None) or "dataset",
            "findings": self.manifest.findings,
            "covariates": [
                {"subject": r.subject, "recording": r.name, "values": r.covariates}
                for r in self.every_recording
                if r.covariates
            ],
            "rows_in_time_order": self.is_table and self.dataset.time == "row",
            "time_gap": self.settings.time_gap,
        }

    def _reading(self, recordings: list[Recording]) -> Json:
        """What the survey and preprocessing need to know to open and cut recordings."""
        labelling = {key: getattr(self.dataset, key, None) for key in Labelling.model_fields}
        return {
            "reads": [] if self.is_simulated or self.is_download else self.files_of(recordings),
            "recordings": [r.model_dump(exclude={"covariates"}) for r in recordings],
            "labelling": labelling,
            "encoding": getattr(self.dataset, "encoding", "utf-8"),
            "cleaning": self.settings.model_dump(
                include={"filter", "notch", "reference", "resample", "reject_uv"}
            ),
            "window": self.settings.window,
            "chosen": self.settings.channels,
        }

    def reading_mb(self, recordings: list[Recording]) -> int:
        """Recordings are read in blocks, but for EEGLAB's, which MNE may have to load whole."""
        sizes = {f: f.stat().st_size / 1e6 for f in self.files_of(recordings) if f.exists()}
        whole = sum(size for f, size in sizes.items() if f.suffix.lower() == ".set")
        return int(1200 + 0.05 * max(sizes.values(), default=0) + 5 * min(whole, 8000))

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

    def fitting(self, classifier: str) -> Json:
        """The arguments of `job` for a task that fits a classifier."""
        model = self.models[classifier]
        described = {
            "name": classifier,
            "model": model.model_dump(exclude={"refits"}),
            "seed": self.settings.seed,
        }
        return {"also": model_digest(model), "classifier": described}

    def size_checking(self) -> Json:
        """The same, for all models that may be kernel machines."""
        fits = [
            self.fitting(name)
            for name, model in self.models.items()
            if not model.predictions and (name == "svm" or name not in BUILT_IN)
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

    def draws(self, classifier: str) -> range:
        cost = cost_of(self.settings, classifier)
        is_refitted = cost in ("cheap", "dear") or classifier in self.settings.refit_anyway
        return range((is_refitted and self.settings.repeats) or DRAWS[cost])

    def permutation_parts(self, classifier: str) -> list[Json]:
        """Ranges of arrangements, of which 0 is the true labels. More permutations add ranges."""
        size = PERMUTATIONS_A_JOB.get(classifier, USUAL_PERMUTATIONS_A_JOB)
        total = self.settings.permutations
        parts = [
            {"start": at + bool(at), "stop": min(at + size, total) + 1}
            for at in range(0, total, size)
        ]
        is_run = (
            cost_of(self.settings, classifier) == "cheap"
            or classifier in self.settings.refit_anyway
        )
        # One job remains, to say why it is left out.
        return parts if is_run else parts[:1]
