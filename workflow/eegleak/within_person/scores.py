"""From each person's own models to one score, with an interval over independent units."""

from dataclasses import replace

import numpy as np
from scipy import special

from eegleak.claims import NEXT_SESSION, Claim
from eegleak.core.claim_scores import ClaimScore
from eegleak.core.design import Design, codes, first_of, rank_within
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds, deal
from eegleak.core.seeds import stream
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import Shortcut
from eegleak.relabelling.chance import agreeing
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.scores import person_scores
from eegleak.scoring.targets import target_of
from eegleak.statistics import usual_metrics
from eegleak.statistics.intervals import LEVEL, SMALLEST_P, WIDENING, Statistic, estimate, fall
from eegleak.statistics.units import own_scores
from eegleak.within_person.drift import clock_score
from eegleak.within_person.folds import FOLDS, NO_ORDER, Part, Sittings

FEWEST_SESSIONS = 3
# A number that changes with every window would else make each of them a unit.
STRETCHES = 12
VISIBLE_DIFFERENCE = 0.005
# The least that sessions are taken to differ in their squared error, as a share of it.
SESSION_SPREAD = 0.25


def score(
    claim: Claim,
    sittings: Sittings,
    parts: list[Part],
    learner: Learner,
    positive: int = 1,
    quick: Shortcut | None = None,
) -> ClaimScore:
    made = _predicted(learner, parts, quick)
    rng = stream(learner.seed, "window split", claim.name)
    mixed = _predicted(
        learner, [_window_split(sittings.design, part, rng) for part in parts], quick
    )
    rows = np.sort(made.row)
    design, counts, names = _by_unit(claim, sittings, rows, made.split[np.argsort(made.row)])
    made, mixed = (_of_tested(own, sittings, rows) for own in (made, mixed))
    # Stretches share their training, and people do not. An R² has a long tail in either case.
    is_independent = counts in ("people", "sessions") and design.values is None
    widening = 1.0 if is_independent else WIDENING
    recalls, of_windows = (person_scores(design, own)[None] for own in (made, mixed))
    found = replace(estimate(design, recalls), widening=widening)
    gap = replace(fall(design, of_windows, recalls, lasting=1), widening=widening).as_difference()

    weight = np.zeros(len(sittings.design))
    weight[rows] = design.weight
    to_beat = clock_score(sittings.design, sittings.clock, parts, weight)
    run = sittings.run if sittings.knows_runs else sittings.design.label_unit
    p = _p(found, to_beat, design, run[rows])
    is_shiftable = claim is NEXT_SESSION and design.values is not None
    wider = (
        _allowing_a_shift(found, len(np.unique(sittings.sitting[rows]))) if is_shiftable else found
    )
    shown = agreeing(wider.as_score(), design.chance, p)
    tested = usual_metrics.weighted(design, made, positive)
    if design.values is not None:
        tested = replace(tested, centre=tested.baseline)
    metrics = usual_metrics.estimates(design, [tested], widening)
    if p is not None and p > LEVEL and found.as_score().is_above(design.chance):
        usual_metrics.lower_to_chance(metrics, design.chance)
    return ClaimScore(
        **dict(shown),
        p=p,
        above_chance=None if p is None else p <= LEVEL,
        score_to_beat=to_beat if to_beat > design.chance + VISIBLE_DIFFERENCE else None,
        is_order_unknown=sittings.hides_the_order(rows),
        window_split=found.value + gap.value,
        gap=gap,
        inflated=gap.is_above(0),
        metrics=metrics | {target_of(design.truth).metric: shown},
        counts=counts,
        count=design.group.max() + 1,
        units=own_scores(design, made, names),
    )


def _allowing_a_shift(r2: Statistic, sessions: int) -> Statistic:
    """A new session can shift all its predictions at once, and a few sessions often lack that."""
    below, above = r2.least_variance
    of_shifts = (SESSION_SPREAD * (1 - r2.value)) ** 2 / sessions
    return replace(r2, least_variance=(max(below, of_shifts), above))


def _predicted(learner: Learner, parts: list[Part], quick: Shortcut | None) -> Predictions:
    each = []
    for rows, folds in parts:
        own = learner.subset(rows)
        (made,) = (quick(own) if quick else own.predict_each)([folds], [0])
        learner.converged &= own.converged
        each.append(replace(made, row=rows[made.row]))
    known = [name for name, values in vars(each[0]).items() if values is not None]
    return Predictions(**{n: np.concatenate([getattr(made, n) for made in each]) for n in known})


def _window_split(design: Design, part: Part, rng: np.random.Generator) -> Part:
    """Random folds of the same windows, of which the same ones are tested."""
    folds = Folds.partition(deal(design.y[part.rows], FOLDS, rng), np.arange(len(part.rows)))
    test = folds.test & part.folds.test.any(axis=0)
    used = test.any(axis=1)
    return Part(part.rows, Folds(folds.train[used], test[used], folds.units))


def _by_unit(
    claim: Claim, sittings: Sittings, rows: np.ndarray, fold: np.ndarray
) -> tuple[Design, str, np.ndarray]:
    """The tested windows with the interval's units for people, their word, and each window's name.

    What each model is tested on is weighted to the usual mix of classes. Otherwise a model would
    gain or lose by always naming the class that it saw most of.
    """
    design, sitting = sittings.design.subset(rows), codes(sittings.sitting[rows])
    model = codes(sitting, fold) if design.values is None else sitting
    cell = codes(model, design.y)
    weight = 1 / np.bincount(design.subject[first_of(model)])[design.subject]
    mix = np.bincount(design.y, weight / np.bincount(model)[model])
    weight *= (mix / mix.sum())[design.y] / np.bincount(cell)[cell]
    if design.group.max() > 0:
        counts, unit, group = "people", model, design.group
        names = np.array(design.subjects)[design.subject]
    elif claim is NEXT_SESSION and sitting.max() + 1 >= FEWEST_SESSIONS:
        counts, unit, group = "sessions", sitting, sitting
        names = sittings.windows["session"].to_numpy(str)[rows]
    elif not sittings.knows_runs:
        raise NotApplicable(NO_ORDER)
    else:
        unit = group = _stretches(design, sitting, codes(sittings.run[rows]))
        is_trial = design.trial is not None and codes(unit, design.trial).max() == unit.max()
        counts, names = "trials" if is_trial else "stretches", (unit + 1).astype(str)
    values = None if design.values is None else design.values - _means(design.values, sitting)
    subjects = list(map(str, range(unit.max() + 1)))
    changed = replace(design, subjects=subjects, subject=unit, group=group)
    return replace(changed, weights=weight, values=values), counts, names


def _stretches(design: Design, sitting: np.ndarray, run: np.ndarray) -> np.ndarray:
    if design.values is None:
        return run
    own = sitting[first_of(run)]
    place = rank_within(own, np.arange(len(own))) * STRETCHES // np.bincount(own)[own]
    return codes(own, place)[run]


def _of_tested(made: Predictions, sittings: Sittings, rows: np.ndarray) -> Predictions:
    """Numbered within the tested `rows`. Numbers are measured from their sitting's mean."""
    made = replace(made, row=np.searchsorted(rows, made.row))
    if (values := sittings.design.values) is None or made.baseline is None:
        return made
    means = _means(values[rows], codes(sittings.sitting[rows]))[made.row]
    return replace(made, predicted=made.predicted - means, baseline=made.baseline - means)


def _means(values: np.ndarray, unit: np.ndarray) -> np.ndarray:
    return (np.bincount(unit, values) / np.bincount(unit))[unit]


def _p(found: Statistic, to_beat: float, design: Design, run: np.ndarray) -> float | None:
    """The interval's. Near a perfect score that loses its power, and counting runs does not."""
    if (p := found.p(to_beat)) is None or design.values is not None:
        return p
    run = codes(run)
    label = design.y[first_of(run)]
    share = np.bincount(run, design.weight) / design.shares.sum(axis=0)[label] / len(design.classes)
    # As if each run were right or wrong by a single toss of a coin.
    variance = max(to_beat * (1 - to_beat) * (share**2).sum(), found.score_variance)
    t = (found.value - to_beat) / (found.widening * np.sqrt(variance) or np.inf)
    return min(p, max(SMALLEST_P, float(special.stdtr(found.degrees, -t))))
