"""The external cohort's way to its window table: the training cohort's, with that one's choices."""

# mypy: disable-error-code="func-returns-value"

from pathlib import Path
from typing import Any

from eegleak.config.external import External, about_external, as_dataset
from eegleak.config.schema import Settings
from eegleak.core.errors import InputError
from eegleak.files.paths import native_path
from eegleak.report.codes import ROUTINE
from eegleak.runner.calls import depending, lazy_imports
from eegleak.runner.data_plan import DataPlan

with lazy_imports():
    from eegleak.cohort.loading import Cohort
    from eegleak.external import gather, recordings
    from eegleak.sources import people_sheet

CHANNEL_ADVICE = "The models need every channel, so common is no choice for the external cohort."


class ExternalPlan(DataPlan):
    def __init__(self, settings: Settings, external: External) -> None:
        self.external, self.keeps_classes = external, bool(settings.keep.classes)
        policy = external.bad_channels or settings.bad_channels
        from eegleak.external.optional_columns import without_absent  # it brings in pandas

        dataset, lacking = without_absent(as_dataset(external), settings.dataset)
        own = {
            "dataset": dataset,
            "keep": external.keep,
            "rename_channels": external.rename_channels,
            "bad_channels": "error" if policy == "common" else policy,
        }
        try:
            super().__init__(settings.model_copy(update=own))
        except InputError as error:
            raise InputError(about_external(error)) from None
        self.manifest.findings += lacking
        self.manifest.channel_advice = CHANNEL_ADVICE
        # Only a job can tell the training cohort's channels and rate, so these two are calls.
        self.configured, self.wanted = self.cleaning, f"{self.work}/wanted.json"
        self.cleaning = recordings.cleaning_in(Path(self.wanted))
        self.channels = recordings.channels_in(Path(self.wanted))

    def folders(self, results: str) -> tuple[str, str, str]:
        return f"{results}/work/external", f"{results}/work/external", f"{results}/logs/external"

    def match_channels(self, input: Any) -> object:
        listed = self.every_recording
        call = recordings.wanted(input.training, listed, self.reading, self.configured)
        return depending(call, self.users_files(listed), self._reader_digest())

    def gather(self, input: Any, output: Any, training: Cohort) -> object:
        covariates = self._covariates()
        if sheet := self.manifest.people_sheet:
            names = [(r.subject, r.name) for r in self.every_recording]
            covariates = people_sheet.run(Path(sheet), self.dataset.covariates, names)
        call = gather.run(
            training,
            features=input.features,
            notes=input.notes,
            survey=input.survey or None,
            wanted=input.wanted or None,
            source=self.source,
            findings=self.manifest.findings,
            routine=sorted(ROUTINE),
            covariates=covariates,
            rename_classes=self.external.rename_classes,
            are_classes_chosen=self.keeps_classes,
            decimal=getattr(self.dataset, "decimal", None),
            table=output.table,
            keys=output.keys_table,
        )
        return depending(call, [native_path(sheet)] if sheet and not self.is_made_here else [])
