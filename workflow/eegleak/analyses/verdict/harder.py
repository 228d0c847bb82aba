"""The harder tests, on new sites and new stimuli, and whether they score lower than new people."""

from dataclasses import replace

import numpy as np
from scipy import stats

from eegleak.analyses.verdict import HarderTest, NewSites, Verdict
from eegleak.core.design import Design, codes, first_of
from eegleak.core.files import Json
from eegleak.evaluation.predictions import Predictions
from eegleak.evaluation.scores import scores_by
from eegleak.statistics.chance import agreeing
from eegleak.statistics.intervals import Estimate, crossed_estimate, viewings, weighted_estimate
from eegleak.statistics.refits import Refits

FEWEST_UNITS = 4
# A harder test trains on fewer windows, which alone can cost this much.
LEAST_FALL = 0.05


def add_harder_tests(
    entry: Verdict, design: Design, refits: Refits, on_sites: Predictions | None
) -> None:
    """`on_sites` are the predictions under the protocol site_held_out, if it ran."""
    if not refits.predictions:
        return
    if entry.new_stimuli and design.stimulus is not None:
        usual = _mean_scores(viewings(design), design, refits.predictions)
        fall = crossed_estimate(design, usual - refits.recalls["new_stimuli"])
        compared = _compared(entry, entry.new_stimuli.value, fall, design.stimulus.max() + 1)
        entry.new_stimuli = HarderTest(**entry.new_stimuli.model_dump() | compared)
    if on_sites and len(on_sites.row):
        entry.new_sites = _new_sites(entry, design, refits.predictions, on_sites)


def _new_sites(
    entry: Verdict, design: Design, held_out: list[Predictions], made: Predictions
) -> NewSites:
    assert design.site is not None
    site, visit = design.site, codes(design.subject, design.site)
    first, sites = first_of(visit), int(site.max()) + 1
    weights = np.zeros((len(first), len(design.classes)))
    np.add.at(weights, (visit, design.y), design.weight)

    def over_sites(scores: np.ndarray) -> Estimate:
        """A few sites can agree by luck, so they count as no surer than their people."""
        by_site, by_person = (
            weighted_estimate(design, weights, scores, units[first])
            for units in (site, design.group)
        )
        variance = max(by_site.variance, by_person.variance)
        return replace(by_site, variance=variance, variance_in_a_draw=variance)

    score = over_sites(_mean_scores(visit, design, [made]))
    more: Json = {}
    if design.values is not None:
        predicted = np.empty(len(design))
        predicted[made.row] = made.predicted
        truth, predicted = (
            values
            - (np.bincount(site, values * design.weight) / np.bincount(site, design.weight))[site]
            for values in (design.values, predicted)
        )
        if truth.std() > 1e-9 * design.values.std():
            centred = replace(made, predicted=predicted[made.row], baseline=np.zeros(len(made.row)))
            within = _mean_scores(visit, replace(design, values=truth), [centred])
            more["within_sites"] = over_sites(within).as_score()
        # The other sites' mean is an easier guess to beat, so both sides get the same one.
        mean = np.average(design.values, weights=design.weight)
        made, *held_out = (
            replace(own, baseline=np.full(len(own.row), mean)) for own in (made, *held_out)
        )
    fall = over_sites(_mean_scores(visit, design, held_out) - _mean_scores(visit, design, [made]))
    shown = score.as_score()
    if not entry.above_chance:  # the harder claim includes that one
        shown = agreeing(shown, design.chance, entry.p)
    is_tested = shown["ci"] and entry.p is not None
    return NewSites(
        **shown,
        above_chance=shown["ci"][0] > design.chance if is_tested else None,
        sites=sites,
        **_compared(entry, score.value, fall, sites),
        **more,
    )


def _mean_scores(unit: np.ndarray, design: Design, draws: list[Predictions]) -> np.ndarray:
    return np.mean([scores_by(unit, design, made) for made in draws], axis=0, keepdims=True)


def _compared(entry: Verdict, score: float, fall: Estimate, units: int) -> Json:
    """A t interval for the fall, paired by site or by stimulus."""
    if units < FEWEST_UNITS or fall.degrees < 1:
        return {"fall": None, "is_lower": None}
    half = float(stats.t.ppf(0.975, fall.degrees) * np.sqrt(fall.variance))
    return {
        "fall": {"value": fall.value, "ci": [fall.value - half, fall.value + half]},
        "is_lower": fall.value > half and entry.new_subjects.value - score >= LEAST_FALL,
    }
