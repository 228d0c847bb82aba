"""The job that checks every recording before the heavy work, and lists all problems at once."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from eegleak.config.cleaning import ChannelPolicy, Cleaning, Window
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing, raise_problems
from eegleak.core.files import Json, sha256, write_json
from eegleak.core.findings import Finding, finding
from eegleak.core.unknown import check_known_labels
from eegleak.signal.agreement import UNUSABLE, agree_on_channels
from eegleak.signal.cleaning import filter_seconds
from eegleak.signal.event_checks import about_files, event_findings, label_problems, window_problems
from eegleak.signal.headers import Header, header_of, rate_problems
from eegleak.signal.reading import open_recording
from eegleak.signal.sizes import FeatureCount, check_size
from eegleak.signal.windows import count_windows, window_seconds
from eegleak.sources.checksums import damaged_files, joint_checksum
from eegleak.sources.ids import check_ids, check_labels
from eegleak.sources.recording import Recording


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
    headers, failures, counts = [], [], {}
    for recording in recordings:
        try:
            signal = open_recording(recording, reading, chosen, cleaning)
            headers.append(header_of(recording, signal))
            counts[id(recording)] = count_windows(signal, recording, reading, window, classes)
        except InputError as error:
            failures.append(str(error))
    paths = [h.recording.path for h in headers if published_sha256]
    checksums = {path: sha256(Path(path)) for path in paths}
    problems = [*_once_a_cause(failures), *damaged_files(checksums)]
    agreed, findings, channel_problems = agree_on_channels(headers, chosen, policy, cleaning)
    if headers:
        problems += [f"{problem} {channel_advice}".strip() for problem in channel_problems]
        problems += rate_problems(headers, cleaning, highest_band)
        problems += window_problems(headers, reading, window, cleaning.baseline)
        problems += label_problems(headers, reading, every_file=not failures)
    raise_problems(problems, UNUSABLE)
    if not reading.events and reading.label_type == "class":
        check_labels("The events", (label for h in headers for label in h.events.found))
        named = [(label, h.recording.name) for h in headers for label in h.events.found]
        if named and not classes:
            check_known_labels("The events", *zip(*named, strict=True))
    if reading.stimulus:
        stimuli = (name for h in headers for name in h.events.stimuli if name)
        findings += check_ids("dataset.stimulus", stimuli, "stimulus", distinct_ids)

    skipped = [
        h for h in headers if h.recording.name in agreed["skipped"].get(h.recording.subject, [])
    ]
    events = {
        "found": sum((h.events.found for h in headers), Counter[str]()),
        "in_skipped_files": sum((h.events.found for h in skipped), Counter[str]()),
        "unmatched": sum((h.events.unmatched for h in headers), Counter[str]()),
    }
    headers = [h for h in headers if h not in skipped]
    reach = max(filter_seconds(cleaning, rate) for rate in {h.sfreq for h in headers})
    seconds = window_seconds(window, reading, headers[0].epoch_seconds)
    windows, rates = Counter[str](), dict[str, float]()
    for h in sorted(headers, key=lambda h: -h.sfreq):
        windows[h.recording.subject] += counts[id(h.recording)]
        rates[h.recording.subject] = cleaning.resample or h.sfreq
    check_size(windows, rates, len(agreed["channels"]), seconds, features, windows_folder)
    write_json(plan, agreed)
    described: Json = {
        "recordings": [
            h.recording.model_dump(include={"subject", "name", "path"})
            | {"sfreq": h.sfreq, "seconds": h.seconds, "started": h.started}
            for h in headers
        ],
        "channels": agreed["channels"],
        "window_seconds": seconds,
        "filter_seconds": reach,
        "is_published_eegmat": joint_checksum(checksums) == published_sha256,
        "events": None if all(r.label for r in recordings) else events,
        "findings": [
            *findings,
            *_findings(headers, agreed["channels"], seconds, reach),
            *event_findings(headers, reading),
        ],
    }
    write_json(survey, described)


def _once_a_cause(failures: list[str]) -> list[str]:
    """Files that fail one after another in the same way are named together."""
    parted = (failure.partition(": ") for failure in dict.fromkeys(failures))
    return [
        f"{listing((file for file, *_ in alike), 20)}: {cause}"
        for cause, alike in groupby(parted, key=lambda parts: parts[2])
    ]


def _findings(
    headers: list[Header], used: list[str], seconds: float, reach: float
) -> Iterator[Finding]:
    if unsure := [name for name in used if any(name in h.unsure for h in headers)]:
        message = (
            f"These channels are used as EEG, though their names do not show that they are: "
            f"{listing(unsure, 40)}. If some are not, list those that are in channels."
        )
        yield finding("unsure_channels", message, channels=unsure)
    noted = dict.fromkeys(note for h in headers for note in h.notes)
    for code, affected, message in (
        (
            "short_recording",
            [h for h in headers if h.seconds + 0.5 / h.sfreq < seconds],
            "These recordings are shorter than one window, and give none: {}.",
        ),
        (
            "filtered_epochs",
            [h for h in headers if (h.epoch_seconds or reach) < reach],
            f"The filter is {reach:.1f} s long, longer than the epochs of {{}}, and distorts them. "
            "If they were filtered before they were cut, set filter.low and filter.high to null.",
        ),
        *((note[0], [h for h in headers if note in h.notes], note[1]) for note in noted),
    ):
        if affected:
            yield about_files(code, message, affected)
