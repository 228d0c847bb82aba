"""The two jobs of each model. They are apart so that another number of draws refits nothing."""

from functools import cached_property
from pathlib import Path

from eegleak.claims import EXTERNAL
from eegleak.cohort.loading import Cohort
from eegleak.cohort.results import Timing
from eegleak.core.claim_scores import Claimed
from eegleak.core.design import Design
from eegleak.core.errors import NotApplicable
from eegleak.core.findings import Finding
from eegleak.core.record import Record
from eegleak.core.results import Sections, Skipped
from eegleak.external import fit, scores
from eegleak.external.overlap import Compared
from eegleak.fitting.by_fold import using
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import Drawn, Refits, by_classifier, recalls_of
from eegleak.models.building import Classifier
from eegleak.scoring.saved_predictions import prediction_table, read_predictions

FOLDS_OF = {"subject_held_out": "held_out", "random_window": "windows"}


class Gathered(Record):
    """The description of the external cohort. `classes` are the training cohort's."""

    classes: list[str]
    timing: Timing
    compared: Compared
    findings: list[Finding]


class ExternalCohort(Cohort):
    """Its `design` numbers the classes as the models do, and `own_design` only those it has."""

    @cached_property
    def gathered(self) -> Gathered:
        return Gathered.model_validate_json(self.description.read_bytes())

    @cached_property
    def own_design(self) -> Design:
        return Design.of(self.windows, **dict(self.gathered.timing))

    @cached_property
    def design(self) -> Design:
        return scores.with_classes(self.own_design, self.gathered.classes)


def predict(
    training: Cohort,
    other: ExternalCohort,
    classifier: Classifier,
    predictions: Path,
    threads: int = 1,
) -> Sections:
    result, made = Sections(), None
    try:
        if classifier.model.predictions:
            raise NotApplicable("its predictions were made elsewhere, so eegleak cannot train it")
        learner = Learner.of(classifier, training)
        with using(threads):
            made, result.findings = fit.predicted(learner, training.design, other.model_input())
    except NotApplicable as why:
        entry = Skipped(analysis=EXTERNAL.name, classifier=classifier.name, reason=str(why))
        result.skipped = [entry]
    table = prediction_table(other, made)
    table["in_both"] = table["subject"].isin(other.gathered.compared.in_both)
    table.to_parquet(predictions, index=False)
    return result


def score(
    training: Cohort,
    other: ExternalCohort,
    name: str,
    fitted: Path,
    predictions: Path,
    draws: list[Path],
    drawn: list[Path],
    saved: list[Path],
    positive: str | None,
    seed: int,
    says_findings: bool,
) -> Claimed:
    """`draws`, `drawn` and `saved` are the training cohort's, as the verdict reads them.

    One model's job `says_findings` about the cohort, so that they stand once.
    """
    before = Sections.model_validate_json(fitted.read_bytes())
    result = Claimed(classifier=name, skipped=before.skipped)
    if not before.skipped:
        made, refits = read_predictions(predictions, other), _refits(training, draws, drawn, saved)
        designs, compared = (training.design, other.own_design), other.gathered.compared
        result = scores.claimed(name, *designs, made, compared, refits, positive, seed)
    shared = [*other.gathered.findings, *result.findings] if says_findings else []
    result.findings = [*shared, *before.findings]
    return result


def _refits(training: Cohort, draws: list[Path], drawn: list[Path], saved: list[Path]) -> Refits:
    """For a model that is not refitted, the protocols stand in for the draws."""
    results = (Drawn.model_validate_json(path.read_bytes()) for path in draws)
    for refits in by_classifier(results).values():
        made_in_draws = (read_predictions(path, training) for path in drawn)
        refits.predictions = [made for made in made_in_draws if len(made.row)]
        return refits
    refits = Refits({})
    for path in saved:
        if len((made := read_predictions(path, training)).row):
            folds = FOLDS_OF[path.parent.name]
            refits.recalls[folds] = recalls_of(training.design, folds, made)[None]
            refits.predictions += [made] if folds == "held_out" else []
    return refits
