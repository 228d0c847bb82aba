"""The Methods of this run, as paragraphs of plain text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from eegleak.analyses.ladder import ClassifierLadder
from eegleak.analyses.nulls import Null
from eegleak.analyses.summary import Summary
from eegleak.claims import NEW_PEOPLE, NEW_STIMULI
from eegleak.config.built_in_models import entry_named
from eegleak.core.wording import counted, in_words, number, percent
from eegleak.report.paper import data, reviewers
from eegleak.report.paper.claims import how_tested
from eegleak.report.paper.references import cite
from eegleak.report.quoted import coarser_units, scored_claims
from eegleak.statistics.intervals import WIDENING

INPUTS = {
    "features": "the features",
    "covariances": "each window's covariance matrix of the channels",
    "raw": "each window's samples",
}
PACKAGE_CITATIONS = {
    "snakemake": "molder2021",
    "mne": "gramfort2013",
    "numpy": "harris2020",
    "scipy": "virtanen2020",
    "scikit-learn": "pedregosa2011",
    "torch": "paszke2019",
}
JOINED = {
    "duplicate_recording": "shared data",
    "lookalike_subjects": "were paired by the likeness of their features",
    "matched_pairs": "were matched in their covariates",
}
OTHER_SPLITS = {
    "leave_one_subject_out": "left out one person at a time",
    "session_held_out": "held out sessions of people whose other sessions were in training",
    "own": "used a split of our own",
}
ABOVE_CHANCE = (
    "We call a score above chance if its one-sided p-value is at most 0.025. Where its interval "
    "disagreed with that test, the lower end was moved to agree."
)


def methods(summary: Summary) -> list[str]:
    parts: list[Iterable[str]] = [data.cohort(summary)]
    if summary.models:
        parts += [_models(summary), *_tests_of_the_claims(summary), _further_analyses(summary)]
        parts.append(reviewers.in_methods(summary))
    parts += [_script(summary), _software(summary)]
    return [text for part in parts if (text := " ".join(part))]


def _tests_of_the_claims(summary: Summary) -> Iterator[Iterable[str]]:
    """A paragraph for each claim, the leading one first. New people have two."""
    lead, scored = summary.claim, scored_claims(summary)
    for claim in dict.fromkeys([lead, *scored]):
        if claim is NEW_PEOPLE and claim in scored:
            yield _splits(summary)
            yield chain(_metric(summary) if claim is lead else (), _scoring(summary))
        elif claim is lead:
            opening = f"We set out to measure the score on {lead.title}."
            metric, how = [*_metric(summary)] if scored else [], [*how_tested(summary, claim)]
            yield [opening, *(metric + how if claim in scored else how + metric)]
        elif claim is not NEW_STIMULI:  # which `_splits` has
            yield how_tested(summary, claim)


def _metric(summary: Summary) -> Iterator[str]:
    scale = summary.scale
    meaning = scale.meaning.replace("people's ", "") if summary.is_one_person else scale.meaning
    yield f"The score was {scale.name}: {meaning}. Chance was {number(scale.chance)}."
    if summary.claim is not NEW_PEOPLE and summary.verdict:
        yield ABOVE_CHANCE
        yield "A gap is a window split's score minus the score that it is compared with."


def _models(summary: Summary) -> Iterator[str]:
    own = {name: model for name in summary.models if (model := summary.settings.models.get(name))}
    imported = [name for name, model in own.items() if model.predictions]
    by_input = defaultdict(list)
    for name in summary.models:
        if name not in imported:
            kind, text = _input_and_description(summary, name)
            by_input[kind].append(f"{text} (“{name}”)")
    yield from data.signal(summary)
    if "features" in by_input:
        yield from data.features(summary)
    for kind, described in by_input.items():
        listed = in_words(described) if len(described) < 3 else "; ".join(described)
        yield f"On {INPUTS[kind]} we trained {listed}."
    for name, model in own.items():
        if model.tune:
            tried = (f"{key} ({', '.join(map(str, values))})" for key, values in model.tune.items())
            yield f"For {name}, {in_words(tried)} was chosen by nested cross-validation."
    if any(model.factory for model in own.values()):
        yield (
            "In every fold, these models were fitted on the training windows only. [Describe any "
            "part of them that was trained beforehand, and on which data.]"
        )
    elif by_input:
        yield "In every fold, each step of these models was fitted on the training windows only."
    if imported:
        yield (
            f"The predictions of {in_words(imported)} were made with other software, on the "
            "exported folds. [Describe that model and its input here.]"
        )


def _input_and_description(summary: Summary, name: str) -> tuple[str, str]:
    if own := summary.settings.models.get(name):
        params = [f"{key}={value}" for key, value in own.params.items()]
        maker = own.estimator or f"the model built by {own.factory}"
        return own.input, f"{maker} with {in_words(params)}" if params else maker
    entry = entry_named(name, summary.design.label_type)
    text = entry.described(summary.data.windows)
    for phrase, key in entry.citations.items():
        text = text.replace(phrase, f"{phrase} {cite(key)}")
    return entry.input, text


def _splits(summary: Summary) -> Iterator[str]:
    made = {entry.protocol: entry.splits for entry in summary.protocols}
    opening = "Each person had one row, so no window split existed. We"
    if summary.has_window_split:
        opening = (
            "Splitting windows at random puts the same people in training and test, which can "
            f"inflate a score {cite('brookshire2024')}. We therefore"
        )
    yield (
        f"{opening} divided the people into {made['subject_held_out']} folds, and tested on each "
        "after training on the others."
    )
    if made["subject_held_out"] == summary.data.subjects:
        yield "Each fold was one person."
    elif not summary.scale.has_classes:
        yield "People with similar labels were spread over the folds."
    if summary.design.families:
        yield "Members of a family stayed in one fold."
    whom = [text for code, text in JOINED.items() if summary.findings_of(code)]
    if whom and (units := summary.design.units) and units < summary.data.subjects:
        yield (
            f"Ids that {' or '.join(whom)} stayed in one fold and counted as one person, which "
            f"left {units} independent units."
        )
    draws = defaultdict(list)
    for entry in summary.verdict:
        draws[entry.draws].append(entry.classifier)
    if max(draws, default=1) > 1:
        times = (
            {1: "once", 2: "twice"}.get(count, f"{count} times")
            + (f" for {in_words(names)}" if len(draws) > 1 else "")
            for count, names in draws.items()
        )
        yield f"The folds were drawn at random {in_words(times)}, and the scores were averaged."
    if summary.has_window_split:
        yield from _window_splits(summary)
    if any(entry.new_stimuli for entry in summary.verdict):
        yield (
            "We also divided the stimuli into folds, and tested some people on some stimuli after "
            "training on other people and other stimuli."
        )
    if others := [
        f"{what} ({counted(made[name], 'split')})"
        for name, what in OTHER_SPLITS.items()
        if name in made
    ]:
        yield f"In further analyses, we {in_words(others)}."


def _window_splits(summary: Summary) -> Iterator[str]:
    """The verdict draws its own for the models that it refits. The others have the protocol's."""
    refitted = {entry.classifier for entry in summary.ladder if summary.verdict}
    scored = (entry.classifier for entry in summary.scores if entry.protocol == "random_window")
    others = [name for name in dict.fromkeys(scored) if name not in refitted]
    if refitted:
        yield (
            "For comparison, windows were dealt at random into folds of the same sizes, whoever "
            "they came from (the window split)."
        )
    if others and (split := summary.settings.protocols["random_window"]):
        how = f"{counted(split.splits, 'time')}, with {percent(split.test_size)} for testing"
        how = f"into {split.folds} folds" if split.folds else how
        evenly = " and with the classes in proportion" if summary.scale.has_classes else ""
        yield (
            f"For {in_words(others)}, the window split instead divided the windows {how}."
            if refitted
            else f"For comparison, windows were split at random {how}, whoever they came from"
            f"{evenly} (the window split)."
        )
    if refitted or others:
        yield "The gap is the window split's score minus the score on new people."


def _scoring(summary: Summary) -> Iterator[str]:
    scale, verdicts = summary.scale, summary.verdict
    if verdicts:
        yield from _intervals(summary)
    elif not scale.has_classes:
        yield "It was taken over all test windows together, with no confidence interval."
    elif any(entry.pooled for entry in summary.scores):
        yield (
            "Scores were averaged over the splits or, where a split lacked a class, taken over "
            "all test windows together. We computed no confidence intervals for them."
        )
    else:
        yield "Scores were averaged over the splits. We computed no confidence intervals for them."


def _further_analyses(summary: Summary) -> Iterator[str]:
    has_classes = summary.scale.has_classes
    if alone := summary.covariates:
        model = "logistic" if has_classes else "ridge"
        yield f"We also scored {model} regression on {in_words(alone.columns)} alone."
    adjusted = [entry for entry in summary.adjusted if entry.new_subjects]
    if adjusted and not has_classes:
        yield (
            f"To account for {in_words(adjusted[0].balanced_on)}, we subtracted a linear fit on "
            "those covariates from both labels and predictions, and scored what remained."
        )
    elif adjusted:
        source = "li2018" if len(summary.data.classes) == 2 else "li2019"
        yield (
            f"To balance the classes on {in_words(adjusted[0].balanced_on)}, we scored the same "
            f"predictions again with overlap weights {cite(source)}, which favour people who "
            "resemble those of another class."
        )
    # One person's ladder only restates their claims.
    if ladders := [e for e in summary.ladder if e.identity and (e.time or e.session)]:
        yield (
            "To find where the gap came from, we removed the tested people's data from training "
            "in steps, while keeping the number of training windows the same."
        )
        yield from _exceptions(summary, ladders)
    if nulls := summary.nulls:
        yield (
            f"To score labels that mean nothing, we permuted {nulls[0].permuted} "
            f"{counted(nulls[0].permutations, 'time')}, and trained the models anew each time."
        )
        if not summary.verdict:
            yield "The p-values from that were not corrected for the number of models."
        yield from _exceptions(summary, nulls)


def _exceptions(summary: Summary, entries: Sequence[ClassifierLadder | Null]) -> Iterator[str]:
    """An analysis that trains again leaves out slow models and imported predictions."""
    done = {entry.classifier for entry in entries}
    if others := [name for name in summary.models if name not in done]:
        yield f"That analysis left out {in_words(others)}."


def _intervals(summary: Summary) -> Iterator[str]:
    verdicts, has_classes = summary.verdict, summary.scale.has_classes
    bounded = "the logit scale for scores" if has_classes else "the scale of log(1 − R²) for R²"
    unit = "families" if summary.design.families else "people"
    where = "Each" if summary.claim is NEW_PEOPLE else f"On {NEW_PEOPLE.title}, each"
    yield f"{where} person counted equally, however many windows they had."
    if not any(entry.new_subjects and entry.new_subjects.ci for entry in verdicts):
        yield f"There were too few {unit} for confidence intervals."
        return
    yield (
        f"The 95% confidence intervals (CI) treat {unit}, not windows, as the independent units. "
        f"They are t intervals from the variation between {unit} {cite('bell2002')}, on {bounded}, "
        f"and were made {WIDENING} times as wide because folds share training data."
    )
    if summary.has_window_split:
        yield (
            "Differences were taken within each person. A score is inflated if the gap's interval "
            "is above 0."
        )
    yield from _tests(summary)
    if not has_classes:
        yield (
            "For the correlation, each prediction was measured from its own fold's training mean, "
            "since pooling folds would otherwise push the correlation below 0."
        )
    if any(entry.new_stimuli for entry in verdicts):
        yield f"On new stimuli, intervals also count the stimuli as units {cite('cameron2011')}."
    if positive := verdicts[0].positive:
        yield f"The positive class was {positive}."
    for one in coarser_units(verdicts[0]):
        taken = "the class given to most" if has_classes else "the mean over all"
        whose = "their" if one == "person" else "its"
        answer = summary.scale.by_person.replace("person", one)
        yield f"For {answer}, we took {taken} of {whose} windows."
    if any(entry.reliability for entry in verdicts):
        yield (
            "Where a model gave probabilities, we measured their Brier score and calibration "
            "slope on new people."
        )
    if pairs := len(summary.comparisons):
        corrected = f", with Bonferroni's correction for {pairs} pairs" if pairs > 1 else ""
        yield f"Models were compared person by person{corrected}."


def _tests(summary: Summary) -> Iterator[str]:
    by_test = defaultdict(list)
    for entry in summary.verdict:
        by_test[entry.test].append(entry)
    if relabelled := by_test["relabelling"]:
        counts = (f"{e.relabellings} times for {e.classifier}" for e in relabelled)
        yield (
            f"To test the score against chance, we permuted {relabelled[0].relabelled} and "
            f"trained again {cite('ojala2010')}, stopping once the answer was clear "
            f"{cite('besag1991')}: {in_words(counts)}."
        )
    if others := [entry.classifier for entry in by_test["interval"]]:
        yield f"For {in_words(others)}, the p-value was taken from a confidence interval."
    if any(entry.counts_sites for entry in by_test["interval"]):
        yield "Most sites had a single label, so that test counted sites, not people."
    if (relabelled or others) and summary.claim is NEW_PEOPLE:  # else it is said earlier
        yield ABOVE_CHANCE
    if untested := [entry.classifier for entry in by_test[None]]:
        yield f"The design allowed no test against chance for {in_words(untested)}."


def _script(summary: Summary) -> Iterator[str]:
    if script := summary.script:
        yield (
            "To test our own analysis script for leaks, we ran it once on the real labels and on "
            f"{len(script.values)} copies of the data in which we had permuted "
            f"{script.permuted}. A script without a leak scores at chance on those copies, so "
            "we compared a 95% t interval of their mean score with chance."
        )


def _software(summary: Summary) -> Iterator[str]:
    if summary.published:
        yield (
            "The comparison of the two splits reproduces a study by Renish Joshi, published in "
            "Towards Data Science in 2026 and known to us from a secondary account."
        )
    versions = dict(summary.versions)
    own = versions.pop("eegleak")
    if not summary.data.channels:
        del versions["mne"]
    packages = (
        f"{name} {version}" + (f" {cite(key)}" if (key := PACKAGE_CITATIONS.get(name)) else "")
        for name, version in versions.items()
    )
    yield (
        f"We checked for the kinds of leak in a published list {cite('kapoor2023')}. The analysis "
        f"ran in eegleak {own} with the random seed {summary.settings.seed}, using "
        f"{in_words(packages)}."
    )
