"""The Results of this run, as paragraphs of plain text."""

from collections.abc import Iterable, Iterator

from eegleak.analyses.summary import Summary, find
from eegleak.analyses.verdict import Verdict
from eegleak.core.results import Estimate
from eegleak.core.wording import amount, in_words, number, p_value, to_beat, with_interval
from eegleak.drawing.scale import METRICS
from eegleak.report.quoted import Quoted, quoted
from eegleak.report.threats import TESTED, clauses_of, on_harder_test, once_adjusted

BY_PERSON = ("sensitivity", "specificity", "mae", "correlation")


def results(summary: Summary) -> list[str]:
    rows = quoted(summary)
    parts: list[Iterable[str]] = [_model(summary, row) for row in rows]
    parts += [_comparisons(summary), _script(summary)]
    if not rows:
        parts.append(_caveats(summary, None))
    if summary.data.simulated:
        parts.insert(0, ["These results are from simulated data."])
    return [text for part in parts if (text := " ".join(part))]


def _model(summary: Summary, row: Quoted) -> Iterator[str]:
    scale, claim, name = summary.scale, summary.claim, row.classifier
    verdict = find(summary.verdict, classifier=name)
    if row.new is None:
        yield f"With the window split, {name} scored {number(row.window_split)}."
        yield f"It was not tested on {claim.title}."
        yield from _caveats(summary, name)
        return
    p = f" (one-sided {_p(verdict.p)})" if verdict and verdict.p is not None else ""
    yield (
        f"{claim.opening}, {name} reached {scale.article} {scale.name} of "
        f"{with_interval(row.new)}{TESTED[row.above_chance]}{p}."
    )
    if row.new.ci and row.above_chance is None:
        yield "That could not be tested against chance, since the label went with the site."
    if verdict and verdict.score_to_beat is not None:
        yield to_beat(verdict.score_to_beat)
    for harder, score in row.harder.items():
        yield on_harder_test(harder, score, scale)
    if verdict:
        yield from once_adjusted(summary, verdict)
    yield from _caveats(summary, name)
    if row.gap:
        split = "" if row.window_split is None else f"{number(row.window_split)}, "
        doubt = ", which was not shown to be above 0" if row.inflated is False else ""
        yield f"The window split gave {split}a gap of {with_interval(row.gap)}{doubt}."
    if verdict:
        yield from _other_metrics(summary, verdict)
    elif null := find(summary.nulls, classifier=name, protocol=claim.protocol):
        floor = ", the smallest that it could give" if null.p <= null.smallest_p else ""
        yield f"The permutation test on {claim.title} gave p = {p_value(null.p)}{floor}."
    if null := find(summary.nulls, classifier=name, protocol="random_window"):
        yield f"With permuted labels, the window split scored {number(null.mean)} on average."


def _other_metrics(summary: Summary, entry: Verdict) -> Iterator[str]:
    scale = summary.scale
    if others := _listed(entry.metrics, [key for key in METRICS if key != scale.key]):
        yield f"On {summary.claim.title}, {others}."
    if baseline := entry.baseline_mae:
        yield f"Guessing the mean gave an error of {with_interval(baseline, show=amount)}."
    if entry.from_means:
        yield (
            f"Each person's mean prediction alone gave {with_interval(entry.from_means)}, and "
            f"changes within people were predicted with {with_interval(entry.within_people)}, "
            f"both as {scale.name}."
        )
    decisions = _listed(entry.by_person, (scale.key, *BY_PERSON))
    if decisions and entry.by_person != entry.metrics:
        yield f"With {scale.by_person}, {decisions}."


def _listed(metrics: dict[str, Estimate | None] | None, keys: Iterable[str]) -> str:
    """Only the first metric has a verb, and names its interval."""
    parts: list[str] = []
    for key in keys:
        if metrics and (estimate := metrics.get(key)):
            name, text = METRICS[key].name, with_interval(estimate, show=METRICS[key].show)
            parts.append(f"{name} {text.replace('95% CI ', '')}" if parts else f"{name} was {text}")
    return in_words(parts) if parts else ""


def _comparisons(summary: Summary) -> Iterator[str]:
    """Of the models with each other, and with the covariates alone."""
    pairs = summary.comparisons
    for pair in pairs:
        if pair.better or len(pairs) == 1:
            outcome = f"{pair.better} was" if pair.better else "neither was shown to be"
            yield (
                f"The score of {pair.a} minus that of {pair.b} was "
                f"{with_interval(pair.difference)}, so {outcome} better."
            )
    undecided = sum(not pair.better for pair in pairs)
    if undecided and len(pairs) > 1:
        yield f"No {'other ' if undecided < len(pairs) else ''}pair of models was shown to differ."
    if alone := summary.covariates:
        yield (
            f"A model of {in_words(alone.columns)} alone scored "
            f"{with_interval(alone.new_subjects)}{TESTED[alone.above_chance]}."
        )


def _caveats(summary: Summary, classifier: str | None) -> Iterator[str]:
    if found := dict.fromkeys(clauses_of(summary, classifier).values()):
        yield f"This should be read with care: {'; '.join(found)}."


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p_value(p)}"


def _script(summary: Summary) -> Iterator[str]:
    if script := summary.script:
        outcome = "it leaked" if script.leaks else "no leak was shown"
        yield (
            f"Our own script scored {number(script.score)} on the real labels "
            f"(p = {p_value(script.p)} against the permuted copies). On the permuted copies it "
            f"scored {with_interval(script.placebo)}, where chance was "
            f"{number(script.chance)}, so {outcome}."
        )
