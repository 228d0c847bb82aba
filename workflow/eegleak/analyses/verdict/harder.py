"""The claims in which more than the people is new, and whether they score lower than new people."""

from dataclasses import replace

import numpy as np
from scipy import stats

from eegleak.analyses.verdict import HarderTest, NewSites, Verdict
from eegleak.claims import HARDER, NEW_SITES, Claim
from eegleak.core.design import Design
from eegleak.core.results import Estimate
from eegleak.fitting.refits import Refits, recalls_of
from eegleak.relabelling.chance import agreeing
from eegleak.scoring.predictions import Predictions
from eegleak.statistics.units import over_units, units_of

FEWEST_UNITS = 4
# A harder test trains on fewer windows, which alone can cost this much.
LEAST_FALL = 0.05


def add_harder_tests(entry: Verdict, design: Design, refits: Refits) -> None:
    """A claim that the draws test has their recalls, and any other those of its protocol."""
    for claim in HARDER:
        if claim.name in refits.recalls:
            recalls = refits.recalls[claim.name]
        elif claim in refits.harder:
            recalls = _mean_recalls(design, claim, [refits.harder[claim]])
        else:
            if claim.is_crossed and units_of(design, claim) is not None:
                setattr(entry, claim.key, None)
            continue
        score = over_units(design, claim, recalls).as_score()
        if not entry.above_chance:  # the harder claim includes that one
            score = agreeing(score, design.chance, entry.p)
        is_above = None if entry.p is None else score.is_above(design.chance)
        test = HarderTest(**dict(score), above_chance=is_above)
        if refits.predictions:
            test.fall = _fall(design, claim, refits, recalls)
            is_large = entry.new_subjects.value - score.value >= LEAST_FALL
            test.is_lower = (test.fall.is_above(0) and is_large) if test.fall else None
        if claim is NEW_SITES:
            test = NewSites(**dict(test), sites=units_of(design, claim).max() + 1)
            if within := _within_sites(design, refits.harder[claim]):
                test.within_sites = within
        setattr(entry, claim.key, test)


def _fall(design: Design, claim: Claim, refits: Refits, recalls: np.ndarray) -> Estimate | None:
    """A t interval for what the claim loses against new people, paired by its units."""
    usual = refits.predictions
    if design.values is not None and not claim.is_crossed:
        # The other sites' mean is an easier guess to beat, so both sides get the same one.
        mean = np.average(design.values, weights=design.weight)
        made, *usual = (
            replace(own, baseline=np.full(len(own.row), mean))
            for own in (refits.harder[claim], *usual)
        )
        recalls = _mean_recalls(design, claim, [made])
    fall = over_units(design, claim, _mean_recalls(design, claim, usual) - recalls)
    if units_of(design, claim).max() + 1 < FEWEST_UNITS or fall.degrees < 1:
        return None
    half = float(stats.t.ppf(0.975, fall.degrees) * np.sqrt(fall.variance))
    return Estimate(value=fall.value, ci=[fall.value - half, fall.value + half])


def _within_sites(design: Design, made: Predictions) -> Estimate | None:
    """For numbers that vary within a site: the R² for how people differ from their site's mean."""
    if design.values is None:
        return None
    site, predicted = units_of(design, NEW_SITES), np.empty(len(design))
    predicted[made.row] = made.predicted
    sizes = np.bincount(site, design.weight)
    truth, predicted = (
        values - (np.bincount(site, values * design.weight) / sizes)[site]
        for values in (design.values, predicted)
    )
    if truth.std() <= 1e-9 * design.values.std():
        return None
    centred = replace(made, predicted=predicted[made.row], baseline=np.zeros(len(made.row)))
    recalls = _mean_recalls(replace(design, values=truth), NEW_SITES, [centred])
    return over_units(design, NEW_SITES, recalls).as_score()


def _mean_recalls(design: Design, claim: Claim, draws: list[Predictions]) -> np.ndarray:
    return np.mean([recalls_of(design, claim.name, made) for made in draws], axis=0, keepdims=True)
