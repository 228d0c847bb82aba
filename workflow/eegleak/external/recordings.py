"""The job that finds the training cohort's channels in the external recordings."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from eegleak.config.cleaning import Cleaning
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding
from eegleak.external.matching import matched
from eegleak.signal.reading import open_recording
from eegleak.signal.results import Survey
from eegleak.sources.recording import Recording


class Wanted(BaseModel):
    """What the external windows must be like. `cleaning` has the training cohort's rate."""

    channels: list[str]
    cleaning: Cleaning
    window_seconds: float
    findings: list[Finding] = []

    def check(self, survey: Survey) -> list[Finding]:
        """Once every external recording has been looked at."""
        if lost := [name for name in self.channels if name not in survey.channels]:
            raise InputError(
                f"the models need {listing(lost)}, which most of its recordings lack, or which is "
                "flat or bad in all of them. List the channels that both cohorts have in channels."
            )
        if abs(survey.window_seconds / self.window_seconds - 1) > 0.01:
            raise InputError(
                f"its windows last {survey.window_seconds:g} s, and the training cohort's "
                f"{self.window_seconds:g} s. Set window, or give both the same epoch."
            )
        rate = self.cleaning.resample
        rates = [f"{own:g}" for own in sorted({r.sfreq for r in survey.recordings} - {rate})]
        if not (rate and rates):
            return self.findings
        message = (
            f"recordings at {listing(rates)} Hz are resampled to {rate:g} Hz, as for training."
        )
        detail = f"from {' or '.join(rates)} Hz to {rate:g} Hz"
        return [*self.findings, matched(message, cause="resampled", detail=detail)]


def wanted(
    training: Path, recordings: list[Recording], reading: Reading, cleaning: Cleaning
) -> Wanted:
    """`training` is that cohort's survey. Files are opened only until every channel is found."""
    survey = Survey.model_validate_json(training.read_bytes())
    rates = {own.sfreq for own in survey.recordings}
    rate = cleaning.resample or (min(rates) if len(rates) == 1 else None)
    stored, spare, others = dict[str, str](), list[str](), list[str]()
    for recording in recordings:
        stored |= open_recording(recording, reading, survey.channels, cleaning).channels.stored
        if not (lacking := [name for name in survey.channels if name not in stored]):
            break
    with suppress(InputError):  # a fault in a channel that is not used does no harm
        own = open_recording(recording, reading, None, cleaning).channels
        spare = [own.stored[name] for name in own.eeg if name not in survey.channels]
        others = [*spare, *own.left_out]
    if lacking:
        raise InputError(
            f"the models need the channels {listing(lacking, 20)}, which no external recording "
            f"has. {f'{recording.path} has {listing(others, 20)} besides. ' if others else ''}"
            "If they have other names, give those in rename_channels. Else list the channels that "
            "both cohorts have in channels."
        )
    findings = []
    if renamed := [f"{own} is {name}" for name, own in stored.items() if own != name]:
        message = f"channels are matched by name ({listing(renamed)})."
        findings.append(matched(message, cause="renamed_channels"))
    if spare:
        findings.append(
            matched(f"no model was trained on {listing(spare)}, so those are not used.")
        )
    return Wanted(
        channels=survey.channels,
        cleaning=cleaning.model_copy(update={"resample": rate}),
        window_seconds=survey.window_seconds,
        findings=findings,
    )


def channels_in(file: Path) -> list[str]:
    return Wanted.model_validate_json(file.read_bytes()).channels


def cleaning_in(file: Path) -> Cleaning:
    return Wanted.model_validate_json(file.read_bytes()).cleaning
