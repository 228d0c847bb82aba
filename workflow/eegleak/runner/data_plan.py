"""Which recordings a run reads, and the settings of the stages that make the window table.

Nothing here imports MNE, scikit-learn or matplotlib, or opens a recording.
"""

import importlib.util
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from eegleak.config.datasets import Labelling
from eegleak.config.schema import Settings
from eegleak.core.files import Json, file_stems
from eegleak.sources import eegmat, simulated
from eegleak.sources.manifest import Manifest, Recording, data_files, keep_recordings


class DataPlan:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.dataset: Any = settings.dataset
        self.results = f"results/{settings.name}"
        self.work = f"{self.results}/work"
        self.logs = f"{self.results}/logs"
        self.is_table = self.dataset.kind == "table"
        self.is_simulated = self.dataset.kind == "simulated"
        self.is_download = self.dataset.kind == "eegmat" and not self.dataset.path
        self.manifest = self._manifest()
        by_subject = self.manifest.by_subject()
        self.recordings = {stem: by_subject[s] for s, stem in file_stems(by_subject).items()}
        self.every_recording = [r for own in self.recordings.values() for r in own]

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
            "optional_columns": [
                name
                for name in ("family", "stimulus")
                if any(getattr(r, name) for r in self.every_recording)
            ],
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
