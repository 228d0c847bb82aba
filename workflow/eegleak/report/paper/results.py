"""The Results of this run, as paragraphs of plain text."""

from collections.abc import Iterable, Iterator

from eegleak.core.files import Json
from eegleak.core.wording import amount, in_words, number, p_value, to_beat, with_interval
from eegleak.drawing.scale import METRICS, scale_of
from eegleak.report.claims import Claim, claims
from eegleak.report.threats import TESTED, clauses_of, on_new_sites, once_adjusted

BY_PERSON = ("sensitivity", "specificity", "mae", "correlation")


def results(summary: Json) -> list[str]:
    parts: list[Iterable[str]] = [_model(summary, claim) for claim in claims(summary)]
    parts += [(*_comparisons(summary), *_covariates(summary)), _script(summary)]
    if not claims(summary):
        parts.append(_caveats(summary, None))
    paragraphs = [text for part in parts if (text := " ".join(part))]
    if summary["data"]["simulated"]:
        paragraphs.insert(0, "These results are from simulated data.")
    return paragraphs


def _entry(summary: Json, section: str, name: str, **more: str) -> Json:
    wanted = {"classifier": name, **more}.items()
    return next((entry for entry in summary.get(section, ()) if wanted <= entry.items()), {})


def _model(summary: Json, claim: Claim) -> Iterator[str]:
    scale, name = scale_of(summary), claim.classifier
    verdict = _entry(summary, "verdict", name)
    if claim.new is None:
        yield f"With the window split, {name} scored {number(claim.window_split)}."
        yield "It was not tested on new people."
        yield from _caveats(summary, name)
        return
    p = "" if claim.p is None else f" (one-sided {_p(claim.p)})"
    yield (
        f"On people it had not seen, {name} reached {scale.article} {scale.name} of "
        f"{with_interval(claim.new)}{TESTED[claim.above_chance]}{p}."
    )
    if claim.new["ci"] and claim.above_chance is None:
        yield "That could not be tested against chance, since the label went with the site."
    yield from filter(None, [to_beat(verdict.get("score_to_beat"))])
    if claim.new_sites and not verdict:
        yield f"On new sites, it scored {with_interval(claim.new_sites)}."
    yield from on_new_sites(verdict)
    if stimuli := claim.new_stimuli:
        tested = TESTED[stimuli.get("above_chance")]
        yield f"With new stimuli as well, it scored {with_interval(stimuli)}{tested}."
    yield from once_adjusted(summary, name)
    yield from _caveats(summary, name)
    if claim.gap:
        shown = {True: "", False: ", which was not shown to be above 0", None: ""}[claim.inflated]
        yield (
            f"The window split gave {number(claim.window_split)}, a gap of "
            if claim.window_split is not None
            else "The window split gave a gap of "
        ) + f"{with_interval(claim.gap)}{shown}."
    if others := _metrics(verdict.get("metrics"), but=scale.key):
        yield f"On new people, {others}."
    if baseline := verdict.get("baseline_mae"):
        yield f"Guessing the mean gave an error of {with_interval(baseline, show=amount)}."
    if verdict.get("from_means"):
        yield (
            f"Each person's mean prediction alone gave {with_interval(verdict['from_means'])}, and "
            f"changes within people were predicted with {with_interval(verdict['within_people'])}, "
            f"both as {scale.name}."
        )
    decisions = _metrics(verdict.get("by_person"), only=(scale.key, *BY_PERSON))
    if decisions and verdict["by_person"] != verdict["metrics"]:
        yield f"With {scale.by_person}, {decisions}."
    null = _entry(summary, "nulls", name, protocol="subject_held_out")
    if null and not verdict:
        floor = ", the smallest that it could give" * (null["p"] <= null["smallest_p"])
        yield f"The permutation test on new people gave p = {p_value(null['p'])}{floor}."
    if null := _entry(summary, "nulls", name, protocol="random_window"):
        yield f"With permuted labels, the window split scored {number(null['mean'])} on average."


def _metrics(metrics: Json | None, but: str = "", only: Iterable[str] = METRICS) -> str:
    named = [
        (METRICS[key], found) for key in only if key != but and (found := (metrics or {}).get(key))
    ]
    parts: list[str] = []
    for metric, estimate in named:
        text = with_interval(estimate, show=metric.show)
        parts.append(f"{metric.name} {text.replace('95% CI ', '') if parts else f'was {text}'}")
    return in_words(parts) if parts else ""


def _comparisons(summary: Json) -> Iterator[str]:
    pairs = summary.get("comparisons", ())
    for pair in pairs:
        if pair["better"] or len(pairs) == 1:
            outcome = (
                f"{pair['better']} was better"
                if pair["better"]
                else "neither was shown to be better"
            )
            yield (
                f"The score of {pair['a']} minus that of {pair['b']} was "
                f"{with_interval(pair['difference'])}, so {outcome}."
            )
    undecided = sum(not pair["better"] for pair in pairs)
    if undecided and len(pairs) > 1:
        yield f"No {'other ' * (undecided < len(pairs))}pair of models was shown to differ."


def _covariates(summary: Json) -> Iterator[str]:
    if alone := summary.get("covariates"):
        yield (
            f"A model of {in_words(alone['columns'])} alone scored "
            f"{with_interval(alone['new_subjects'])}{TESTED[alone['above_chance']]}."
        )


def _caveats(summary: Json, classifier: str | None) -> Iterator[str]:
    if found := dict.fromkeys(clauses_of(summary, classifier).values()):
        yield f"This should be read with care: {'; '.join(found)}."


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p_value(p)}"


def _script(summary: Json) -> Iterator[str]:
    if script := summary.get("script"):
        outcome = "it leaked" if script["leaks"] else "no leak was shown"
        yield (
            f"Our own script scored {number(script['score'])} on the real labels "
            f"(p = {p_value(script['p'])} against the permuted copies). On the permuted copies it "
            f"scored {with_interval(script['placebo'])}, where chance was "
            f"{number(script['chance'])}, so {outcome}."
        )
