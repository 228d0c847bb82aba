"""Is a score above chance? One test decides, and the interval is made to say the same."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from eegleak.config.built_in_models import entry_named
from eegleak.core.design import Design, codes, first_of
from eegleak.core.errors import InputError, NotApplicable
from eegleak.core.record import Record
from eegleak.core.results import Estimate
from eegleak.core.wording import with_interval
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import held_out_draws
from eegleak.models.building import parts_of
from eegleak.models.costs import NETWORK_FAMILIES
from eegleak.relabelling import new_people
from eegleak.relabelling.null_scores import TIE, relabelled_scores
from eegleak.scoring.scores import person_scores
from eegleak.scoring.targets import target_of
from eegleak.statistics.intervals import LEVEL, Statistic, estimate

DRAWS = 2
# The most values on which a model that fits many label vectors at once takes no time.
QUICK_VALUES = 1_000_000
TWO_DRAWS_WINDOWS = 1_500
# Where the relabellings pause, counting the true labels as one. A quick model goes further.
PAUSES, QUICK_PAUSES = (10, 20, 30, 40, *range(60, 201, 20)), (40, 200, 400)
ENOUGH_IF_FAR, QUICK_ENOUGH_IF_FAR = 40, 200
FAR_SDS = 3.5
# Solvers stop short of the minimum, so labels that are only renamed earn not quite the same.
SAME_WITHIN_SDS = 0.005
VISIBLE = 0.001
NOT_CHEAP = "eegleak relabels only models that it can refit quickly"


class ChanceTest(Record):
    """What a test found. Of the kind `interval` and without a `p`, the score's interval decides.

    `kind` is None where nothing can be tested. `why` says what was relabelled, or else why
    nothing was. `centre` and `critical` are the relabelled scores' mean and about their 97.5%
    point. `is_far` says that the relabellings stopped because the score lay far beyond them all.
    """

    kind: Literal["relabelling", "interval"] | None
    why: str
    p: float | None = None
    relabellings: int = 0
    centre: float | None = None
    critical: float | None = None
    is_far: bool = False
    counts_sites: bool = False


class Decision(NamedTuple):
    """The three agree, and the last two are None together."""

    score: Estimate
    p: float | None
    above_chance: bool | None


def tested(design: Design, learner: Learner, folds: int, is_cheap: bool = True) -> ChanceTest:
    """The most powerful test that this design and the model's cost allow."""
    try:
        relabellings = new_people.Relabellings(design, learner.seed)
    except NotApplicable as reason:
        return ChanceTest(kind=None, why=str(reason))
    if not is_cheap:
        why = NOT_CHEAP
    elif not relabellings.can_reach(LEVEL):
        why = "the labels can be arranged in too few ways to test by relabelling"
    elif _mixes_differ(design) and not relabellings.batch.any():
        why = "people differ too much in their mix of classes to test by relabelling"
    else:
        try:
            # The fits on the true labels have given any warning that matters.
            with warnings.catch_warnings(action="ignore"):
                return _by_relabelling(relabellings, learner, folds)
        except (NotApplicable, InputError):  # as when a rare class is missing from an inner split
            why = "the model could not be fitted to every relabelling"
    if relabellings.batch.any():
        return _over_batches(design, relabellings.units, learner, folds)
    return ChanceTest(kind="interval", why=why)


def without_refits(design: Design) -> ChanceTest:
    """For saved predictions, and models that are too slow to fit again."""
    try:
        if design.site is None or not new_people.Relabellings(design, 0).batch.any():
            return ChanceTest(kind="interval", why=NOT_CHEAP)
    except NotApplicable as reason:
        return ChanceTest(kind=None, why=str(reason))
    why = (
        "most sites have a single label, which cannot be told from the site without training "
        "the model again"
    )
    return ChanceTest(kind=None, why=why)


def is_one_plain_fit(learner: Learner) -> bool:
    """False for a network, and for a model that is tuned or cross-validates inside itself."""
    return not learner.grid and not any(
        type(part).__module__.startswith(NETWORK_FAMILIES) or hasattr(part, "cv")
        for part in parts_of(learner.estimator)
    )


def decided(score: Statistic, chance: float, test: ChanceTest, tries: int = 1) -> Decision:
    """For the best of several `tries`, the interval and the p are Bonferroni's."""
    interval, own = score.score_interval(2 * LEVEL / tries), score.p(chance)
    if interval is None or own is None:
        return Decision(Estimate(value=score.value, ci=None), None, None)
    given = Estimate(value=score.value, ci=interval)
    if not test.kind:
        return Decision(agreeing(given, chance, None), None, None)
    p = own if test.p is None else test.p
    if score.value <= chance + TIE:  # relabelled scores can centre below chance
        p = max(p, 0.5)
    p = min(p * tries, LEVEL if test.is_far and p <= LEVEL else 1)
    if test.kind == "interval" and test.p is None and (interval[0] > chance) == (p <= LEVEL):
        return Decision(given, p, interval[0] > chance)
    return Decision(agreeing(given, chance, p), p, p <= LEVEL)


def agreeing(score: Estimate, chance: float, p: float | None) -> Estimate:
    """The score, with its interval's lower end above chance exactly when p says so.

    Where it is raised, that is to where a normal interval with this p would end (Miettinen 1976).
    """
    if score.ci is None:
        return score
    (low, high), lead = score.ci, score.value - chance
    if p is None or p > LEVEL or lead <= 0:
        return Estimate(value=score.value, ci=[min(low, chance), high])
    margin = lead * float(1 - special.ndtri(LEVEL) / special.ndtri(p))
    # A p from an interval over sites can be tiny, and must not narrow one over people.
    margin = min(max(margin, min(VISIBLE, lead / 2)), lead / 2 if low <= chance else VISIBLE)
    return Estimate(value=score.value, ci=[max(low, chance + margin), high])


def _by_relabelling(
    relabellings: new_people.Relabellings, learner: Learner, folds: int
) -> ChanceTest:
    """It stops once p can no longer reach the level (Besag and Clifford 1991)."""
    windows, classes = len(relabellings.rows), len(relabellings.design.classes)
    values = windows * learner.X.shape[1] * max(classes - 1, 1)
    entry = entry_named(learner.name, target_of(learner.y).label_type)
    is_quick = entry.permutes_quickly and values <= QUICK_VALUES
    draws = DRAWS if is_quick or windows <= TWO_DRAWS_WINDOWS else 1
    pauses = QUICK_PAUSES if is_quick else PAUSES
    enough = QUICK_ENOUGH_IF_FAR if is_quick else ENOUGH_IF_FAR
    too_many = round(LEVEL * pauses[-1])
    for both in _so_far(relabellings, learner, folds, draws, pauses):
        scores, credits = both
        observed, null = credits[0], credits[1:]
        as_high = np.flatnonzero(null >= observed - SAME_WITHIN_SDS * null.std() - TIE)
        is_far = not len(as_high) and observed > null.mean() + FAR_SDS * null.std()
        p = (1 + len(as_high)) / len(scores)
        if len(as_high) >= too_many:
            p = too_many / (1 + as_high[too_many - 1])
        if len(as_high) >= too_many or (is_far and len(scores) >= enough):
            break
    null = scores[1:]
    # R² has a long tail below, so only the upper half says how high relabelled scores reach.
    above = np.maximum(null - np.median(null), 0)
    return ChanceTest(
        kind="relabelling",
        why=relabellings.description,
        p=p,
        relabellings=len(null),
        centre=null.mean(),
        critical=np.median(null) - special.ndtri(LEVEL) * np.sqrt(2 * np.mean(above**2)),
        is_far=bool(is_far),
    )


def _so_far(
    relabellings: new_people.Relabellings,
    learner: Learner,
    folds: int,
    draws: int,
    pauses: tuple[int, ...],
) -> Iterator[np.ndarray]:
    """`relabelled_scores` up to each pause, that of the true labels first."""
    scores = np.empty((2, 0))
    splits = [relabellings.folds(folds, draw) for draw in range(draws)]
    for stop in pauses:
        if (done := scores.shape[1]) < relabellings.count:
            more = relabelled_scores(relabellings, learner, splits, done, stop)
            yield (scores := np.hstack([scores, more]))


def _over_batches(design: Design, units: np.ndarray, learner: Learner, folds: int) -> ChanceTest:
    """The usual interval, for a score with whole batches held out and each counting as one."""
    subject = codes(units, design.subject)
    names = [design.subjects[person] for person in design.subject[first_of(subject)]]
    batches = replace(design, subjects=names, subject=subject, group=units)
    draws = [
        new_people.without_relatives(design, drawn)
        for drawn in held_out_draws(batches, folds, learner.seed, DRAWS)
    ]
    if all(target_of(design.truth).can_learn(drawn, design.truth) for drawn in draws):
        recalls = [person_scores(batches, made) for made in learner.predict_each(draws)]
        score = estimate(batches, np.array(recalls))
        if (p := score.p(design.chance)) is not None:
            why = (
                "most sites have a single label, so the test held out whole sites and counted "
                f"each as one, which gave {with_interval(score.as_score())}"
            )
            return ChanceTest(kind="interval", why=why, p=p, counts_sites=True)
    return ChanceTest(kind=None, why=new_people.ONLY_THE_SITE)


def _mixes_differ(design: Design) -> bool:
    """Swapping names tests only what differs within a person, which then leaves out too much."""
    swaps_names = design.values is None and design.level != "subject"
    return swaps_names and new_people.lies_between(design, design.subject)
