"""Which recordings a run reads, and the settings of the stages that make the window table.

Nothing here imports MNE, scikit-learn or matplotlib, or reads a recording's samples.
"""

# A job that returns nothing still gives a `Call` here.
# mypy: disable-error-code="func-returns-value"

import importlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from eegleak.config.cleaning import Cleaning
from eegleak.config.event_names import without_doubt
from eegleak.config.features import FEATURES
from eegleak.config.schema import Settings
from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding, finding
from eegleak.files.paths import TABLE_SUFFIXES, native_path
from eegleak.files.user_code import load_function
from eegleak.files.writing import file_stems
from eegleak.runner.calls import depending, lazy_imports
from eegleak.runner.digests import code_digest, function_digest
from eegleak.sources.checksums import CHECKSUM_LIST
from eegleak.sources.manifest import Manifest, keep_recordings
from eegleak.sources.recording import Recording, RecordingCovariates

with lazy_imports():
    from eegleak.cohort import gather
    from eegleak.features import extract
    from eegleak.features.batch import Options
    from eegleak.signal import preprocess, survey
    from eegleak.signal.sizes import FeatureCount
    from eegleak.sources import feature_table, sample_table

READ_IN_BLOCKS = (".edf", ".bdf", ".gdf", ".fif", ".vhdr")


class DataPlan:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.dataset: Any = settings.dataset
        self.results, self.work, self.logs = self.folders(f"results/{settings.name}")
        self.source = getattr(self.dataset, "path", None) or "dataset"
        self.reading = settings.dataset.reading()
        self.is_table = not self.dataset.has_signal
        self.manifest = self._manifest()
        self.is_simulated = self.manifest.made_by == "simulate"
        self.is_made_here = self.manifest.made_by is not None
        by_subject = self.manifest.by_subject()
        self.recordings = {stem: by_subject[s] for s, stem in file_stems(by_subject).items()}
        self.every_recording = [r for own in self.recordings.values() for r in own]
        if events := self.reading.events:
            events = without_doubt(events, ((r.session, r.run) for r in self.every_recording))
            self.reading = self.reading.model_copy(update={"events": events})
        self.own_features = [name for name in settings.features if name not in FEATURES]
        self._files: dict[tuple[str, str], list[Path]] = {}
        self.has_stimuli = bool(getattr(self.dataset, "stimulus", None)) or any(
            r.stimulus or any(s.stimulus for s in r.stretches) for r in self.every_recording
        )
        has = {"family": any(r.family for r in self.every_recording), "stimulus": self.has_stimuli}
        self.optional_columns = [name for name in has if has[name]]
        self.cleaning = Cleaning(**settings.model_dump(include=set(Cleaning.model_fields)))
        self.channels = settings.channels
        self._check_keys()

    def folders(self, results: str) -> tuple[str, str, str]:
        """For what users read, for what only jobs read, and for the logs."""
        return results, f"{results}/work", f"{results}/logs"

    def _manifest(self) -> Manifest:
        source = importlib.import_module(f"eegleak.sources.{self.dataset.module}")
        keep = self.settings.keep
        if self.dataset.kind == "simulated":
            source.check_size(self.dataset, self.settings.window, keep, Path(self.work))
        listed = source.manifest(self.dataset, Path(self.work))
        if self.is_table:
            return listed
        return keep_recordings(listed, keep.subjects, keep.classes, self.source)

    def _check_keys(self) -> None:
        reading = self.reading
        if not self.is_table and all(r.label for r in self.every_recording):
            for key in ("epoch", "unlabelled", "event_column"):
                if getattr(reading, key):
                    raise InputError(
                        f"dataset.{key} needs dataset.events, a map from event to label, or "
                        "stretches in the sheet. Add them, or remove it."
                    )
        if reading.unlabelled and (self.settings.baseline or reading.stimulus):
            raise InputError(
                "dataset.unlabelled: time between events has no baseline and no stimulus. Remove "
                "it, or remove baseline and dataset.stimulus."
            )
        for key, reference in [
            *(("features", reference) for reference in self.own_features),
            *([("dataset.reader", reading.reader)] if reading.reader else []),
        ]:
            try:
                load_function(reference)
            except InputError as error:
                raise InputError(f"{key}: {error}") from None
        for key, files in (
            ("dataset.reads", self._named()),
            ("feature_reads", self._for_features()),
        ):
            if absent := [file for file in files if not file.exists()]:
                raise InputError(f"{key}: there is no file {listing(absent)}. Correct the path.")

    def files_of(self, recordings: Iterable[Recording]) -> list[Path]:
        """Every file that is read for these recordings."""
        files = []
        for r in recordings:
            if (r.subject, r.name) not in self._files:
                self._files[r.subject, r.name] = [Path(r.path)] if self.is_made_here else r.files()
            files += self._files[r.subject, r.name]
        return list(dict.fromkeys([*files, *self._named()]))

    def users_files(self, recordings: Iterable[Recording]) -> list[Path]:
        return [] if self.is_made_here else self.files_of(recordings)

    def import_table(self, output: Any) -> object:
        """This and the next five are the calls of the first rules, given the rules' files."""
        table = native_path(self.source)
        call = feature_table.run(
            table, self.dataset, self.settings.keep, output.features, output.rows, output.notes
        )
        return depending(call, reads=[table])

    def split_table(self, output: Any) -> object:
        wanted = [(r.subject, r.name) for r in self.every_recording]
        call = sample_table.run(self.dataset, wanted, output.files)
        return depending(call, reads=[native_path(self.source)])

    def survey(self, output: Any) -> object:
        settings, recordings, has = (
            self.settings,
            self.every_recording,
            self.settings.features.count,
        )
        highest = max((high for _, high in settings.used_bands.values()), default=0)
        reads = self.users_files(recordings)
        if self.manifest.published_sha256 and not self.is_made_here:
            reads.append(Path(recordings[0].path).parent / CHECKSUM_LIST)
        call = survey.run(
            recordings=_without_covariates(recordings),
            reading=self.reading,
            cleaning=self.cleaning,
            window=settings.window,
            chosen=self.channels,
            policy=settings.bad_channels,
            # Left out where the filter's own check covers it, so that new bands rerun less.
            highest_band=None if highest <= (settings.filter.high or 0) else highest,
            published_sha256=self.manifest.published_sha256,
            channel_advice=self.manifest.channel_advice,
            distinct_ids=getattr(self.dataset, "distinct_ids", False),
            classes=self._classes(recordings),
            # Band powers are few and not counted, so that new bands do not rerun the survey.
            features=FeatureCount(
                a_channel=has("covariance"),
                a_pair=has("covariance") + has("connectivity") * len(settings.bands),
                a_second=has("erp") / settings.erp_bin,
            ),
            windows_folder=Path(self.results, "preprocessed"),
            plan=output.plan,
            survey=output.survey,
        )
        return depending(call, reads, self._reader_digest())

    def preprocess(self, stem: str, input: Any, output: Any) -> object:
        recordings = self.recordings[stem]
        call = preprocess.run(
            recordings=_without_covariates(recordings),
            reading=self.reading,
            cleaning=self.cleaning,
            window=self.settings.window,
            classes=self._classes(recordings),
            chosen=self.channels,
            optional_columns=self.optional_columns,
            plan=input.plan or None,
            epochs=output.epochs,
            notes=output.notes,
        )
        return depending(call, self.users_files(recordings), self._reader_digest())

    def features(self, input: Any, output: Any) -> object:
        settings = self.settings
        kinds = [name for name in FEATURES if name in settings.features]
        modules = list(dict.fromkeys(FEATURES[name].module for name in kinds))
        options = Options(
            kinds=kinds,
            bands=settings.used_bands,
            passband=settings.filter,
            erp_bin=settings.erp_bin,
        )
        call = extract.run(input.epochs, modules, self.own_features, options, output.features)
        code = [code_digest(f"features.{module}") for module in modules]
        return depending(
            call, self._for_features(), [*code, *map(function_digest, self.own_features)]
        )

    def cohort(self, input: Any, output: Any) -> object:
        return gather.run(
            features=input.features,
            notes=input.notes,
            survey=input.survey or None,
            people=input.people or None,
            source=self.source,
            findings=[*self.manifest.findings, *self._findings()],
            covariates=self._covariates(),
            rows_in_time_order=self.is_table and self.dataset.time == "row",
            time_gap=self.settings.time_gap,
            may_be_alone=self.settings.claim not in ("new_people", "new_sites"),
            label_type=self.dataset.label_type,
            decimal=getattr(self.dataset, "decimal", None),
            table=output.table,
            description=output.description,
        )

    def _covariates(self) -> list[RecordingCovariates]:
        return [
            RecordingCovariates(subject=r.subject, recording=r.name, values=r.covariates)
            for r in self.every_recording
            if r.covariates
        ]

    def _classes(self, recordings: list[Recording]) -> list[str] | None:
        """The kept classes, where whole recordings were not already kept by theirs."""
        return None if all(r.label for r in recordings) else self.settings.keep.classes

    def _findings(self) -> Iterator[Finding]:
        """What the settings alone show."""
        passband = self.settings.filter
        for name, (low, high) in self.settings.used_bands.items():
            passed = min(high, passband.high or high) - max(low, passband.low or low)
            if passed < (high - low) / 2:
                yield finding(
                    "filtered_band",
                    f"The filter removes most of the band {name} ({low:g}–{high:g} Hz), so its "
                    "features say little about that band. Change the band or the filter.",
                    band=name,
                )
        if self.own_features:
            yield finding(
                "own_features",
                f"Features come from {listing(self.own_features)}. eegleak cannot see what such a "
                "function was trained on. If it learned from these people, or lets one window's "
                "features depend on others, every score here may be too high.",
            )

    def _named(self) -> list[Path]:
        return list(map(native_path, getattr(self.dataset, "reads", ())))

    def _for_features(self) -> list[Path]:
        return list(map(native_path, self.settings.feature_reads))

    def _reader_digest(self) -> list[str]:
        return [function_digest(self.reading.reader)] if self.reading.reader else []

    def reading_mb(self, recordings: list[Recording]) -> int:
        """Most formats are read in blocks. Text, EEGLAB's and others may be loaded whole."""
        needs = [0.0]
        for recording in recordings:
            suffix = Path(recording.path).suffix.lower()
            size = (
                sum(f.stat().st_size for f in self.files_of([recording])[:2] if f.is_file()) / 1e6
            )
            in_blocks = suffix in READ_IN_BLOCKS and not self.reading.reader
            needs.append(size * (0.05 if in_blocks else 12 if suffix in TABLE_SUFFIXES else 5))
        return int(1200 + min(max(needs), 40_000))


def _without_covariates(recordings: list[Recording]) -> list[Recording]:
    """So that a corrected age preprocesses nobody again."""
    return [recording.model_copy(update={"covariates": {}}) for recording in recordings]
