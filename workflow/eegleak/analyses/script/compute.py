"""The job that sets the script's scores on placebos against chance, and against its real score."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from eegleak.analyses.script import Results, ScriptOnPlacebos
from eegleak.cohort.loading import Cohort
from eegleak.config.script import Metric
from eegleak.core.errors import InputError, NotApplicable
from eegleak.core.results import Sections
from eegleak.core.wording import number, p_value, with_interval
from eegleak.files.writing import read_json
from eegleak.placebos.excess import ROUNDING, chances_of, excess, permutation_p
from eegleak.placebos.results import METRIC_NAMES, CommandRun, ScriptScore


def run(cohort: Cohort, runs: list[Path], emptied: Path, metric: Metric, is_alone: bool) -> Results:
    """`runs` starts with the real labels. `is_alone` says that no classifier has a result."""
    if is_alone:
        cohort.design.check_people_can_be_held_out("script")
    cohort.design.need_several_people()
    for file in [emptied, *runs]:
        for skipped in Sections(**read_json(file)).skipped:
            if is_alone:
                raise InputError(f"script: no placebo can be made, since {skipped.reason}.")
            raise NotApplicable(f"no placebo can be made, since {skipped.reason}")
    real, *placebos = results = [CommandRun(**read_json(file)) for file in runs]
    in_percent = any(result.score > 1 for result in results)
    score, *others = (result.score / (100 if in_percent else 1) for result in results)
    values = np.array(others)
    windows = Counter(zip(cohort.windows["subject"], cohort.windows["recording"], strict=True))
    if same := _as_computed(results, [score, *others]):
        metric, chances = same[0].metric, chances_of(same[1:])
    else:
        classes = cohort.design.classes
        chances = np.array([chance_on(run, metric, classes, windows) for run in placebos])
    # Only a pipeline that always says one class, or is always right, scores the same on any labels.
    is_trivial = abs(score) < ROUNDING if metric == "r2" else score <= chances.mean() + ROUNDING
    if (values == score).all() and not is_trivial and score < 1:
        raise InputError(
            f"script.command: the script printed {real.score:g} on the real labels and on every "
            "placebo, so it ignores the labels of its copy. It may take them from a cache, a fixed "
            "path or another column than the config does. Have it read them from {data}. If it "
            "does, its score is too coarse: print more digits, or raise script.placebos."
        )
    found = excess(values, chances, metric)
    entry = ScriptOnPlacebos(
        score=score,
        placebo=found.estimate,
        chance=found.chance,
        leaks=found.is_shown,
        p=permutation_p(score, values),
        metric=metric,
        values=others,
        detectable=found.detectable,
        permuted=real.permuted,
        in_percent=in_percent,
        chance_from_tests=bool(same),
        text="",
    )
    entry.text = _text(entry)
    return Results(script=entry)


def _as_computed(runs: list[CommandRun], scores: list[float]) -> list[ScriptScore] | None:
    """In each run, the result that Python was seen to compute and that is the run's score."""
    by_key = [{result.key: result for result in run.results} for run in runs]
    for key in reversed(by_key[0]):
        same = [results[key] for results in by_key if key in results]
        values = [result.value for result in same]
        if len(same) == len(runs) and np.allclose(values, scores, rtol=0, atol=1.01 * ROUNDING):
            return same
    return None


def chance_on(run: CommandRun, metric: Metric, classes: list[str], windows: Counter) -> float:
    """For accuracy it is the largest class's share, counted in whichever way makes it largest.

    A script that was seen to use fewer classes, or to test more uneven ones, has a higher chance.
    """
    even = 1 / min(len(classes), len(run.classes or classes))
    if metric != "accuracy":
        return {"roc_auc": 0.5, "r2": 0.0}.get(metric, even)
    seen = [result.chance for result in run.results if result.metric == metric]
    by_window: dict[str, float] = defaultdict(float)
    for subject, recording, label in run.signals:
        by_window[label] += windows[subject, recording]
    sizes = [[size.get(name, 0) for name in classes] for size in [*run.class_sizes, by_window]]
    return max([even, *seen[-1:], *(max(size) / sum(size) for size in sizes if sum(size))])


def _text(entry: ScriptOnPlacebos) -> str:
    count = len(entry.values)
    scores = (
        f"Your script scores {METRIC_NAMES[entry.metric]} of {number(entry.score)}. On {count} "
        "placebos, whose labels mean nothing, it scores "
        f"{with_interval(entry.placebo)}, where chance is {number(entry.chance)}."
    )
    if entry.leaks:
        leak = "It leaks: its score does not say how it would do on new people."
    else:
        leak = (
            f"No leak was shown. One that lifts the placebos {number(entry.detectable)} above "
            "chance would have been, four times in five. A smaller one may be there."
        )
    p = f"(p = {p_value(entry.p)})"
    if entry.p <= 0.05:
        signal = f"The real labels score higher than the placebos {p}, so they carry information."
    elif count < 19:
        signal = f"It takes 19 placebos to show that the real labels score higher {p}."
    else:
        signal = f"The real labels are not shown to score higher than the placebos {p}."
    return f"{scores} {leak} {signal}"
