"""The jobs that run the script with people held out, and the estimate that their runs give."""

import math
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import r2_score, roc_auc_score

from eegleak.audit.results import HeldOutRun, HeldOutScore, PlaceboRun
from eegleak.audit.runs import HOLDING_OUT, Reruns
from eegleak.core.results import Estimate
from eegleak.files.writing import read_json
from eegleak.harness.launch import Script, temporary_folder
from eegleak.harness.request import ByHook
from eegleak.placebos.results import ScriptScore
from eegleak.statistics import intervals
from eegleak.tracing.watching import HOOK as WATCH

FEWEST_RUNS_IN_A_ROUND = 4
# A leak that remains is looked for on placebos if the score stays so far above chance.
WORTH_PLACEBOS = 0.05


def first(script: Script, subject: str | None, watched: Path, people: Path) -> HeldOutRun:
    """Replace its splits. If that does not hold people out, fit its last model again."""
    reruns = Reruns(script, subject, watched, people)
    codes = {finding.code for finding in reruns.real.findings if finding.leak}
    if "neighbours_in_training" in codes:
        return HeldOutRun(why="the people are not known")
    if "subject_in_training" not in codes or not reruns.real.reported:
        return HeldOutRun()
    run = _run(reruns, reruns.new_split(0))
    if reruns.real.reported.key in run.tested:
        return run if run.replaced else HeldOutRun()  # its split is not what leaks
    refit = _run(reruns, {HOLDING_OUT: {"refit": True}})
    if not refit.tested and run.replaced and run.failure:
        refit.why = f"it fails when its split is replaced ({run.failure})"
    refit.why = None if refit.tested else refit.why or "its last model was not seen again"
    refit.replaced = run.replaced
    return refit


def further(
    script: Script, subject: str | None, watched: Path, people: Path, first: Path, turn: int
) -> HeldOutRun:
    """Until everyone was tested, or tested twice where that takes few runs."""
    reruns, run = Reruns(script, subject, watched, people), HeldOutRun(**read_json(first))
    everyone, reported = reruns.real.people, reruns.real.reported
    if run.refit or not (run.tested and everyone and reported):
        return HeldOutRun()
    needed = math.ceil(everyone.count / max(len(run.tested[reported.key].people), 1))
    if turn >= needed * (2 if needed < FEWEST_RUNS_IN_A_ROUND else 1):
        return HeldOutRun()
    return _run(reruns, reruns.new_split(turn))


def on_placebo(
    script: Script,
    subject: str | None,
    watched: Path,
    people: Path,
    labels: Path,
    first: Path,
    held_out: list[Path],
    draw: int,
) -> PlaceboRun:
    """With both people held out and labels that mean nothing, a leak that remains shows."""
    reruns, source = Reruns(script, subject, watched, people), PlaceboRun(**read_json(first)).source
    runs, reported = [HeldOutRun(**read_json(file)) for file in held_out], reruns.real.reported
    if source is None or not reported or runs[0].refit or not runs[0].tested or runs[0].leaks:
        return PlaceboRun()
    score = estimate(runs, reported)
    if not score or score.value < reported.chance + WORTH_PLACEBOS:
        return PlaceboRun()
    return reruns.placebo(labels, source, draw, held_out=True)


def _run(reruns: Reruns, hook: ByHook) -> HeldOutRun:
    with temporary_folder() as folder:
        outcome = reruns.run(folder, hook)
    findings = outcome.results.get(WATCH, {}).get("findings", ())
    leaks = [it for it in findings if it["leak"] and it["code"] != "subject_in_training"]
    return HeldOutRun(**outcome.results.get(HOLDING_OUT, {}), leaks=leaks, failure=outcome.failure)


def estimate(runs: list[HeldOutRun], result: ScriptScore) -> Estimate | None:
    """The script's metric over all rows that were tested, with an interval over people.

    Its variance is the jackknife's, leaving out one person at a time. Where predictions were not
    seen, it is the mean of the script's own scores, and each person counts as a single trial.
    """
    tests = [run.tested[result.key] for run in runs if result.key in run.tested]
    count = len({person for test in tests for person in test.people})
    if count < 2:
        return None
    lowest = -np.inf if result.metric == "r2" else 0.0
    if all(test.predictions for test in tests):
        value, variance = _jackknife(tests, result.metric)
    else:
        value = float(np.mean([test.value for test in tests if test.value is not None]))
        variance = np.nan if lowest else 0.0
    if not np.isfinite(value):
        return None
    found = intervals.Statistic(value, variance, variance, count - 1, count, lowest=lowest)
    return Estimate(value=value, ci=found.score_interval() if np.isfinite(variance) else None)


def _jackknife(tests: list[HeldOutScore], metric: str) -> tuple[float, float]:
    times = Counter(person for test in tests for person in test.people)
    rows = [row for test in tests for row in test.predictions]
    people, true, predicted, weights = map(np.array, zip(*rows, strict=True))
    weights = weights / [times[person] for person in people]
    is_right, classes = true == predicted, np.unique(true, return_inverse=True)[1]

    def score(weights: np.ndarray) -> float:
        sizes = np.bincount(classes, weights)
        if metric == "accuracy":
            return float(np.average(is_right, weights=weights))
        if metric == "balanced_accuracy":
            right = np.bincount(classes, weights * is_right)
            return float((right[sizes > 0] / sizes[sizes > 0]).mean())
        if (sizes > 0).sum() < 2 or (metric == "roc_auc" and len(sizes) > 2):
            return np.nan
        function = roc_auc_score if metric == "roc_auc" else r2_score
        return float(function(true, predicted, sample_weight=weights))

    without = np.array([score(weights * (people != person)) for person in times])
    return score(weights), float((len(without) - 1) * without.var())
