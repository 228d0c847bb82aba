"""Opening the results folders, and what each contributes to the comparison."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from eegleak.config.signal import SignalSettings
from eegleak.core.errors import InputError, listing
from eegleak.core.files import Json, read_json
from eegleak.drawing.scale import Scale, scale_of
from eegleak.report.claims import Claim, causes, claims, score_of
from eegleak.report.results import Summary
from eegleak.report.summary import FORMAT


@dataclass
class Run:
    """`name` is the config's or, where two runs share that, the folder's path."""

    name: str
    folder: Path
    summary: Json

    @property
    def title(self) -> str:
        simulated = " (simulated)" * self.summary["data"]["simulated"]
        return self.name + simulated + " (outdated)" * (self.folder.resolve().name == "outdated")

    @property
    def scale(self) -> Scale:
        return scale_of(self.summary)

    @property
    def has_older_gaps(self) -> bool:
        """The first release measured the gap on other folds, and saved no window score for them."""
        return any("window_split" not in entry for entry in self.summary.get("verdict", ()))

    def rows(self) -> Iterator["Row"]:
        for claim in claims(self.summary):
            name = claim.classifier
            if claim.window_split is None and self.has_older_gaps:
                claim = claim._replace(window_split=score_of(self.summary, name, "random_window"))
            ladder = self._entry("ladder", classifier=name)
            null = self._entry("nulls", classifier=name, protocol="random_window")
            yield Row(self, claim, _cause(claim, ladder), null["mean"] if null else None)

    def _entry(self, analysis: str, **wanted: str) -> Json | None:
        entries = self.summary.get(analysis, ())
        return next((entry for entry in entries if wanted.items() <= entry.items()), None)


class Row(NamedTuple):
    """One model of one run. `on_nothing` is the window split's mean score on shuffled labels."""

    run: Run
    claim: Claim
    cause: str
    on_nothing: float | None


def open_runs(folders: Sequence[Path]) -> list[Run]:
    """In the order given. A folder that is named twice is one run."""
    distinct = {folder.resolve(): folder for folder in folders}.values()
    runs = [Run("", folder, _summary_in(folder)) for folder in distinct]
    names = Counter(run.summary["settings"]["name"] for run in runs)
    for run in runs:
        name = run.summary["settings"]["name"]
        run.name = name if names[name] == 1 else str(run.folder)
    return runs


def differences(runs: Sequence[Run]) -> list[Json]:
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


def _used_settings(summary: Json) -> Json:
    unused = ["name", "classifiers" if summary["settings"].get("regressors") else "regressors"]
    unused += [] if "nulls" in summary else ["permutations"]
    unused += [] if summary["data"]["channels"] else list(SignalSettings.model_fields)
    settings = {key: value for key, value in summary["settings"].items() if key not in unused}
    for section in ("dataset", "protocols"):
        settings |= {f"{section}.{key}": value for key, value in settings.pop(section).items()}
    settings["models"] = settings["models"] or None
    return {key: _without_blanks(value) for key, value in settings.items()}


def _without_blanks(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: _without_blanks(own) for key, own in value.items() if own not in (None, [], {})}


def _cause(claim: Claim, ladder: Json | None) -> str:
    if claim.inflated is False:
        return "no gap is shown"
    if not ladder:
        return "not looked for"
    if not (ladder["time"] or ladder["session"]):
        return "the design cannot tell"
    return causes(ladder).get(ladder["largest_part"], "no single cause is shown")


def _summary_in(folder: Path) -> Json:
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
        if isinstance(summary, dict) and (made_as := summary.get("format")) in range(
            FORMAT + 1, 99
        ):
            raise InputError(f"{path}: a later eegleak wrote this (format {made_as}). Upgrade.")
        Summary.model_validate(summary)
    except (json.JSONDecodeError, UnicodeError, ValidationError):
        raise InputError(
            f"{path}: this is damaged, or is not eegleak's. Run that config again to make it anew."
        ) from None
    return summary
