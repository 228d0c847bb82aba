"""How often the intervals of by_recording, reliability and subgroups hold the truth.

    python benchmarks/reviewers.py [COHORTS] [SEED]

The designs are the validation's random studies. The truth is what a cohort's own models do on many
strangers. Age and sex change nothing there, so any difference that is shown between them is false.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from eegleak.analyses.cohort.characteristics import as_values
from eegleak.analyses.subgroups.compute import subgroups
from eegleak.analyses.verdict.reliability import reliability
from eegleak.analyses.verdict.reviewed import by_recording
from eegleak.core.design import Design, codes, first_of
from eegleak.core.folds import Folds
from eegleak.core.results import Estimate
from eegleak.fitting.refits import held_out_draws
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.targets import target_of
from eegleak.statistics import usual_metrics
from eegleak.validation.ridge import QuickLogistic, predict_numbers
from eegleak.validation.studies import Study

FOLDS, STRANGERS = 6, 1000
Outcomes = Iterator[tuple[str, bool]]


def predicted(
    X: np.ndarray, truth: np.ndarray, weight: np.ndarray, splits: list[Folds]
) -> list[Predictions]:
    if truth.dtype.kind == "f":
        return predict_numbers(X, truth, weight)(splits)
    made = QuickLogistic(X, truth).predict(splits)
    halved = 2 if truth.max() == 1 else 1  # two classes get the log odds and their negative
    return [replace(own, scores=special.softmax(own.scores / halved, axis=1)) for own in made]


def with_recordings(design: Design) -> Design:
    """Someone with one label gets one to three recordings."""
    if design.level != "subject":
        return design
    turn = np.arange(len(design)) % (1 + design.subject % 3)
    return replace(design, recording=codes(design.subject, turn))


def covers(name: str, found: Estimate | None, truth: Estimate | None) -> Outcomes:
    if found and found.ci and truth:
        yield name, found.ci[0] <= truth.value <= found.ci[1]


def outcomes(study: Study, rng: np.random.Generator) -> Outcomes:
    (design, X, covariates), (new, new_X, _) = study.cohort(rng), study.cohort(rng, STRANGERS)
    design, new, target = with_recordings(design), with_recordings(new), target_of(design.truth)
    splits = held_out_draws(design, FOLDS, int(rng.integers(2**32)), 10 if study.classes > 1 else 3)
    made, folds = predicted(X, design.truth, design.weight, splits), splits[0]
    # Each stranger is judged by one of the first draw's models.
    judges = Folds.partition(new.group // len(study.sites) % len(folds), new.group).test
    both = Folds(
        np.hstack([folds.train, np.zeros_like(judges)]),
        np.hstack([np.zeros_like(folds.test), judges]),
        np.r_[design.group, new.group],
    )
    truth, weight = np.r_[design.truth, new.truth], np.r_[design.weight, new.weight]
    (fresh,) = predicted(np.vstack([X, new_X]), truth, weight, [both])
    fresh.row = fresh.row - len(design)
    # Measures that depend on the classes' shares are for a population like the cohort.
    like_it = design.shares.sum(axis=0) / new.shares.sum(axis=0)
    alike = replace(new, weights=new.weight * like_it[new.y])
    on_new = usual_metrics.weighted(new, fresh)

    if design.level != "window":
        draws = [usual_metrics.weighted(design, own) for own in made]
        (true,) = by_recording(new, [on_new])[1]
        true = replace(true, weights=true.weights * like_it[new.y[first_of(new.recording)]])
        for name, found in usual_metrics.estimates(*by_recording(design, draws)).items():
            if (value := target.metrics[name].score(true)) is not None:
                yield from covers(f"by_recording: {name}", found, Estimate(value=value, ci=None))

    if (found := reliability(design, made, 1)) and (true := reliability(alike, [fresh], 1)):
        yield from covers("reliability: brier", found.brier, true.brier)
        yield from covers("reliability: slope", found.slope, true.slope)
        yield "reliability: has a slope", bool(found.slope and found.slope.ci)
        if found.balanced and true.balanced:
            yield from covers("reliability: balanced", found.balanced.brier, true.balanced.brier)
        points = {(p.label, int(5 * p.predicted)): p.observed for p in true.curve}
        for p in found.curve:
            key = p.label, int(5 * p.predicted)
            yield from covers("reliability: curve", p.observed, points.get(key))

    columns = {name: as_values(cells.astype(str)) for name, cells in covariates.items()}
    rows = subgroups(design, columns, {"model": made}).subgroups
    for row in rows:
        for name, found in ((target.metric, row.new_subjects), ("mae", row.mae)):
            if found:
                true = Estimate(value=target.metrics[name].score(on_new), ci=None)
                yield from covers(f"subgroups: {name}", found, true)
    if any(row.comparisons for row in rows):
        yield "subgroups: a false difference", any(row.differs for row in rows)
    if study.effect > 1.5:  # now the features of one sex are those of other windows
        men = np.flatnonzero(covariates["sex"] == "m")
        X[men] = X[rng.permutation(men)]
        failing = {"model": predicted(X, design.truth, design.weight, splits)}
        rows = [r for r in subgroups(design, columns, failing).subgroups if r.level == "m"]
        if rows and rows[0].comparisons:
            yield "subgroups: a failing sex is found", rows[0].differs == "worse"


def main(cohorts: int = 800, seed: int = 0) -> None:
    rng, rows = np.random.default_rng(seed), []
    for number in range(cohorts):
        while (study := Study.drawn(rng)).planted not in ("nothing", "effect"):
            pass
        # Half have an effect. Pairs that nobody declared are not independent people.
        study = replace(study, planted="effect", effect=rng.uniform(0.5, 3) * (number % 2))
        study.relatives = study.relatives.replace("undeclared", "matched")
        size = "8-15" if study.people < 16 else "16-35" if study.people < 36 else "36-72"
        kinds = ["all", size, "effect" if study.effect else "none", f"{study.classes} classes"]
        rows += [(name, kind, holds) for name, holds in outcomes(study, rng) for kind in kinds]
    table = pd.DataFrame(rows, columns=["measure", "kind", "holds"])
    rates = 100 * table.pivot_table("holds", "measure", "kind")
    rates["count"] = table[table["kind"] == "all"].groupby("measure").size()
    print(rates.rename(columns={"1 classes": "numbers"}).round(1).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
