"""Intervals that count a claim's own units, such as sites or stimuli, as well as people."""

from dataclasses import replace

import numpy as np

from eegleak.claims import Claim
from eegleak.core.claim_scores import UnitScore
from eegleak.core.design import Design, codes, first_of
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.targets import target_of
from eegleak.statistics.intervals import NO_VARIANCE, Statistic, weighted_estimate


def units_of(design: Design, claim: Claim) -> np.ndarray:
    return getattr(design, claim.unit)


def visits(design: Design, claim: Claim) -> np.ndarray:
    """Numbers each window's pair of a person and one of the claim's units."""
    return codes(design.subject, units_of(design, claim))


def over_units(design: Design, claim: Claim, recalls: np.ndarray) -> Statistic:
    """The usual score, from recalls as (draws, visits, classes)."""
    visit, weights = visits(design, claim), np.zeros(recalls.shape[1:])
    np.add.at(weights, (visit, design.y), design.weight)
    people, units, both = (
        weighted_estimate(design, weights, recalls, cluster[first_of(visit)])
        for cluster in (design.group, units_of(design, claim), visit)
    )
    if claim.is_crossed:
        return _crossed(people, units, both)
    # A few sites can agree by luck, so they count as no surer than their people.
    variance = max(units.variance, people.variance)
    return replace(units, variance=variance, variance_in_a_draw=variance)


def own_scores(design: Design, made: Predictions, names: np.ndarray) -> list[UnitScore]:
    """Each unit's score by itself. `names` has the name of each window's unit."""
    target, named = target_of(design.truth), names[made.row]
    rows, scores = target.rows(design, made), []
    for name in dict.fromkeys(names.tolist()):
        own = rows[named == name]
        value = target.score_alone(own) if len(own.truth) else None
        scores.append(UnitScore(name=name, value=value, windows=len(own.truth)))
    return scores


def _crossed(people: Statistic, units: Statistic, both: Statistic) -> Statistic:
    """The variance between people plus that between units, less that between visits.

    Both of the first contain the last (Cameron, Gelbach and Miller 2011). The degrees of freedom
    are Satterthwaite's.
    """

    def joined(a: float, b: float, shared: float) -> float:
        return max(a + b - shared, a, b)

    degrees = min(people.degrees, units.degrees)
    if degrees >= 1 and (total := people.variance + units.variance) > NO_VARIANCE:
        noise = sum(part.variance**2 / part.degrees for part in (people, units))
        degrees = min(total**2 / noise, max(people.degrees, units.degrees))
    return replace(
        people,
        variance=joined(people.variance, units.variance, both.variance),
        variance_in_a_draw=joined(*(part.variance_in_a_draw for part in (people, units, both))),
        degrees=degrees,
        groups=min(people.groups, units.groups),
        few_people=tuple(np.add(people.few_people, units.few_people)),
    )
