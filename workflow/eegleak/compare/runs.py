"""Opening the results folders, and what each contributes to the comparison."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import JsonValue, ValidationError

from eegleak.analyses.ladder import Ladder
from eegleak.analyses.summary import FORMAT, Summary, find
from eegleak.claims import NEW_PEOPLE
from eegleak.config.signal import SignalSettings
from eegleak.core.errors import InputError, listing
from eegleak.core.wording import in_words, with_interval
from eegleak.drawing.scale import Scale
from eegleak.files.writing import read_json
from eegleak.report.quoted import Quoted, causes, quoted, scored_claims
from eegleak.report.sentences import in_full

# What a claim's test keeps out of training, and its window split does not.
KEPT_OUT = {
    "same_session": "nearness in time",
    "next_session": "the session or nearness in time",
    "new_sites": "the person or their site",
    "external": "the person or the cohort",
}


@dataclass
class FinishedRun:
    """`name` is the config's or, where two runs share that, the folder's path."""

    name: str
    folder: Path
    summary: Summary

    @property
    def title(self) -> str:
        simulated = " (simulated)" if self.summary.data.simulated else ""
        outdated = " (outdated)" if self.folder.resolve().name == "outdated" else ""
        return self.name + simulated + outdated

    @property
    def scale(self) -> Scale:
        return self.summary.scale

    @property
    def has_older_gaps(self) -> bool:
        """The first release measured the gap on other folds, and saved no window score for them."""
        return any("window_split" not in entry.model_fields_set for entry in self.summary.verdict)

    def rows(self) -> Iterator["Row"]:
        """For the leading claim and, since most runs have that in common, for new people."""
        summary = self.summary
        claims = dict.fromkeys([summary.claim, NEW_PEOPLE])
        for scores in (row for claim in claims for row in quoted(summary, claim) if row.score):
            name = scores.classifier
            if scores.window_split is None and self.has_older_gaps:
                scores.window_split = summary.score_of(name, "random_window")
            null = find(summary.nulls, classifier=name, protocol="random_window")
            on_nothing = null.mean if null and scores.claim is NEW_PEOPLE else None
            cause = _cause(scores, find(summary.ladder, classifier=name))
            yield Row(self, scores, cause, on_nothing)

    def notes(self) -> Iterator[str]:
        """Why a leading score is missing, and the scores that have no row."""
        summary = self.summary
        for row in quoted(summary):
            if not row.score:
                yield from in_full(row, self.scale)
        for claim in scored_claims(summary):
            if claim not in (summary.claim, NEW_PEOPLE):
                rows = (row for row in quoted(summary, claim) if row.score)
                scores = (f"{row.classifier} scores {with_interval(row.score)}" for row in rows)
                yield f"On {claim.title}, {in_words(scores)}."


class Row(NamedTuple):
    """One model on one claim. `on_nothing` is the window split's mean score on shuffled labels."""

    run: FinishedRun
    scores: Quoted
    cause: str
    on_nothing: float | None


def open_runs(folders: Sequence[Path]) -> list[FinishedRun]:
    """In the order given. A folder that is named twice is one run."""
    distinct = {folder.resolve(): folder for folder in folders}.values()
    summaries = {folder: _summary_in(folder) for folder in distinct}
    names = Counter(summary.settings.name for summary in summaries.values())
    return [
        FinishedRun(
            own.settings.name if names[own.settings.name] == 1 else str(folder), folder, own
        )
        for folder, own in summaries.items()
    ]


def differences(runs: Sequence[FinishedRun]) -> list[dict[str, JsonValue]]:
    """For each run, its value of every setting that differs among the runs that use it."""
    used = [_used_settings(run.summary) for run in runs]
    return [
        {
            key: value
            for key, value in own.items()
            if value not in (None, []) and any(other.get(key, value) != value for other in used)
        }
        for own in used
    ]


def _used_settings(summary: Summary) -> dict[str, JsonValue]:
    """By their keys as the config has them."""
    unused = {"name", "classifiers" if summary.settings.regressors else "regressors"}
    if not summary.nulls:
        unused.add("permutations")
    if not summary.data.channels:
        unused.update(SignalSettings.model_fields)
    settings = summary.settings.model_dump(exclude=unused)
    for section in ("dataset", "protocols"):
        settings |= {f"{section}.{key}": value for key, value in settings.pop(section).items()}
    settings["models"] = settings["models"] or None
    return {key: _without_blanks(value) for key, value in settings.items()}


def _without_blanks(value: JsonValue) -> JsonValue:
    if not isinstance(value, dict):
        return value
    return {key: _without_blanks(own) for key, own in value.items() if own not in (None, [], {})}


def _cause(scores: Quoted, ladder: Ladder | None) -> str:
    if scores.inflated is False:
        return "no gap is shown"
    if scores.claim is not NEW_PEOPLE:
        return KEPT_OUT[scores.claim.name] if scores.inflated else "not looked for"
    if not ladder:
        return "not looked for"
    if not (ladder.time or ladder.session):
        return "the design cannot tell"
    return (
        causes(ladder)[ladder.largest_part] if ladder.largest_part else "no single cause is shown"
    )


def _summary_in(folder: Path) -> Summary:
    path = folder / "summary.json"
    if not folder.is_dir():
        cause = "this is a file" if folder.exists() else "there is no such folder"
        raise InputError(f"{folder}: {cause}. Name the folder of each run, as in results/NAME.")
    if not path.exists():
        within = sorted(found.parent for found in folder.glob("*/summary.json"))
        if within and not (folder / "work").is_dir():
            raise InputError(f"{folder}: this holds runs. Name their folders: {listing(within)}.")
        raise InputError(
            f"{folder}: there is no summary.json, so this is no finished run. Run it to its end "
            "with `eegleak run`, or leave it out."
        )
    try:
        summary = read_json(path)
        made_as = summary.get("format") if isinstance(summary, dict) else None
        if isinstance(made_as, int) and made_as > FORMAT:
            raise InputError(f"{path}: a later eegleak wrote this (format {made_as}). Upgrade.")
        return Summary.model_validate(summary)
    except (json.JSONDecodeError, UnicodeError, ValidationError):
        raise InputError(
            f"{path}: this is damaged, or is not eegleak's. Run that config again to make it anew."
        ) from None
