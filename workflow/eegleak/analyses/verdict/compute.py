"""The job that gives each model's verdict from what the other jobs have fitted."""

from collections.abc import Sequence
from pathlib import Path

from eegleak.analyses.verdict import Results
from eegleak.analyses.verdict.decision import add_claims, best_of, of_one_person, verdict
from eegleak.analyses.verdict.held_out import HeldOutPredictions
from eegleak.analyses.verdict.relabel import ChanceTests
from eegleak.claims import HARDER
from eegleak.cohort.loading import Cohort
from eegleak.core.claim_scores import Claimed
from eegleak.core.design import Design
from eegleak.core.results import Skipped
from eegleak.fitting.refits import Drawn, Refits, by_classifier, recalls_of
from eegleak.relabelling.chance import without_refits
from eegleak.statistics.intervals import estimate

# For a model that is not refitted, these protocols stand in for the draws' folds.
SAVED = {"subject_held_out": "held_out", "random_window": "windows"}


def run(
    cohort: Cohort,
    classifiers: list[str],
    draws: list[Path],
    drawn: list[Path],
    predictions: list[Path],
    is_simulated: bool,
    positive: str | None = None,
    tests: Sequence[Path] = (),
    on_sites: Sequence[Path] = (),
    claimed: Sequence[Path] = (),
) -> Results:
    """`claimed` are the results of the claims that have jobs of their own."""
    others = [Claimed.model_validate_json(path.read_bytes()) for path in claimed]
    if len(cohort.design.subjects) == 1:
        result = Results(verdict=[of_one_person(cohort.design, name) for name in classifiers])
    else:
        held_out = HeldOutPredictions(cohort, drawn, [*predictions, *on_sites])
        result = _on_new_people(cohort.design, classifiers, held_out, draws, tests, positive)
    for entry in result.verdict:
        add_claims(entry, [own for own in others if own.classifier == entry.classifier])
        if is_simulated:
            entry.text = f"Simulated data. {entry.text}"
    result.findings = [found for own in others for found in own.findings]
    result.skipped = [*result.skipped, *(entry for own in others for entry in own.skipped)]
    return result


def _on_new_people(
    design: Design,
    classifiers: list[str],
    held_out: HeldOutPredictions,
    draws: list[Path],
    tests: Sequence[Path],
    positive: str | None,
) -> Results:
    refitted = by_classifier(Drawn.model_validate_json(path.read_bytes()) for path in draws)
    tested = dict.fromkeys(classifiers, without_refits(design))
    for path in tests:
        tested |= ChanceTests.model_validate_json(path.read_bytes()).tests
    result, estimates = Results(verdict=[], skipped=[]), {}
    for name in classifiers:
        refits = refitted.get(name) or Refits(
            {
                folds: recalls_of(design, folds, made)[None]
                for protocol, folds in SAVED.items()
                for made in held_out.saved(name, protocol)
            }
        )
        if "held_out" not in refits.recalls:
            reason = "it needs predictions for the protocol subject_held_out"
            result.skipped.append(Skipped(analysis="verdict", classifier=name, reason=reason))
            continue
        refits.predictions = held_out.of(name)
        refits.harder = {c: made for c in HARDER for made in held_out.saved(name, c.protocol)}
        result.verdict.append(verdict(design, refits, name, positive, tested[name]))
        estimates[name] = estimate(design, refits.recalls["held_out"])
    if len(estimates) > 1:
        result.best = best_of(estimates, design.chance, tested)
    return result
