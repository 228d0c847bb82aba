"""The job that checks every recording before the heavy work, and lists all problems at once."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from eegleak.config.cleaning import ChannelPolicy, Cleaning, Window
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing, raise_problems
from eegleak.core.findings import Finding, finding
from eegleak.files.writing import sha256, write_json
from eegleak.signal.agreement import UNUSABLE, Agreement
from eegleak.signal.cleaning import filter_seconds
from eegleak.signal.events.checks import label_problems, unmatched_events, window_problems
from eegleak.signal.headers import Header, rate_problems
from eegleak.signal.opened import Note
from eegleak.signal.reading import open_recording
from eegleak.signal.results import Survey, SurveyedEvents, SurveyedRecording
from eegleak.signal.sizes import FeatureCount, check_size
from eegleak.signal.windows import count_windows, window_seconds
from eegleak.sources.checksums import damaged_files, joint_checksum
from eegleak.sources.ids import check_ids, check_labels
from eegleak.sources.recording import Recording
from eegleak.tables.unknown import check_known_labels


def run(
    recordings: list[Recording],
    reading: Reading,
    cleaning: Cleaning,
    window: Window | None,
    chosen: list[str] | None,
    policy: ChannelPolicy,
    highest_band: float | None,
    published_sha256: str | None,
    channel_advice: str,
    distinct_ids: bool,
    classes: list[str] | None,
    features: FeatureCount,
    windows_folder: Path,
    plan: Path,
    survey: Path,
) -> None:
    counts, failures = dict[Header, int](), []
    for recording in recordings:
        try:
            signal = open_recording(recording, reading, chosen, cleaning)
            counts[Header(signal)] = count_windows(signal, window, classes)
        except InputError as error:
            failures.append(str(error))
    headers = list(counts)
    checksums = {h.path: sha256(Path(h.path)) for h in headers if published_sha256}
    problems = [*_once_a_cause(failures), *damaged_files(checksums)]
    agreement = Agreement(headers, policy, cleaning)
    if headers:
        problems += [f"{said} {channel_advice}".strip() for said in agreement.problems(chosen)]
        problems += rate_problems(headers, cleaning, highest_band)
        problems += window_problems(headers, reading, window, cleaning.baseline)
        problems += label_problems(headers, reading, every_file=not failures)
    raise_problems(problems, UNUSABLE)
    findings = list(agreement.findings())
    if not reading.events and reading.label_type == "class":
        named = [(label, h.recording.name) for h in headers for label in h.labels]
        check_labels("The events", (label for label, _ in named))
        if named and not classes:
            check_known_labels("The events", *zip(*named, strict=True))
    if reading.stimulus:
        stimuli = (name for h in headers for name in h.stimuli if name)
        findings += check_ids("dataset.stimulus", stimuli, "stimulus", distinct_ids)

    agreed = agreement.plan()
    used = [h for h in headers if agreed.uses(h.recording)]
    reach = max(filter_seconds(cleaning, h.sfreq) for h in used)
    seconds = window_seconds(window, reading, used[0].epoch_seconds)
    windows, rates = Counter[str](), dict[str, float]()
    for h in sorted(used, key=lambda h: -h.sfreq):
        windows[h.recording.subject] += counts[h]
        rates[h.recording.subject] = cleaning.resample or h.sfreq
    check_size(windows, rates, len(agreed.channels), seconds, features, windows_folder)

    findings += _unsure_channels(used, agreed.channels)
    findings += _about_files(used, seconds, reach)
    findings += unmatched_events(used, reading)
    events = SurveyedEvents(
        found=sum((h.labels for h in headers), Counter[str]()),
        in_skipped_files=sum((h.labels for h in headers if h not in used), Counter[str]()),
        unmatched=sum((h.unmatched for h in headers), Counter[str]()),
    )
    surveyed = Survey(
        recordings=[_described(h, agreed.channels) for h in used],
        channels=agreed.channels,
        window_seconds=seconds,
        filter_seconds=reach,
        is_published_eegmat=joint_checksum(checksums) == published_sha256,
        events=None if all(r.label for r in recordings) else events,
        findings=findings,
    )
    write_json(plan, agreed)
    write_json(survey, surveyed)


def _once_a_cause(failures: list[str]) -> list[str]:
    """Files that fail one after another in the same way are named together."""
    parted = (failure.partition(": ") for failure in dict.fromkeys(failures))
    return [
        f"{listing((file for file, *_ in alike), 20)}: {cause}"
        for cause, alike in groupby(parted, key=lambda parts: parts[2])
    ]


def _described(header: Header, channels: list[str]) -> SurveyedRecording:
    return SurveyedRecording(
        subject=header.recording.subject,
        name=header.recording.name,
        sfreq=header.sfreq,
        seconds=header.seconds,
        started=header.started,
        interpolated=len(header.lacks(channels)) / len(channels),
    )


def _unsure_channels(headers: list[Header], used: list[str]) -> Iterator[Finding]:
    if unsure := [name for name in used if any(name in h.channels.unsure for h in headers)]:
        message = (
            f"These channels are used as EEG, though their names do not show that they are: "
            f"{listing(unsure, 40)}. If some are not, list those that are in channels."
        )
        yield finding("unsure_channels", message, channels=unsure)


def _about_files(headers: list[Header], seconds: float, reach: float) -> Iterator[Finding]:
    """One finding for each note, which names all the files that have it."""
    affected: dict[Note, list[Header]] = {}
    for header in headers:
        for note in _notes(header, seconds, reach):
            affected.setdefault(note, []).append(header)
    for (code, message), own in affected.items():
        names = listing(dict.fromkeys(Path(h.path).name for h in own))
        yield finding(code, message.replace("{}", names), (h.recording.subject for h in own))


def _notes(header: Header, seconds: float, reach: float) -> Iterator[Note]:
    if header.seconds + 0.5 / header.sfreq < seconds:
        yield "short_recording", "These recordings are shorter than one window, and give none: {}."
    if (header.epoch_seconds or reach) < reach:
        yield (
            "filtered_epochs",
            f"The filter is {reach:.1f} s long, longer than the epochs of {{}}, and distorts them. "
            "If they were filtered before they were cut, set filter.low and filter.high to null.",
        )
    yield from header.notes
    if not header.recording.label and not header.labels:
        yield "no_events", "These recordings have no event with a label: {}."
    if header.has_late_events and "lost_annotations" not in dict(header.notes):
        yield (
            "lost_annotations",
            "Events lie past the end of these recordings, so they may be cut short, or the times "
            "are not in seconds: {}.",
        )
