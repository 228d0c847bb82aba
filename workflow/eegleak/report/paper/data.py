"""The sentences of the Methods on the data: who, what was dropped, and how it was prepared."""

from collections.abc import Iterator

from eegleak.config.features import FEATURES
from eegleak.core.files import Json
from eegleak.core.wording import amount, counted, in_words, percent
from eegleak.report.paper.references import cite
from eegleak.report.threats import lost_people, lost_shares, lost_windows

LABEL_LEVELS = {
    "subject": "Each person had one label.",
    "recording": "Each recording had one label.",
    "window": "Labels changed within recordings.",
}


def cohort(summary: Json) -> Iterator[str]:
    data, design, dataset = summary["data"], summary["design"], summary["settings"]["dataset"]
    if data["simulated"]:
        yield (
            f"The data were simulated (effect {dataset['effect']:g}, its spread between people "
            f"{dataset['effect_spread']:g}, identity {dataset['identity']:g}, drift "
            f"{dataset['drift']:g})."
        )
    elif dataset["kind"] == "eegmat":
        changed = ", though not all of its files as published"
        yield (
            "The data were EEG During Mental Arithmetic Tasks 1.0.0 "
            f"{cite('zyma2019')} from PhysioNet {cite('goldberger2000')}"
            f"{'' if data['is_published_eegmat'] else changed}."
        )
    yield (
        f"We analysed {data['windows']:,} windows from {data['recordings']:,} recordings of "
        f"{data['subjects']} people."
    )
    yield _labels(data, dataset.get("label"))
    yield LABEL_LEVELS[design["label_level"]]
    if design.get("stimuli"):
        yield f"There were {design['stimuli']} stimuli."
    yield from _left_out(summary)
    yield from _losses(summary)


def signal(summary: Json) -> Iterator[str]:
    """What was done to recordings. A table of features has none."""
    data, settings = summary["data"], summary["settings"]
    if not data["channels"]:
        return
    rates = " or ".join(f"{rate:g}" for rate in data["sampling_rates"])
    opening = f"The signal had {counted(len(data['channels']), 'channel')}, sampled at {rates} Hz"
    reader = settings["dataset"].get("reader")
    yield f"{opening}{f', and was read with our own function ({reader})' if reader else ''}."
    if gone := sorted(
        {c for found in _findings(summary, "dropped_channels") for c in found.get("channels", ())}
    ):
        yield f"We did not use the {'channel' if len(gone) == 1 else 'channels'} {in_words(gone)}."
    if people := _people(summary, "interpolated_channels"):
        yield f"Missing or bad channels were interpolated {cite('perrin1989')} for {people}."
    if people := _people(summary, "applied_projectors"):
        yield f"The projectors that were stored with the recordings were applied for {people}."
    yield f"The signal was {in_words(_cleaning(settings))}."
    if len(data["sampling_rates"]) > 1 and not settings["resample"]:
        yield "Anyone recorded at several rates was resampled to their lowest."
    if _findings(summary, "filtered_epochs"):
        yield "Files that were already cut into epochs were filtered epoch by epoch."
    yield _windows(summary)
    if baseline := settings.get("baseline"):
        yield (
            f"Each channel's mean from {_seconds(baseline)} relative to the event was subtracted "
            "as a baseline."
        )
    if settings["reject_uv"]:
        yield (
            f"Windows in which a channel exceeded {settings['reject_uv']:g} µV from peak to peak "
            "were rejected."
        )


def features(summary: Json) -> Iterator[str]:
    data, settings = summary["data"], summary["settings"]
    count = counted(data["features"], "feature")
    if not data["channels"]:
        yield f"Each window was described by {count}, taken from a table as given."
        yield "[Say how the windows and their features were made, and whether windows overlapped.]"
    else:
        names = settings["features"]
        kinds = (
            FEATURES[name].description.format(**settings)
            if name in FEATURES
            else f"those of our own function {name}"
            for name in names
        )
        yield f"Each window was described by {count}: {in_words(kinds)}."
        if "covariance" in names:
            yield f"Covariances were shrunk by the oracle approximation {cite('chen2010')}."
        if any(FEATURES[name].uses_bands for name in names if name in FEATURES):
            bands = (f"{name} ({a:g}–{b:g} Hz)" for name, (a, b) in settings["bands"].items())
            yield (
                f"Spectra were estimated from half-overlapping Hann segments {cite('welch1967')}, "
                f"and summarised as {in_words(bands)}."
            )
    if _findings(summary, "missing_values"):
        yield "Missing values were replaced by the feature's median in the training data."


def _labels(data: Json, column: str | None) -> str:
    if label := data.get("label"):
        named = "" if column in (None, "label") else f"{column}, "
        return (
            f"The label was {named}a number from {amount(label['min'])} to {amount(label['max'])} "
            f"(mean {amount(label['mean'])}, standard deviation {amount(label['sd'])})."
        )
    classes = (
        f"{label} ({counted(windows, 'window')} from {_persons(data['subjects_by_class'][label])})"
        for label, windows in data["classes"].items()
    )
    return f"The classes were {in_words(classes)}."


def _left_out(summary: Json) -> Iterator[str]:
    keep = summary["settings"]["keep"]
    chosen_by = {
        "classes": "classes" if summary["data"]["classes"] else "values",
        "subjects": "people",
    }
    if chosen := [name for key, name in chosen_by.items() if keep[key]]:
        yield f"We selected these {in_words(chosen)} from the data set."
    dataset = summary["settings"]["dataset"]
    for key in ("tasks", "sessions", "acquisitions"):
        if names := dataset.get(key):
            yield f"Of its {key}, we used {in_words(names)}."
    if summary["settings"]["bad_channels"] == "skip_file" and _findings(
        summary, "dropped_recordings"
    ):
        yield "Recordings with a missing or bad channel were left out."


def _losses(summary: Json) -> Iterator[str]:
    data, lost = summary["data"], lost_windows(summary, "reason")
    if (events := data.get("events")) and events["labels"]:
        kept = (f"{e['kept']:,} of {e['found']:,} for {e['label']}" for e in events["labels"])
        used, found = (sum(e[key] for e in events["labels"]) for key in ("kept", "found"))
        counts = in_words(kept) if data["classes"] else f"{used:,} of {found:,}"
        yield f"Of the events in the recordings, we used {counts}."
    if total := lost.total():
        limit = f"above {summary['settings']['reject_uv'] or 0:g} µV"
        reasons = (f"{n:,} {why.replace('above reject_uv', limit)}" for why, n in lost.items())
        shares = (f"{percent(share)} of {label}" for label, share in lost_shares(summary).items())
        found = total + data["windows"]
        yield (
            f"Beforehand, {total:,} of {found:,} windows ({percent(total / found)}) had been "
            f"dropped: {in_words(reasons)}."
        )
        if data["classes"]:
            yield f"That was {in_words(shares)}."
    if gone := lost_people(summary):
        yield f"No window remained of {_persons(len(gone))}, not counted above."


def _cleaning(settings: Json) -> Iterator[str]:
    if reference := settings["reference"]:
        is_average = reference[0].lower() == "average"
        yield f"referenced to {'the common average' if is_average else in_words(reference)}"
    low, high = settings["filter"]["low"], settings["filter"]["high"]
    if low and high:
        yield f"band-pass filtered at {low:g}–{high:g} Hz (zero-phase FIR)"
    elif low or high:
        yield f"{'high' if low else 'low'}-pass filtered at {low or high:g} Hz (zero-phase FIR)"
    else:
        yield "not band-pass filtered"
    if settings["notch"]:
        yield f"notch-filtered at {in_words(f'{hertz:g}' for hertz in settings['notch'])} Hz"
    if settings["resample"]:
        yield f"resampled to {settings['resample']:g} Hz"


def _windows(summary: Json) -> str:
    window, dataset = summary["settings"]["window"], summary["settings"]["dataset"]
    text = f"Windows lasted {round(summary['data']['window_seconds'], 3):g} s"
    if window and window["overlap"]:
        text += f" and overlapped by {percent(window['overlap'])}."
    elif _findings(summary, "overlapping_windows"):
        text += ", and some overlapped."
    elif summary["design"]["time_unit"] == "s":
        text += " and did not overlap."
    else:
        text += ". The files do not say when each epoch began, so it is unknown if any overlapped."
    if dataset.get("epoch"):
        text += f" They were cut from {_seconds(dataset['epoch'])} relative to each event."
    elif dataset.get("events") or dataset.get("event_column"):
        text += " They took their labels from the recordings' events."
    if rest := dataset.get("unlabelled"):
        text += f" All time without a label counted as {rest}."
    return text


def _seconds(span: Json) -> str:
    return f"{span['start']:g} to {span['stop']:g} s".replace("-", "−")


def _findings(summary: Json, code: str) -> list[Json]:
    return [found for found in summary["findings"] if found["code"] == code]


def _people(summary: Json, code: str) -> str:
    people = {person for found in _findings(summary, code) for person in found["subjects"]}
    return _persons(len(people)) if people else ""


def _persons(count: int) -> str:
    return counted(count, "person", "people")
