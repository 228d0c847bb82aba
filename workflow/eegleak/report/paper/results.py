"""The Results of this run, as paragraphs of plain text."""

from collections.abc import Iterable, Iterator

from eegleak.core.files import Json
from eegleak.core.wording import amount, in_words, number, p_value, with_interval
from eegleak.drawing.scale import METRICS, scale_of
from eegleak.report.claims import Claim, claims
from eegleak.report.threats import threats

TESTED = {
    True: ", which was above chance",
    False: ", which was not shown to be above chance",
    None: "",
}
BY_PERSON = ("sensitivity", "specificity", "mae", "correlation")
CAVEATS = {
    "label_follows_order": "the label followed the order or date of recording",
    "label_follows_length": "the label followed the length of the recordings",
    "label_follows_site": "the label followed the site",
    "label_follows_sampling_rate": "the label followed the sampling rate",
    "label_follows_stimulus": "the label followed the stimulus",
    "duplicate_recording": "some recordings were copies of each other",
    "duplicate_rows": "some windows were repeated",
    "suspect_feature": "a feature may have given the label or the person away",
    "lookalike_subjects": "two ids may have been one person",
    "similar_ids": "two ids may have been one person",
    "repeated_people": "two ids may have been one person",
    "not_converged": "some fits did not converge",
    "dropped_windows": "many windows were dropped",
    "dropped_subjects": "some people were lost",
}


def results(summary: Json) -> list[str]:
    parts: list[Iterable[str]] = [_model(summary, claim) for claim in claims(summary)]
    parts += [(*_comparisons(summary), *_covariates(summary), *_caveats(summary)), _script(summary)]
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
        return
    yield (
        f"On people it had not seen, {name} reached {scale.article} {scale.name} of "
        f"{with_interval(claim.new)}{TESTED[claim.above_chance]}."
    )
    if claim.gap:
        shown = {True: "", False: ", which was not shown to be above 0", None: ""}[claim.inflated]
        yield (
            f"The window split gave {number(claim.window_split)}, a gap of "
            if claim.window_split is not None
            else "The window split gave a gap of "
        ) + f"{with_interval(claim.gap)}{shown}."
    if stimuli := verdict.get("new_stimuli"):
        tested = TESTED[stimuli["above_chance"]]
        yield f"With new stimuli as well, it scored {with_interval(stimuli)}{tested}."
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
    if decisions := _metrics(verdict.get("by_person"), only=(scale.key, *BY_PERSON)):
        yield f"With {scale.by_person}, {decisions}."
    if (adjusted := _entry(summary, "adjusted", name)) and adjusted["new_subjects"]:
        people = f"effectively {adjusted['effective_people']:.0f} people"
        yield (
            f"{scale.adjusted.format(in_words(adjusted['balanced_on']))}, it scored "
            f"{with_interval(adjusted['new_subjects'], people)}{TESTED[adjusted['above_chance']]}."
        )
    if null := _entry(summary, "nulls", name, protocol="subject_held_out"):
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
    if (adjusted := summary.get("adjusted")) and not adjusted[0]["new_subjects"]:
        yield (
            f"We could not adjust for {in_words(adjusted[0]['balanced_on'])}, since too few people "
            "were known to be alike in that and differ in their label."
        )


def _caveats(summary: Json) -> Iterator[str]:
    if found := dict.fromkeys(CAVEATS[t.code] for t in threats(summary) if t.code in CAVEATS):
        yield f"These scores should be read with care, because {in_words(found)}."


def _script(summary: Json) -> Iterator[str]:
    if script := summary.get("script"):
        outcome = "it leaked" if script["leaks"] else "no leak was shown"
        yield (
            f"Our own script scored {number(script['score'])} on the real labels "
            f"(p = {p_value(script['p'])} against the permuted copies). On the permuted copies it "
            f"scored {with_interval(script['placebo'])}, where chance was "
            f"{number(script['chance'])}, so {outcome}."
        )
