"""Whether the cohort's events can give the windows that the config asks for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from eegleak.config.cleaning import Window
from eegleak.config.reading import Epoch, Labelling
from eegleak.core.errors import listing, suggestion
from eegleak.core.findings import Finding, finding
from eegleak.signal.headers import Header
from eegleak.signal.windows import window_seconds

SET_EPOCH = "Set dataset.epoch: {start: 0, stop: 2}, in seconds from each marker"


def window_problems(
    headers: list[Header], labelling: Labelling, window: Window | None, baseline: Epoch | None
) -> Iterator[str]:
    seconds = [window_seconds(window, labelling, h.epoch_seconds) for h in headers]
    lengths = {round(s, 6): h.path for s, h in zip(seconds, headers, strict=True)}
    if len(lengths) > 1:
        examples = listing((f"{length:g} s in {path}" for length, path in lengths.items()), 3)
        yield f"Windows would differ in length: {examples}. Set window.seconds."
    if all((h.epoch_seconds or h.seconds) + 0.5 / h.sfreq < min(seconds) for h in headers):
        yield (
            f"Every recording or epoch, such as {headers[0].path}, is shorter than a window of "
            f"{seconds[0]:g} s. Lower window.seconds."
        )
    for key, span in (("dataset.epoch", labelling.epoch), ("baseline", baseline)):
        if span and (problem := next(filter(None, (_misfit(key, span, h) for h in headers)), None)):
            yield problem
    timed = [h for h in headers if h.labels and not h.epoch_seconds and not labelling.epoch]
    markers = {
        name: h.recording
        for h in reversed(timed)
        for name, longest in h.longest.items()
        if longest < 1.5 / h.sfreq
    }
    for name, recording in markers.items():
        table = recording.annotations
        ends = ", unless the table has their lengths: name that column duration" if table else ""
        where = table or recording.path
        yield f"'{name}' is a marker without a duration in {where}. {SET_EPOCH}{ends}."
    longest = max((max(h.longest.values()) + 0.5 / h.sfreq for h in timed), default=None)
    if longest and not markers and longest < min(seconds):
        yield (
            f"The events last {longest:.2g} s at most, less than a window of {seconds[0]:g} s. "
            f"{SET_EPOCH}, or lower window.seconds."
        )


def _misfit(key: str, span: Epoch, header: Header) -> str | None:
    path, half = header.path, 0.5 / header.sfreq
    if round((span.stop - span.start) * header.sfreq) < 1:
        return f"{key} is shorter than one sample of {path}. Lengthen it."
    if header.epoch_seconds:
        first, stop = 0.0 - header.epoch_zero, header.epoch_seconds - header.epoch_zero
        if span.start < first - half or span.stop > stop + half:
            return (
                f"{path} is already cut into epochs from {first:g} to {stop:g} s, and {key} "
                "reaches beyond them. Shorten or remove it."
            )
    elif header.recording.label and key == "baseline":
        return f"baseline counts from an event, and {path} is labelled as a whole. Remove it."
    return None


def label_problems(headers: list[Header], labelling: Labelling, every_file: bool) -> Iterator[str]:
    for name in labelling.events or ():
        if every_file and not any(name in h.longest for h in headers):
            remedy = _where_to_find(name, headers, labelling)
            yield f"dataset.events: no recording has the event '{name}'. {remedy}"
    wanted = set(map(_loosely, labelling.events or ())) if labelling.unlabelled else ()
    if alike := sorted({n for h in headers for n in h.unmatched if _loosely(n) in wanted}):
        yield (
            f"dataset.events: {listing(map(repr, alike))} is spelled almost like an event that has "
            f"a label, and would count as {labelling.unlabelled}. Add it there with its label."
        )
    lacking = [
        h for h in headers if None in h.stimuli or (h.recording.label and not h.epoch_seconds)
    ]
    if labelling.stimulus and lacking:
        yield (
            f"dataset.stimulus: '{labelling.stimulus}' must be a column of the events that give "
            "the labels, and filled in for each. It is not for "
            f"{listing((h.path for h in lacking), 3)}. Correct the name, or fill it in."
        )


def _where_to_find(name: str, headers: list[Header], labelling: Labelling) -> str:
    seen = sorted({own for h in headers for own in (*h.unmatched, *h.longest)})
    scope, _, bare = name.partition("/")
    if column := next(filter(None, (h.elsewhere.get(name) for h in headers)), None):
        return f"The column '{column}' of events.tsv has it: set dataset.event_column to that."
    if bare in seen:
        return (
            f"None of the run or session '{scope}' has it. A sheet names them in its columns run "
            "and session."
        )
    if seen:
        hint = suggestion(name, seen)
        return f"{hint} They have {listing(seen, 30)}." if hint.startswith("Did") else hint
    if labelling.event_column:
        return f"They have no events in '{labelling.event_column}'. Check dataset.event_column."
    return (
        "They have no annotations and no trigger codes. Name a file of events in the sheet's "
        "column annotations, or their channel or column in dataset.event_column."
    )


def unmatched_events(headers: list[Header], labelling: Labelling) -> Iterator[Finding]:
    if not (unmatched := sum((h.unmatched for h in headers), Counter[str]())):
        return
    counted = listing((f"'{name}' ({n:,})" for name, n in unmatched.most_common()), 20)
    fate = f"lie in the class {labelling.unlabelled}" if labelling.unlabelled else "are not used"
    message = f"These events match no label, and {fate}: {counted}."
    wanted = set(map(_loosely, labelling.events or ()))
    if alike := [n for n in unmatched if wanted & set(map(_loosely, [n, *n.split("/")]))]:
        message += (
            f" Add {listing(map(repr, alike))} to dataset.events if that is another spelling."
        )
    people = (h.recording.subject for h in headers if h.unmatched)
    yield finding("unmatched_events", message, people)


def _loosely(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())
