"""The Results of this run, as paragraphs of plain text."""

from collections.abc import Iterable, Iterator

from eegleak.analyses.summary import Summary, find
from eegleak.analyses.verdict import Verdict
from eegleak.claims import CLAIMS, NEW_PEOPLE
from eegleak.core.results import Estimate
from eegleak.core.wording import amount, in_words, number, p_value, with_interval
from eegleak.drawing.scale import METRICS
from eegleak.report.paper import reviewers
from eegleak.report.quoted import Quoted, coarser_units, quote, quoted
from eegleak.report.sentences import TESTED, in_full, on_the_gap, once_adjusted
from eegleak.report.threats import clauses_of, on_another_claim

BY_PERSON = ("sensitivity", "specificity", "mae", "correlation")


def results(summary: Summary) -> list[str]:
    parts: list[Iterable[str]] = []
    for row in quoted(summary):
        parts.append(_leading(summary, row))
        if row.claim is not NEW_PEOPLE:
            parts.append(_new_people_too(summary, row))
        parts.append(reviewers.of_a_model(summary, row.classifier))
    parts += [
        reviewers.on_artefacts(summary),
        _comparisons(summary),
        _shift(summary),
        _script(summary),
    ]
    if not summary.models:
        parts.append(_caveats(summary, None))
    if summary.data.simulated:
        parts.insert(0, ["These results are from simulated data."])
    return [text for part in parts if (text := " ".join(part))]


def _leading(summary: Summary, row: Quoted) -> Iterator[str]:
    name, verdict = row.classifier, find(summary.verdict, classifier=row.classifier)
    yield from in_full(row, summary.scale)
    if verdict and row.claim is NEW_PEOPLE:
        yield from once_adjusted(summary, verdict)
    yield from on_the_gap(row)
    for claim in CLAIMS.values():
        if claim not in (row.claim, NEW_PEOPLE):
            yield from on_another_claim(summary, name, claim)
    yield from _caveats(summary, name)
    yield from _other_metrics(summary, row)
    if row.score and row.claim is NEW_PEOPLE:
        yield from _on_nothing(summary, name)


def _new_people_too(summary: Summary, leading: Quoted) -> Iterator[str]:
    """Without a leading score, a window split could be taken for it, so none is given."""
    if not (row := quote(summary, leading.classifier, NEW_PEOPLE)).score:
        return
    yield from in_full(row, summary.scale)
    if verdict := find(summary.verdict, classifier=row.classifier):
        yield from once_adjusted(summary, verdict)
    if leading.score:
        yield from on_the_gap(row)
        yield from _on_nothing(summary, row.classifier)
    yield from _other_metrics(summary, row)


def _on_nothing(summary: Summary, name: str) -> Iterator[str]:
    null = find(summary.nulls, classifier=name, protocol=NEW_PEOPLE.protocol)
    if null and not find(summary.verdict, classifier=name):
        floor = ", the smallest that it could give" if null.p <= null.smallest_p else ""
        yield f"The permutation test on {NEW_PEOPLE.title} gave p = {p_value(null.p)}{floor}."
    if null := find(summary.nulls, classifier=name, protocol="random_window"):
        yield f"With permuted labels, the window split scored {number(null.mean)} on average."


def _other_metrics(summary: Summary, row: Quoted) -> Iterator[str]:
    if others := _listed(row.metrics, [key for key in METRICS if key != summary.scale.key]):
        yield f"On {row.claim.title}, {others}."
    if row.claim is NEW_PEOPLE and (entry := find(summary.verdict, classifier=row.classifier)):
        yield from _of_new_people(summary, entry)


def _of_new_people(summary: Summary, entry: Verdict) -> Iterator[str]:
    scale = summary.scale
    if baseline := entry.baseline_mae:
        yield f"Guessing the mean gave an error of {with_interval(baseline, show=amount)}."
    if entry.from_means:
        yield (
            f"Each person's mean prediction alone gave {with_interval(entry.from_means)}, and "
            f"changes within people were predicted with {with_interval(entry.within_people)}, "
            f"both as {scale.name}."
        )
    for unit, metrics in coarser_units(entry).items():
        if decisions := _listed(metrics, (scale.key, *BY_PERSON)):
            yield f"With {scale.by_person.replace('person', unit)}, {decisions}."
    if entry.reliability:
        yield entry.reliability.text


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
    if (pairs or summary.covariates) and summary.claim is not NEW_PEOPLE:
        yield f"The following comparisons are on {NEW_PEOPLE.title}."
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


def _shift(summary: Summary) -> Iterator[str]:
    score = next((entry.external for entry in summary.verdict if entry.external), None)
    if score and score.shift is not None and score.shift_by_chance is not None:
        yield (
            f"In the external cohort, the median feature lay {amount(score.shift)} standard "
            "deviations from its mean in the training cohort, where two samples of one population "
            f"would give {amount(score.shift_by_chance)}."
        )


def _caveats(summary: Summary, classifier: str | None) -> Iterator[str]:
    if found := dict.fromkeys(clauses_of(summary, classifier).values()):
        yield f"This should be read with care: {'; '.join(found)}."


def _script(summary: Summary) -> Iterator[str]:
    if script := summary.script:
        outcome = "it leaked" if script.leaks else "no leak was shown"
        yield (
            f"Our own script scored {number(script.score)} on the real labels "
            f"(p = {p_value(script.p)} against the permuted copies). On the permuted copies it "
            f"scored {with_interval(script.placebo)}, where chance was "
            f"{number(script.chance)}, so {outcome}."
        )
