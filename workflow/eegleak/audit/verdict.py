"""The job that sums up an audit in summary.json. Its `text` is what the command prints."""

import platform
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eegleak.analyses.script.compute import METRICS
from eegleak.audit.held_out import estimate
from eegleak.audit.results import AuditedScript, HeldOutRun
from eegleak.core.errors import listing
from eegleak.core.files import Json, read_json, write_json
from eegleak.core.results import Estimate
from eegleak.core.wording import counted, with_interval
from eegleak.placebos.excess import Excess, chances_of, excess, permutation_p
from eegleak.report.summary import FORMAT

CLEAR, LEAK, UNSURE = 0, 1, 2
# The chance of a false alarm that all of a script's other scores share.
ALARM_FOR_OTHERS = 0.005
FEWEST_PLACEBOS, MOST_AGREEMENT = 2, 0.1
NO_PEOPLE = "People could not be checked, so mending this may not be enough. See --subject."
NO_LINE = (
    "Look for a step that uses all rows' labels before the split, such as a t-test that picks "
    "features."
)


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
    held_out: list[Path],
    mended: list[Path],
    summary: Path,
) -> None:
    held = [HeldOutRun(**read_json(file)) for file in held_out]
    runs, on_mended = (list(map(read_json, files)) for files in (placebos, mended))
    entry = audited(settings["script"], read_json(watched), runs, held, on_mended)
    versions = {"eegleak": version, "python": platform.python_version()}
    write_json(
        summary, {"format": FORMAT, "script": entry, "settings": settings, "versions": versions}
    )


def audited(
    name: str, told: Json, runs: list[Json], held: list[HeldOutRun], mended: list[Json]
) -> AuditedScript:
    judged, why = _on_placebos(told, runs)
    result = judged.result if judged else told["reported"]
    found = judged.found if judged else None
    leaks = [it for it in told["findings"] if it["leak"] and told["status"] == LEAK]
    missing = [f"No placebo could be used, since {why}."] * (not judged)
    if told["status"] == UNSURE:
        missing.insert(0, told["text"].splitlines()[-1])
    elif not told["people"]:
        missing.insert(0, NO_PEOPLE)
    status = LEAK if leaks or (found and found.is_shown) else UNSURE if missing else CLEAR
    placebo = found and Estimate(value=found.mean, ci=[found.low, found.high])

    kind = "notebook" if name.lower().endswith(".ipynb") else "script"
    lines = [_score_line(kind, result), *_leak_lines(leaks, result)]
    if told["status"] == CLEAR:
        lines.append(
            f"No leak was seen at any line, with {told['people']['count']} people checked."
        )
    held_out = estimate(held, result) if result else None
    remaining = _remaining_leak(held[0], result, mended) if result and held_out else None
    lines += _held_out_lines(held_out, held[0]) + [remaining or ""] * bool(remaining)
    if found:
        lines.append(
            f"On labels that mean nothing it scores {_short(found.mean)}, where chance is "
            f"{_short(found.chance)}."
        )
        if found.is_shown and not leaks:
            lines.append(f"That is a leak, though no line could be named. {NO_LINE}")
    # Once placebos show a leak, watch's "Not cleared" would only confuse.
    lines += missing[1:] if (status, told["status"]) == (LEAK, UNSURE) else missing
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
        held_out=held_out,
        held_out_by=held_out and ("refit" if held[0].refit else "split"),
        held_out_leaks=held_out and bool(remaining),
        mending=_mending(held[0], leaks),
        missing=missing,
        notes=[why] if judged and why else [],
        status=status,
        text="\n".join(lines),
        watch=told["text"],
    )


def _on_placebos(told: Json, runs: list[Json]) -> tuple[OnPlacebos | None, str]:
    """The script's last score, unless only another shows a leak. The text is a reason or a note."""
    if "why" in runs[0]:
        return None, runs[0]["why"]
    made = [run for run in runs if "results" in run]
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


def _leak_lines(leaks: list[Json], result: Json | None) -> list[str]:
    """One line for each kind of leak: that of the model whose score is given, or else the last."""
    model, lines = f"{result['model']}: " if result else "", []
    for code in dict.fromkeys(finding["code"] for finding in leaks):
        alike = [finding for finding in leaks if finding["code"] == code]
        shown = max(reversed(alike), key=lambda finding: finding["message"].startswith(model))
        more = f" The report has {len(alike) - 1} more like it." * (len(alike) > 1)
        lines.append(f"{where(shown)}: {shown['message']}.{more}")
    return lines


def _held_out_lines(held_out: Estimate | None, first: HeldOutRun) -> list[str]:
    if not held_out:
        why = first.why or (first.tested and "too few people were tested for this score")
        return [f"What it scores with people held out is not known, since {why}."] * bool(why)
    score = with_interval(held_out.model_dump(), show=_short)
    if first.refit:
        return [
            "Its split could not be replaced, so its last model was fitted again on the rows that "
            f"it was given. With people held out, that scores {score}."
        ]
    return [f"With only that split changed, so that people are held out, it scores {score}."]


def _remaining_leak(first: HeldOutRun, result: Json, mended: list[Json]) -> str | None:
    start = "That may still be too high, since another leak remains:"
    # A refitted model is tested on other rows, but the steps before it stay as they were.
    leaks = [it for it in first.leaks if not first.refit or it["code"] == "fitted_on_test_rows"]
    if leaks:
        return f"{start} see {listing(list(dict.fromkeys(map(where, leaks))), 3)}."
    judged = _judged(result, [run for run in mended if "results" in run])
    if judged and judged.found.is_shown:
        return (
            f"{start} with people held out it scores {_short(judged.found.mean)} on labels that "
            f"mean nothing. {NO_LINE}"
        )
    return None


def _mending(first: HeldOutRun, leaks: list[Json]) -> str | None:
    """Lines for the first split that was replaced, and the remedies for other leaks."""
    parts = []
    if first.replaced:
        mend, *others = first.replaced
        parts.append(f"To hold people out, replace the split at {mend.where}:")
        parts += [f"    {line}" for line in mend.lines]
        parts += [f"Do the same at {listing([it.where for it in others], 5)}."] * bool(others)
    elif first.refit:
        parts += [
            "To hold people out, replace your split, with each row's person in `people`:",
            "    from sklearn.model_selection import GroupShuffleSplit",
            "    by_person = GroupShuffleSplit(test_size=0.2, random_state=0)",
            "    train_rows, test_rows = next(by_person.split(people, groups=people))",
        ]
    remedies = {it["remedy"]: where(it) for it in (first.leaks if parts else leaks)}
    return "\n".join([*parts, *(f"{at}: {remedy}" for remedy, at in remedies.items())]) or None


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
