"""The job that scores one classifier under one protocol, and saves its predictions."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.errors import InputError, NotApplicable
from eegleak.core.findings import Finding, finding
from eegleak.core.folds import Folds
from eegleak.fitting import inner_splits
from eegleak.fitting.by_fold import Task, predictions_of
from eegleak.fitting.learner import Learner
from eegleak.models.building import Classifier, build
from eegleak.models.prefitted import prefitted_steps
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.results import Candidate, Evaluated, Scores, Tuning
from eegleak.scoring.saved_predictions import prediction_table
from eegleak.scoring.scores import summarise
from eegleak.scoring.targets import target_of
from eegleak.splits.outside import imported_predictions


def tasks(cohort: Cohort, classifier: Classifier, masks: Path) -> list[Task]:
    """The model on the protocol's folds and, if it is tuned, each of its settings too."""
    learner, folds = Learner.of(classifier, cohort), Folds.load(masks)
    fixed = [Task(candidate, folds) for _, candidate in learner.candidates() if learner.grid]
    return [Task(learner, folds, with_scores=True), *fixed]


def run(
    cohort: Cohort,
    classifier: Classifier,
    protocol: str,
    masks: Path,
    predictions: Path,
    imported: Path | None = None,
    fitted: Sequence[Path] = (),
) -> Evaluated:
    design, folds, name = cohort.design, Folds.load(masks), classifier.name
    folds_id = str(np.load(masks)["folds_id"])
    result = Evaluated()
    if not len(folds) or classifier.left_out:  # an earlier job has said why
        prediction_table(cohort, None).to_parquet(predictions, index=False)
        if design.is_one_person and not (imported or classifier.left_out):
            # The claims within a person use this model, and no protocol has folds to show it on.
            result.findings = list(_of_the_model(name, build(classifier), len(design)))
        return result
    if imported:
        made = imported_predictions(imported, cohort.windows, design, folds, folds_id)
    else:
        listed = tasks(cohort, classifier, masks)
        try:
            made, *of_each_setting = predictions_of(listed, fitted)
        except NotApplicable as reason:
            raise InputError(f"classifiers: {reason}. Add people, or remove the model.") from None
        learner = listed[0].learner
        result.findings = list(_findings(learner, protocol))
        if learner.grid:
            result.tuning = [_tuning(learner, protocol, design, made, of_each_setting)]
    scores = summarise(design, made).model_dump()
    result.scores = [Scores(subset="all", protocol=protocol, classifier=name, **scores)]
    prediction_table(cohort, made).assign(folds_id=folds_id).to_parquet(predictions, index=False)
    return result


def _of_the_model(name: str, estimator: object, windows: int) -> Iterator[Finding]:
    yield from inner_splits.findings_of(name, estimator, windows)
    yield from prefitted_steps(name, estimator)


def _findings(learner: Learner, protocol: str) -> Iterator[Finding]:
    yield from _of_the_model(learner.name, learner.estimator, len(learner.y))
    if not learner.converged:
        message = (
            f"'{learner.name}' did not converge in some fits under {protocol}, so its score may be "
            "too low. Scale its input, or allow it more iterations."
        )
        yield finding("not_converged", message, classifier=learner.name)


def _tuning(
    learner: Learner, protocol: str, design: Design, tuned: Predictions, fixed: list[Predictions]
) -> Tuning:
    """Beside each fold's choice, what picking the setting by its test score would have claimed."""
    metric = target_of(design.truth).metric
    nested, *tried = (getattr(summarise(design, made), metric) for made in (tuned, *fixed))
    best = None if nested is None else max(tried)
    return Tuning(
        protocol=protocol,
        classifier=learner.name,
        choices=learner.choices,
        candidates=[
            Candidate(setting=setting, **{metric: score})
            for (setting, _), score in zip(learner.candidates(), tried, strict=True)
        ],
        nested=nested,
        tuned_on_test=best,
        optimism=None if best is None else best - nested,
    )
