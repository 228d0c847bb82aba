"""From a fixed model's predictions to its score on the external cohort, and the one test."""

from dataclasses import replace

import numpy as np

from eegleak.claims import EXTERNAL
from eegleak.core.claim_scores import Claimed, External
from eegleak.core.design import Design
from eegleak.core.errors import NotApplicable, listing
from eegleak.core.results import Estimate, Skipped
from eegleak.core.wording import amount, with_interval
from eegleak.external.falls import add_falls
from eegleak.external.matching import matched
from eegleak.external.overlap import Compared
from eegleak.fitting.refits import Refits
from eegleak.relabelling.chance import ChanceTest, agreeing, decided
from eegleak.relabelling.new_people import Relabellings, lies_between
from eegleak.relabelling.null_scores import TIE
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.scores import person_scores
from eegleak.scoring.targets import target_of
from eegleak.statistics import usual_metrics
from eegleak.statistics.intervals import LEVEL, Statistic, estimate
from eegleak.statistics.units import own_scores

RELABELLINGS = 1000
VALUES_AT_ONCE = 4_000_000


def claimed(
    name: str,
    training: Design,
    other: Design,
    made: Predictions,
    compared: Compared,
    refits: Refits | None = None,
    positive: str | None = None,
    seed: int = 0,
) -> Claimed:
    """`made` has every window of `other`, in order. `refits` are those of the training cohort."""
    result = Claimed(classifier=name, findings=[], skipped=[])
    try:
        other, made = _without(compared.in_both, other, made)
        label = usual_metrics.positive_class(training.classes, positive)
        score, why_untested = _score(training, other, made, label, seed)
    except NotApplicable as reason:
        result.skipped = [Skipped(analysis=EXTERNAL.name, classifier=name, reason=str(reason))]
        return result
    result.external = score = score.model_copy(update=dict(compared))
    if score.p is None:
        why = f"the score is given without a test, since {why_untested}"
        result.skipped = [Skipped(analysis=EXTERNAL.name, classifier=name, reason=why)]
    if score.lacks:
        message = (
            f"nobody has {listing(score.lacks)}. Its score is the mean recall of the other "
            f"classes, and must beat {other.chance:.3g}, which naming one of them always would "
            "earn. It is compared with the training cohort on the same classes."
        )
        result.findings = [matched(message)]
    if refits and "held_out" in refits.recalls:
        add_falls(score, training, refits)
    return result


def with_classes(design: Design, classes: list[str]) -> Design:
    """Numbered as the models number them, though it may lack some."""
    places = np.array([classes.index(name) for name in design.classes])
    return replace(design, classes=classes, y=places[design.y])


def _without(people: list[str], design: Design, made: Predictions) -> tuple[Design, Predictions]:
    rows = np.flatnonzero(~np.isin(design.subjects, people)[design.subject])
    if not len(rows):
        raise NotApplicable("everyone in the external cohort may be in the training cohort too")
    kept = {name: values[rows] for name, values in vars(made).items() if values is not None}
    classes = [design.classes[label] for label in np.unique(design.y[rows])]
    return (
        replace(design.subset(rows), classes=classes),
        Predictions(**kept | {"row": np.arange(len(rows))}),
    )


def _score(
    training: Design, other: Design, made: Predictions, positive: int, seed: int
) -> tuple[External, str]:
    """With the reason, in case there is no test."""
    whole, target = with_classes(other, training.classes), target_of(other.truth)
    has, rows = whole.counts.any(axis=0), usual_metrics.weighted(whole, made, positive)
    if not other.label.any() and other.values is not None:
        raise NotApplicable(
            "the external cohort has a single label, so it has no R². The mean absolute error is "
            + amount(target.metrics["mae"].score(rows))
        )
    found = _fixed(other, person_scores(whole, made)[:, has])
    if not other.label.any():
        raise NotApplicable(
            "the external cohort has a single class, so it has no balanced accuracy. The share of "
            f"it that is named rightly is {with_interval(found.as_score())}"
        )
    places = np.where(has, np.cumsum(has) - 1, -1)
    predicted = places[made.predicted] if other.values is None else made.predicted
    test = _tested(other, predicted, found, seed)
    shown, p, is_above = decided(found, other.chance, test)
    if not is_above:
        shown = agreeing(shown, training.chance, p)
    metrics: dict[str, Estimate | None] = {}
    if has.all():
        metrics = usual_metrics.estimates(other, [rows], widening=1)
        if not is_above and found.as_score().is_above(other.chance):
            usual_metrics.lower_to_chance(metrics, other.chance)
    score = External(
        **dict(shown),
        p=p,
        above_chance=is_above,
        test=None if p is None else test.kind,
        score_to_beat=None if has.all() else other.chance,
        lacks=[name for name in training.classes if name not in other.classes],
        metrics=metrics | {target.metric: shown},
        counts=EXTERNAL.several,
        count=other.group.max() + 1,
        units=own_scores(whole, made, np.array(other.subjects)[other.subject]),
    )
    if other.values is not None:
        score.within_cohort = _within_cohort(other, made)
    return score, test.why


def _fixed(design: Design, recalls: np.ndarray) -> Statistic:
    """The model saw none of these people, so they are independent and nothing is widened."""
    return replace(estimate(design, recalls[None]), widening=1)


def _within_cohort(design: Design, made: Predictions) -> Estimate:
    truth, predicted = (
        values - np.average(values, weights=design.weight)
        for values in (design.truth, made.predicted)
    )
    design = replace(design, values=truth)
    centred = replace(made, predicted=predicted, baseline=np.zeros(len(truth)))
    return _fixed(design, person_scores(design, centred)).as_score()


def _tested(design: Design, predicted: np.ndarray, found: Statistic, seed: int) -> ChanceTest:
    """By relabelling, where `relabelling.chance.tested` would. It takes no refit here."""
    if (of_interval := found.p(design.chance)) is None:
        return ChanceTest(kind=None, why="that takes two people or families with each label")
    try:
        relabellings = Relabellings(design, seed)
    except NotApplicable as reason:
        return ChanceTest(kind=None, why=str(reason))
    if design.values is None and not relabellings.batch.any():
        mixes_differ = design.level != "subject" and lies_between(design, design.subject)
        if mixes_differ or not relabellings.can_reach(LEVEL):
            return ChanceTest(kind="interval", why="")
    scores = _relabelled(relabellings, predicted)
    p = float(np.mean(scores >= scores[0] - TIE))
    # Predictions can follow the labels and all be too high. They can also beat the training mean
    # only because the whole cohort lies to one side of it. So a number must pass both tests.
    p = p if design.values is None else max(p, of_interval)
    return ChanceTest(kind="relabelling", why=relabellings.description, p=p)


def _relabelled(relabellings: Relabellings, predicted: np.ndarray) -> np.ndarray:
    """The balanced accuracy, or the covariance, for the true labels and then for others."""
    design, rows = relabellings.design, relabellings.rows
    person, predicted = design.subject[rows], predicted[rows]
    weight = 1 / np.bincount(person)[person]
    count, step = min(RELABELLINGS, relabellings.count), max(1, VALUES_AT_ONCE // len(design))
    scores = []
    for start in range(0, int(count), step):
        labels = relabellings.arrangements(start, int(min(start + step, count)))[:, rows]
        if design.values is None:
            each = (labels == label for label in range(len(design.classes)))
            right = labels == predicted
            recalls = [(own & right) @ weight / np.maximum(own @ weight, TIE) for own in each]
            scores.append(np.mean(recalls, axis=0))
        else:
            centred = predicted - np.average(predicted, weights=weight)
            scale = design.values.std() * (predicted.std() if np.ptp(predicted) else np.inf)
            scores.append(labels @ (weight * centred) / scale)
    return np.concatenate(scores)
