"""The sentences of the Methods on the data: who, what was dropped, and how it was prepared."""

from collections.abc import Iterator

from eegleak.analyses.settings import StoredSettings, TimeSpan
from eegleak.analyses.summary import Data, Summary
from eegleak.config.features import FEATURES
from eegleak.core.wording import amount, counted, in_words, percent
from eegleak.report.paper.references import cite
from eegleak.report.threats import lost_shares, lost_windows

LABEL_LEVELS = {
    "subject": "Each person had one label.",
    "recording": "Each recording had one label.",
    "window": "Labels changed within recordings.",
}


def cohort(summary: Summary) -> Iterator[str]:
    data, design, dataset = summary.data, summary.design, summary.settings.dataset
    if data.simulated:
        yield (
            "The data were simulated (effect {effect:g}, its spread between people "
            "{effect_spread:g}, identity {identity:g}, drift {drift:g}).".format_map(dict(dataset))
        )
    elif dataset.kind == "eegmat":
        changed = ", though not all of its files as published"
        yield (
            "The data were EEG During Mental Arithmetic Tasks 1.0.0 "
            f"{cite('zyma2019')} from PhysioNet {cite('goldberger2000')}"
            f"{'' if data.is_published_eegmat else changed}."
        )
    yield (
        f"We analysed {data.windows:,} windows from {counted(data.recordings, 'recording')} of "
        f"{_persons(data.subjects)}."
    )
    yield _labels(data, dataset.label)
    yield LABEL_LEVELS[design.label_level]
    if design.stimuli:
        yield f"There were {design.stimuli} stimuli."
    yield from _left_out(summary)
    yield from _losses(summary)
    yield from _flow(summary)


def signal(summary: Summary) -> Iterator[str]:
    """What was done to recordings. A table of features has none."""
    data, settings = summary.data, summary.settings
    if not data.channels:
        return
    rates, reader = [f"{rate:g}" for rate in data.sampling_rates or ()], settings.dataset.reader
    channels = counted(len(data.channels), "channel")
    opening = f"The signal had {channels}, sampled at {' or '.join(rates)} Hz"
    yield f"{opening}{f', and was read with our own function ({reader})' if reader else ''}."
    dropped = summary.findings_of("dropped_channels")
    if gone := sorted({channel for found in dropped for channel in found.channels or ()}):
        which = "channel" if len(gone) == 1 else "channels"
        yield f"The models did not use the {which} {in_words(gone)}."
    if people := _people(summary, "interpolated_channels"):
        yield f"Missing or bad channels were interpolated {cite('perrin1989')} for {people}."
    if people := _people(summary, "applied_projectors"):
        yield f"The projectors that were stored with the recordings were applied for {people}."
    yield f"The signal was {in_words(_cleaning(settings))}."
    if len(rates) > 1 and not settings.resample:
        yield "Anyone recorded at several rates was resampled to their lowest."
    if summary.findings_of("filtered_epochs"):
        yield "Files that were already cut into epochs were filtered epoch by epoch."
    yield _windowing(summary)
    if baseline := settings.baseline:
        yield (
            f"Each channel's mean from {_seconds(baseline)} relative to the event was subtracted "
            "as a baseline."
        )
    if settings.reject_uv:
        yield (
            f"Windows in which a channel exceeded {settings.reject_uv:g} µV from peak to peak "
            "were rejected."
        )


def features(summary: Summary) -> Iterator[str]:
    data, settings = summary.data, summary.settings
    count = counted(data.features, "feature")
    if not data.channels:
        yield f"Each window was described by {count}, taken from a table as given."
        yield "[Say how the windows and their features were made, and whether windows overlapped.]"
    else:
        names = settings.features
        kinds = (
            FEATURES[name].description.format_map(dict(settings))
            if name in FEATURES
            else f"those of our own function {name}"
            for name in names
        )
        yield f"Each window was described by {count}: {in_words(kinds)}."
        if "covariance" in names:
            yield f"Covariances were shrunk by the oracle approximation {cite('chen2010')}."
        if any(FEATURES[name].uses_bands for name in names if name in FEATURES):
            bands = (f"{name} ({a:g}–{b:g} Hz)" for name, (a, b) in settings.bands.items())
            yield (
                f"Spectra were estimated from half-overlapping Hann segments {cite('welch1967')}, "
                f"and summarised as {in_words(bands)}."
            )
    if summary.findings_of("missing_values"):
        yield "Missing values were replaced by the feature's median in the training data."


def _labels(data: Data, column: str | None) -> str:
    if label := data.label:
        named = "" if column in (None, "label") else f"{column}, "
        return (
            f"The label was {named}a number from {amount(label['min'])} to {amount(label['max'])} "
            f"(mean {amount(label['mean'])}, standard deviation {amount(label['sd'])})."
        )
    classes = (
        f"{label} ({counted(windows, 'window')} from {_persons(data.subjects_by_class[label])})"
        for label, windows in data.classes.items()
    )
    return f"The classes were {in_words(classes)}."


def _left_out(summary: Summary) -> Iterator[str]:
    settings, labels = summary.settings, "classes" if summary.data.classes else "values"
    kept = {labels: settings.keep.classes, "people": settings.keep.subjects}
    if chosen := [name for name, own in kept.items() if own]:
        yield f"We selected these {in_words(chosen)} from the data set."
    for key in ("tasks", "sessions", "acquisitions"):
        if names := getattr(settings.dataset, key):
            yield f"Of its {key}, we used {in_words(names)}."
    if settings.bad_channels == "skip_file" and summary.findings_of("dropped_recordings"):
        yield "Recordings with a missing or bad channel were left out."


def _losses(summary: Summary) -> Iterator[str]:
    data, lost = summary.data, lost_windows(summary, "reason")
    if (events := data.events) and events.labels:
        kept = (f"{e.kept:,} of {e.found:,} for {e.label}" for e in events.labels)
        used, found = sum(e.kept for e in events.labels), sum(e.found for e in events.labels)
        counts = in_words(kept) if data.classes else f"{used:,} of {found:,}"
        yield f"Of the events in the recordings, we used {counts}."
    if total := lost.total():
        limit = f"above {summary.settings.reject_uv or 0:g} µV"
        reasons = (f"{n:,} {why.replace('above reject_uv', limit)}" for why, n in lost.items())
        shares = (f"{percent(share)} of {label}" for label, share in lost_shares(summary).items())
        found = total + data.windows
        yield (
            f"Beforehand, {total:,} of {found:,} windows ({percent(total / found)}) had been "
            f"dropped: {in_words(reasons)}."
        )
        if data.classes:
            yield f"That was {in_words(shares)}."
    if gone := _people(summary, "dropped_subjects"):
        yield f"No window remained of {gone}, not counted above."


def _flow(summary: Summary) -> Iterator[str]:
    """Whole people and recordings that were lost. `_losses` has the windows."""
    steps = summary.cohort.flow if summary.cohort else []
    losses = ((s.lost.model_copy(update={"windows": None}).in_words(), s.why) for s in steps)
    if listed := [f"{in_words(lost)} ({why})" for lost, why in losses if lost]:
        yield f"Of the data as first listed, we left out {'; '.join(listed)}."


def _cleaning(settings: StoredSettings) -> Iterator[str]:
    if reference := settings.reference:
        is_average = reference[0].lower() == "average"
        yield f"referenced to {'the common average' if is_average else in_words(reference)}"
    low, high = settings.filter.low, settings.filter.high
    if low and high:
        yield f"band-pass filtered at {low:g}–{high:g} Hz (zero-phase FIR)"
    elif low or high:
        yield f"{'high' if low else 'low'}-pass filtered at {low or high:g} Hz (zero-phase FIR)"
    else:
        yield "not band-pass filtered"
    if settings.notch:
        yield f"notch-filtered at {in_words(f'{hertz:g}' for hertz in settings.notch)} Hz"
    if settings.resample:
        yield f"resampled to {settings.resample:g} Hz"


def _windowing(summary: Summary) -> str:
    window, dataset = summary.settings.window, summary.settings.dataset
    text = f"Windows lasted {round(summary.data.window_seconds or 0, 3):g} s"
    if window and window.overlap:
        text += f" and overlapped by {percent(window.overlap)}."
    elif summary.findings_of("overlapping_windows"):
        text += ", and some overlapped."
    elif summary.design.time_unit == "s":
        text += " and did not overlap."
    else:
        text += ". The files do not say when each epoch began, so it is unknown if any overlapped."
    if dataset.epoch:
        text += f" They were cut from {_seconds(dataset.epoch)} relative to each event."
    elif dataset.events or dataset.event_column:
        text += " They took their labels from the recordings' events."
    if rest := dataset.unlabelled:
        text += f" All time without a label counted as {rest}."
    return text


def _seconds(span: TimeSpan) -> str:
    return f"{span.start:g} to {span.stop:g} s".replace("-", "−")


def _people(summary: Summary, code: str) -> str:
    people = summary.people_with(code)
    return _persons(len(people)) if people else ""


def _persons(count: int) -> str:
    return counted(count, "person", "people")
