"""The job that checks every recording before the heavy work, and lists all problems at once."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from eegleak.config.datasets import Labelling
from eegleak.config.signal import ChannelPolicy, Cleaning, Window
from eegleak.core.errors import InputError, listing, raise_problems, suggestion
from eegleak.core.files import Json, sha256, write_json
from eegleak.core.findings import Finding, finding
from eegleak.signal import channels
from eegleak.signal.agreement import Header, agree_on_channels
from eegleak.signal.cleaning import BLOCK_VALUES, filter_seconds, reference_channels
from eegleak.signal.reading import Signal, open_recording
from eegleak.signal.windows import window_seconds
from eegleak.sources import eegmat
from eegleak.sources.manifest import Recording

UNUSABLE = "The recordings cannot be used"


def run(
    recordings: list[Recording],
    labelling: Labelling,
    encoding: str,
    cleaning: Cleaning,
    window: Window | None,
    chosen: list[str] | None,
    policy: ChannelPolicy,
    highest_band: float | None,
    is_eegmat: bool,
    plan: Path,
    survey: Path,
) -> None:
    wanted = _canonical(chosen)
    headers, problems = [], []
    for recording in recordings:
        try:
            signal = open_recording(recording, encoding, wanted, reference_channels(cleaning))
            headers.append(_header(recording, signal, labelling, window))
        except InputError as error:
            problems.append(str(error))
    checksums = {h.recording.path: sha256(Path(h.recording.path)) for h in headers if is_eegmat}
    problems += eegmat.damaged_files(checksums)
    agreed, findings, channel_problems = agree_on_channels(headers, wanted, policy, cleaning)
    if headers:
        problems += [*channel_problems, *_rate_problems(headers, cleaning, highest_band)]
        problems += _window_problems(headers, labelling, every_file=len(headers) == len(recordings))
    raise_problems(problems, UNUSABLE)

    headers = [
        h for h in headers if h.recording.name not in agreed["skipped"].get(h.recording.subject, [])
    ]
    reach = max(filter_seconds(cleaning, rate) for rate in {h.sfreq for h in headers})
    write_json(plan, agreed)
    described: Json = {
        "recordings": [
            h.recording.model_dump(include={"subject", "name", "path"})
            | {"sfreq": h.sfreq, "seconds": h.seconds, "started": h.started}
            for h in headers
        ],
        "channels": agreed["channels"],
        "window_seconds": headers[0].window_seconds,
        "filter_seconds": reach,
        "is_published_eegmat": eegmat.is_published(checksums),
        "findings": [*findings, *_findings(headers, labelling, reach)],
    }
    write_json(survey, described)


def open_alone(
    recordings: list[Recording], encoding: str, cleaning: Cleaning, chosen: list[str] | None
) -> tuple[list[Signal], list[str]]:
    """One person's recordings and good channels: the cohort's, if the survey has no complaint."""
    wanted, reference = _canonical(chosen), reference_channels(cleaning)
    signals = [open_recording(recording, encoding, wanted, reference) for recording in recordings]
    headers = [_header(r, s, Labelling(), None) for r, s in zip(recordings, signals, strict=True)]
    agreed, _, problems = agree_on_channels(headers, wanted, "error", cleaning)
    raise_problems([*problems, *_rate_problems(headers, cleaning, None)], UNUSABLE)
    return signals, agreed["channels"]


def _canonical(chosen: list[str] | None) -> list[str] | None:
    return [channels.canonical(name) for name in chosen] if chosen else None


def _header(
    recording: Recording, signal: Signal, labelling: Labelling, window: Window | None
) -> Header:
    names = list(signal.stored_names)
    if names:
        signal.read(names, signal.samples - 1, signal.samples)  # fails on a file cut short
    started = signal.data.info["meas_date"]
    durations = defaultdict(list)
    for annotation in signal.annotations:
        durations[annotation.name].append(annotation.duration)
    return Header(
        recording=recording,
        eeg=signal.eeg,
        faults=dict.fromkeys(_flat(signal, names), "flat")
        | dict.fromkeys(signal.marked_bad, "marked bad"),
        readable=names,
        left_out=signal.left_out,
        sfreq=signal.sfreq,
        seconds=signal.samples / signal.sfreq,
        started=started.timestamp() if started else None,
        epoch_seconds=signal.epoch_seconds,
        window_seconds=window_seconds(window, labelling, signal.epoch_seconds),
        longest_annotations={name: max(lengths) for name, lengths in durations.items()},
        lost_annotations=signal.lost_annotations,
    )


def _flat(signal: Signal, names: list[str]) -> list[str]:
    """Channels that never change. The first seconds clear most, so little is read."""
    start, size = 0, round(2 * signal.sfreq)
    while names and start < signal.samples:
        data = signal.read(names, max(0, start - 1), min(start + size, signal.samples))
        steps = np.abs(np.diff(data))
        names = [name for name, own in zip(names, steps, strict=True) if not (own > 0).any()]
        start, size = start + size, BLOCK_VALUES // len(signal.stored_names)
    return names


def _rate_problems(
    headers: list[Header], cleaning: Cleaning, highest_band: float | None
) -> Iterator[str]:
    if slow := [h for h in headers if (highest_band or 0) > h.sfreq / 2]:
        yield (
            f"bands reach {highest_band:g} Hz, above the Nyquist frequency ({slow[0].sfreq / 2:g} "
            f"Hz) of {listing((h.recording.path for h in slow), 3)}. Lower the band."
        )
    highest = {"filter.high": cleaning.filter.high or 0, "filter.low": cleaning.filter.low or 0}
    highest["notch"] = max(cleaning.notch or [-1]) + 1  # with its transition band
    for key, frequency in highest.items():
        if slow := [h for h in headers if frequency >= h.sfreq / 2]:
            yield (
                f"{key} is not below the Nyquist frequency ({slow[0].sfreq / 2:g} Hz) of "
                f"{listing((h.recording.path for h in slow), 3)}. Lower it, and the bands with it."
            )


def _window_problems(
    headers: list[Header], labelling: Labelling, every_file: bool
) -> Iterator[str]:
    lengths = {round(h.window_seconds, 6): h.recording.path for h in headers}
    if len(lengths) > 1:
        examples = listing((f"{length:g} s in {path}" for length, path in lengths.items()), 3)
        yield f"Windows would differ in length: {examples}. Set window.seconds."
    if all((h.epoch_seconds or h.seconds) + 0.5 / h.sfreq < h.window_seconds for h in headers):
        yield (
            f"Every recording or epoch, such as {headers[0].recording.path}, is shorter than a "
            f"window of {headers[0].window_seconds:g} s. Lower window.seconds."
        )
    if labelling.epoch and (cut := [h.recording.path for h in headers if h.epoch_seconds]):
        yield f"{listing(cut, 3)} is already cut into epochs. Remove dataset.epoch."
    seen = sorted({name for h in headers for name in h.longest_annotations})
    for name in labelling.events or ():
        having = [h for h in headers if name in h.longest_annotations]
        markers = [h for h in having if h.longest_annotations[name] < 1.5 / h.sfreq]
        if not having and every_file:
            remedy = suggestion(name, seen) if seen else "They have none: label them in the sheet."
            yield f"dataset.events: no recording has the annotation '{name}'. {remedy}"
        elif markers and not labelling.epoch:
            yield (
                f"'{name}' is a marker without a duration in {markers[0].recording.path}. "
                "Set dataset.epoch: {start: 0, stop: 2}, in seconds from each marker."
            )


def _findings(headers: list[Header], labelling: Labelling, reach: float) -> Iterator[Finding]:
    events = set(labelling.events or ())
    for code, affected, message in (
        (
            "short_recording",
            [h for h in headers if h.seconds + 0.5 / h.sfreq < h.window_seconds],
            "These recordings are shorter than one window, and give none: {}.",
        ),
        (
            "no_events",
            [h for h in headers if events and not events & set(h.longest_annotations)],
            "These recordings have none of the annotations in dataset.events: {}.",
        ),
        (
            "lost_annotations",
            [h for h in headers if h.lost_annotations],
            "Annotations lie past the end of the data, so these files may be cut short: {}.",
        ),
        (
            "filtered_epochs",
            [h for h in headers if (h.epoch_seconds or reach) < reach],
            f"The filter is {reach:.1f} s long, longer than the epochs of {{}}, and distorts them. "
            "If they were filtered before they were cut, set filter.low and filter.high to null.",
        ),
    ):
        if affected:
            names = listing(Path(h.recording.path).name for h in affected)
            yield finding(code, message.format(names), (h.recording.subject for h in affected))
