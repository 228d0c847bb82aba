"""The claims in which more than the people is new, and whether they score lower than new people."""

from dataclasses import replace

import numpy as np
from scipy import stats

from eegleak.analyses.verdict import Verdict
from eegleak.claims import HARDER, NEW_SITES, Claim
from eegleak.core.claim_scores import ClaimScore, NewSites
from eegleak.core.design import Design, first_of
from eegleak.core.results import Estimate
from eegleak.fitting.refits import Refits, recalls_of
from eegleak.relabelling.chance import agreeing
from eegleak.scoring.predictions import Predictions
from eegleak.statistics import usual_metrics
from eegleak.statistics.intervals import LEVEL, Statistic
from eegleak.statistics.units import over_units, own_scores, units_of, visits

FEWEST_UNITS = 4
# A harder test trains on fewer windows, which alone can cost this much.
LEAST_FALL = 0.05


def add_harder_tests(entry: Verdict, design: Design, refits: Refits, positive: int) -> None:
    """A claim that the draws test has their recalls, and any other those of its protocol."""
    for claim in HARDER:
        if claim.name in refits.recalls:
            recalls = refits.recalls[claim.name]
        elif claim in refits.harder:
            recalls = _mean_recalls(design, claim, [refits.harder[claim]])
        else:
            if units_of(design, claim) is not None:
                setattr(entry, claim.key, None)
            continue
        score = _tested(entry, design, claim, over_units(design, claim, recalls))
        score.fall = score.is_lower = None
        if refits.predictions and entry.new_subjects:
            score.fall = _fall(design, claim, refits, recalls)
            is_large = entry.new_subjects.value - score.value >= LEAST_FALL
            score.is_lower = (score.fall.is_above(0) and is_large) if score.fall else None
        if claim is NEW_SITES:
            score = NewSites(**dict(score), sites=units_of(design, claim).max() + 1)
            _add_by_site(score, entry, design, refits, positive)
        setattr(entry, claim.key, score)


def _tested(entry: Verdict, design: Design, claim: Claim, found: Statistic) -> ClaimScore:
    """The claim includes that on new people, so it is shown only where that one is."""
    p = found.p(design.chance)
    p = None if p is None or entry.p is None else max(p, entry.p)
    score = found.as_score()
    if p is None or p > LEVEL:
        score = agreeing(score, design.chance, p)
    return ClaimScore(
        **dict(score),
        p=p,
        above_chance=None if p is None else p <= LEVEL,
        counts=claim.several,
        count=units_of(design, claim).max() + 1,
    )


def _add_by_site(
    score: NewSites, entry: Verdict, design: Design, refits: Refits, positive: int
) -> None:
    made, site = refits.harder[NEW_SITES], units_of(design, NEW_SITES)
    names = np.array(design.sites or [f"site {n + 1}" for n in range(score.sites)])
    score.units = own_scores(design, made, names[site])
    if within := _within_sites(design, made):
        score.within_sites = within

    # As for the score itself, a metric is no surer over sites than over people.
    rows, visit = [usual_metrics.weighted(design, made, positive)], visits(design, NEW_SITES)
    people = [design.subjects[person] for person in design.subject[first_of(visit)]]
    by_site = replace(design, subjects=people, subject=visit, group=site, weights=design.weight)
    score.metrics, over_people = (usual_metrics.estimates(d, rows) for d in (by_site, design))
    for name, own in score.metrics.items():
        if own and own.ci and (other := over_people[name]) and other.ci:
            own.ci = [min(own.ci[0], other.ci[0]), max(own.ci[1], other.ci[1])]
    if not score.above_chance:
        usual_metrics.lower_to_chance(score.metrics, design.chance)
    score.metrics[entry.metric] = Estimate(value=score.value, ci=score.ci)

    score.window_split = score.gap = score.inflated = None
    if entry.window_split is not None:
        of_windows = refits.recalls["windows"].mean(axis=0)[design.subject[first_of(visit)]]
        falls = over_units(design, NEW_SITES, of_windows - _mean_recalls(design, NEW_SITES, [made]))
        score.window_split = entry.window_split
        score.gap = replace(falls, value=entry.window_split - score.value).as_difference()
        score.inflated = score.gap.is_above(0)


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
