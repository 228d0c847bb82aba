"""The job that sums up an audit in summary.json. Its `text` is what the command prints."""

import platform
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from eegleak.analyses.summary import FORMAT
from eegleak.audit.held_out import estimate
from eegleak.audit.results import (
    CLEAR,
    LEAK,
    UNSURE,
    AuditedScript,
    AuditSummary,
    HeldOutRun,
    PeopleCount,
    PlaceboRun,
    WatchedRun,
    WatchFinding,
)
from eegleak.core.errors import listing
from eegleak.core.results import Estimate
from eegleak.core.wording import counted, with_interval
from eegleak.files.writing import read_json, write_json
from eegleak.placebos.excess import Excess, chances_of, excess, permutation_p
from eegleak.placebos.results import METRIC_NAMES, ScriptScore

# The chance of a false alarm that all of a script's other scores share.
ALARM_FOR_OTHERS = 0.005
FEWEST_PLACEBOS, MOST_AGREEMENT = 2, 0.1
NO_PEOPLE = "People could not be checked, so mending this may not be enough. See --subject."
NO_LINE = (
    "Look for a step that uses all rows' labels before the split, such as a t-test that picks "
    "features."
)


def run(
    settings: dict[str, str],
    version: str,
    watched: Path,
    placebos: list[Path],
    held_out: list[Path],
    mended: list[Path],
    summary: Path,
) -> None:
    """`mended` are the placebos on which people were held out."""
    entry = audited(
        settings["script"],
        WatchedRun(**read_json(watched)),
        [PlaceboRun(**read_json(file)) for file in placebos],
        [HeldOutRun(**read_json(file)) for file in held_out],
        [PlaceboRun(**read_json(file)) for file in mended],
    )
    versions = {"eegleak": version, "python": platform.python_version()}
    whole = AuditSummary(format=FORMAT, script=entry, settings=settings, versions=versions)
    write_json(summary, whole)


def audited(
    name: str,
    real: WatchedRun,
    placebos: list[PlaceboRun],
    held: list[HeldOutRun],
    held_placebos: list[PlaceboRun],
) -> AuditedScript:
    result, found, why = _on_placebos(real, placebos)
    leaks = [finding for finding in real.findings if finding.leak and real.status == LEAK]
    missing = [] if found else [f"No placebo could be used, since {why}."]
    if real.status == UNSURE:
        missing.insert(0, real.text.splitlines()[-1])
    elif not real.people:
        missing.insert(0, NO_PEOPLE)
    status = LEAK if leaks or (found and found.is_shown) else UNSURE if missing else CLEAR
    held_out = estimate(held, result) if result else None
    remaining = _remaining_leak(held[0], result, held_placebos) if result and held_out else None

    lines = [_score_line(name, result), *_leak_lines(leaks, result)]
    if real.status == CLEAR and real.people:
        lines.append(f"No leak was seen at any line, with {real.people.count} people checked.")
    lines += filter(None, [_held_out_line(held_out, held[0]), remaining])
    if found:
        lines.append(
            f"On labels that mean nothing it scores {_short(found.mean)}, where chance is "
            f"{_short(found.chance)}."
        )
        if found.is_shown and not leaks:
            lines.append(f"That is a leak, though no line could be named. {NO_LINE}")
    # Once placebos show a leak, watch's "Not cleared" would only confuse.
    lines += missing[1:] if (status, real.status) == (LEAK, UNSURE) else missing
    return AuditedScript(
        score=result and result.value,
        metric=result and result.metric,
        chance=found.chance if found else result and result.chance,
        placebo=found and found.estimate,
        leaks=found and found.is_shown,
        p=permutation_p(result.value, found.scores) if found and result else None,
        values=found.scores.tolist() if found else [],
        detectable=found and found.detectable,
        permuted=found and placebos[0].permuted,
        in_percent=False,
        findings=real.findings,
        people=real.people and PeopleCount(count=real.people.count, source=real.people.source),
        held_out=held_out,
        held_out_by=held_out and ("refit" if held[0].refit else "split"),
        held_out_leaks=held_out and bool(remaining),
        mending=_remedies(held[0], leaks),
        missing=missing,
        notes=[why] if found and why else [],
        status=status,
        text="\n".join(lines),
        watch=real.text,
    )


def _on_placebos(
    real: WatchedRun, runs: list[PlaceboRun]
) -> tuple[ScriptScore | None, Excess | None, str | None]:
    """The script's last score, unless only another shows a leak. The text is a reason or a note."""
    result, made = real.reported, [run for run in runs if run.source is not None]
    if runs[0].why or not result:
        return result, None, runs[0].why
    kept = np.array([run.agreement for run in made if run.agreement is not None])
    if len(kept) > 1 and kept.mean() > max(MOST_AGREEMENT, 3 * kept.std(ddof=1) / len(kept) ** 0.5):
        why = (
            "more rows kept their real label than luck explains, so part of the labels may come "
            f"from elsewhere. The placebos permuted {runs[0].permuted}"
        )
        return result, None, why
    if len(made) < FEWEST_PLACEBOS:
        return result, None, "too few can be made"
    if not (found := _excess(result, made)):
        failure = next(filter(None, (run.failure for run in made)), "it gave no score")
        return result, None, f"it failed on too many ({failure})"
    others = [] if found.is_shown else [other for other in real.results if other.key != result.key]
    for other in others:
        strictly = _excess(other, made, ALARM_FOR_OTHERS / len(others))
        if strictly and strictly.is_shown:
            result, found = other, _excess(other, made) or strictly
            break
    lost = len(runs) - len(found.scores)
    note = f"{counted(lost, 'placebo')} could not be made, or gave no score."
    return result, found, note if lost else None


def _excess(result: ScriptScore, runs: list[PlaceboRun], alarm: float = 0.025) -> Excess | None:
    same = [own for run in runs for own in run.results if own.key == result.key]
    if len(same) < max(FEWEST_PLACEBOS, len(runs) * 2 / 3):
        return None
    return excess(np.array([own.value for own in same]), chances_of(same), result.metric, alarm)


def _score_line(name: str, result: ScriptScore | None) -> str:
    kind = "notebook" if name.lower().endswith(".ipynb") else "script"
    if not result:
        return f"Your {kind} was not seen to score a model on test rows."
    verb = "reports" if result.by == "script" else "reaches"
    said = f"Your {kind} {verb} {METRIC_NAMES[result.metric]} of {_short(result.value)}"
    if result.how == "mean" and result.line:
        place = f"cell {result.cell}, line {result.line}" if result.cell else f"line {result.line}"
        said += f", as the mean of {result.count:,} scores at {place}"
    return f"{said}."


def _leak_lines(leaks: list[WatchFinding], result: ScriptScore | None) -> Iterator[str]:
    """One line for each kind of leak: that of the model whose score is given, or else the last."""
    model = f"{result.model}: " if result else ""
    for code in dict.fromkeys(finding.code for finding in leaks):
        alike = [finding for finding in leaks if finding.code == code]
        shown = max(reversed(alike), key=lambda finding: finding.message.startswith(model))
        more = f" The report has {len(alike) - 1} more like it." if len(alike) > 1 else ""
        yield f"{shown.where}: {shown.message}.{more}"


def _held_out_line(held_out: Estimate | None, first: HeldOutRun) -> str | None:
    if not held_out:
        why = first.why or (first.tested and "too few people were tested for this score")
        return f"What it scores with people held out is not known, since {why}." if why else None
    score = with_interval(held_out, show=_short)
    if first.refit:
        return (
            "Its split could not be replaced, so its last model was fitted again on the rows that "
            f"it was given. With people held out, that scores {score}."
        )
    return f"With only that split changed, so that people are held out, it scores {score}."


def _remaining_leak(first: HeldOutRun, result: ScriptScore, runs: list[PlaceboRun]) -> str | None:
    start = "That may still be too high, since another leak remains:"
    # A refitted model is tested on other rows, but the steps before it stay as they were.
    leaks = [it for it in first.leaks if not first.refit or it.code == "fitted_on_test_rows"]
    if leaks:
        return f"{start} see {listing(list(dict.fromkeys(leak.where for leak in leaks)), 3)}."
    found = _excess(result, [run for run in runs if run.source is not None])
    if found and found.is_shown:
        return (
            f"{start} with people held out it scores {_short(found.mean)} on labels that mean "
            f"nothing. {NO_LINE}"
        )
    return None


def _remedies(first: HeldOutRun, leaks: list[WatchFinding]) -> str | None:
    """Lines for the first split that was replaced, and the remedies for other leaks."""
    parts = []
    if first.replaced:
        split, *others = first.replaced
        parts.append(f"To hold people out, replace the split at {split.where}:")
        parts += [f"    {line}" for line in split.lines]
        if others:
            parts.append(f"Do the same at {listing([other.where for other in others], 5)}.")
    elif first.refit:
        parts += [
            "To hold people out, replace your split, with each row's person in `people`:",
            "    from sklearn.model_selection import GroupShuffleSplit",
            "    by_person = GroupShuffleSplit(test_size=0.2, random_state=0)",
            "    train_rows, test_rows = next(by_person.split(people, groups=people))",
        ]
    remedies = {leak.remedy: leak.where for leak in (first.leaks if parts else leaks)}
    return "\n".join([*parts, *(f"{at}: {remedy}" for remedy, at in remedies.items())]) or None


def _short(value: float | None) -> str:
    return f"{round(value or 0, 2) + 0.0:.2f}".replace("-", "−")
