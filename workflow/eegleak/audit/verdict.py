"""The job that sums up an audit in summary.json. Its `text` is what the command prints."""

import platform
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eegleak.analyses.script.compute import METRICS
from eegleak.audit.results import AuditedScript, HeldOut
from eegleak.core.files import Json, read_json, write_json
from eegleak.core.results import Estimate
from eegleak.core.wording import counted, with_interval
from eegleak.placebos.excess import Excess, chances_of, excess, permutation_p
from eegleak.report.summary import FORMAT

CLEAR, LEAK, UNSURE = 0, 1, 2
# The chance of a false alarm that all of a script's other scores share.
ALARM_FOR_OTHERS = 0.005
FEWEST_PLACEBOS, MOST_AGREEMENT = 2, 0.1


@dataclass
class OnPlacebos:
    result: Json
    values: np.ndarray
    found: Excess


def run(
    settings: Json,
    version: str,
    watched: Path,
    placebos: list[Path],
    summary: Path,
    held_out: Path | None = None,
) -> None:
    held = HeldOut(**read_json(held_out)) if held_out else HeldOut()
    entry = audited(settings["script"], read_json(watched), list(map(read_json, placebos)), held)
    versions = {"eegleak": version, "python": platform.python_version()}
    write_json(
        summary, {"format": FORMAT, "script": entry, "settings": settings, "versions": versions}
    )


def audited(name: str, told: Json, runs: list[Json], held: HeldOut) -> AuditedScript:
    judged, why = _on_placebos(told, runs)
    result = judged.result if judged else told["reported"]
    found = judged.found if judged else None
    leaks = [finding for finding in told["findings"] if finding["leak"]]
    missing = [f"No placebo could be used, since {why}."] * (not judged)
    if told["status"] == UNSURE:
        missing.insert(
            0, "The run on the real labels left something unchecked: see watch's account."
        )
    status = LEAK if leaks or (found and found.is_shown) else UNSURE if missing else CLEAR
    placebo = found and Estimate(value=found.mean, ci=[found.low, found.high])

    kind = "notebook" if name.lower().endswith(".ipynb") else "script"
    lines = [_score_line(kind, result), *(f"{where(f)}: {f['message']}." for f in leaks)]
    if told["status"] == CLEAR:
        lines.append(
            f"No leak was seen at any line, with {told['people']['count']} people checked."
        )
    if held.estimate:
        score = with_interval(held.estimate.model_dump(), show=_short)
        lines.append(
            f"With only that split changed, so that people are held out, it scores {score}."
        )
    elif held.why:
        lines.append(f"What it scores with people held out is not known, since {held.why}.")
    if found:
        lines.append(
            f"On labels that mean nothing it scores {_short(found.mean)}, where chance is "
            f"{_short(found.chance)}."
        )
        if found.is_shown and not leaks:
            lines.append(
                "That is a leak, though no line could be named. Look for a step that uses all "
                "rows' labels before the split, such as a t-test that picks features."
            )
    lines += missing if status == UNSURE else missing[-1:] * (not judged)
    return AuditedScript(
        score=result and result["value"],
        metric=result and result["metric"],
        chance=found.chance if found else result and result["chance"],
        placebo=placebo,
        leaks=found and found.is_shown,
        p=judged and permutation_p(judged.result["value"], judged.values),
        values=judged.values.tolist() if judged else [],
        detectable=found and found.detectable,
        permuted=judged and runs[0]["permuted"],
        in_percent=False,
        findings=told["findings"],
        people=told["people"] and {key: told["people"][key] for key in ("count", "source")},
        held_out=held.estimate,
        mending=held.mending,
        missing=missing,
        notes=[*filter(None, [held.note, why if judged else None])],
        status=status,
        text="\n".join(lines),
        watch=told["text"],
    )


def _on_placebos(told: Json, runs: list[Json]) -> tuple[OnPlacebos | None, str]:
    """The script's last score, unless only another shows a leak. The text is a reason or a note."""
    if "why" in runs[0]:
        return None, runs[0]["why"]
    made = [run for run in runs if run]
    kept = np.array([run["agreement"] for run in made if run["agreement"] is not None])
    if len(kept) > 1 and kept.mean() > max(MOST_AGREEMENT, 3 * kept.std(ddof=1) / len(kept) ** 0.5):
        return None, f"its labels stayed partly real in those that permute {runs[0]['permuted']}"
    last = told["reported"]
    others = [result for result in told["results"] if result["key"] != last["key"]]
    judged = _judged(last, made)
    if not judged:
        failure = next(filter(None, (run["failure"] for run in made)), "it gave no score")
        few = len(made) < FEWEST_PLACEBOS
        return None, "too few can be made" if few else f"it failed on too many ({failure})"
    for other in others * (not judged.found.is_shown):
        strictly = _judged(other, made, ALARM_FOR_OTHERS / len(others))
        if strictly and strictly.found.is_shown:
            judged = _judged(other, made) or judged
            break
    lost = len(runs) - len(judged.values)
    return judged, f"{counted(lost, 'placebo')} could not be made, or gave no score." * bool(lost)


def _judged(result: Json, runs: list[Json], alarm: float = 0.025) -> OnPlacebos | None:
    same = [own for run in runs for own in run["results"] if own["key"] == result["key"]]
    if len(same) < max(FEWEST_PLACEBOS, len(runs) * 2 / 3):
        return None
    values = np.array([own["value"] for own in same])
    least = -np.inf if result["metric"] == "r2" else 0.0
    return OnPlacebos(result, values, excess(values, chances_of(same), least, alarm))


def _score_line(kind: str, result: Json | None) -> str:
    if not result:
        return f"Your {kind} was not seen to score a model on test rows."
    verb = "reports" if result["by"] == "script" else "reaches"
    return f"Your {kind} {verb} {METRICS[result['metric']]} of {_short(result['value'])}."


def where(finding: Json) -> str:
    if finding.get("cell"):
        return f"cell {finding['cell']}, line {finding['line']}"
    return f"{Path(finding['file']).name}:{finding['line']}"


def _short(value: float | None) -> str:
    return f"{round(value or 0, 2) + 0.0:.2f}".replace("-", "−")
