"""The job that refits a model on one draw of the ladder's folds, for the ladder and the verdict."""

from collections.abc import Sequence
from pathlib import Path

from eegleak.cohort.loading import Cohort
from eegleak.fitting.budget import Budget
from eegleak.fitting.by_fold import Task, predictions_of
from eegleak.fitting.refits import STIMULUS_FOLDS, Drawn, Draws
from eegleak.models.building import Classifier
from eegleak.models.costs import DRAWS
from eegleak.scoring.saved_predictions import prediction_table


def tasks(
    cohort: Cohort,
    classifier: Classifier,
    budget: Budget,
    folds: int,
    draw: int,
    is_asked_for: bool,
    stimulus_folds: int = STIMULUS_FOLDS,
) -> list[Task]:
    """One for each of the draw's sets of folds, or none if the model is too dear for this draw."""
    return _planned(cohort, classifier, budget, folds, draw, is_asked_for, stimulus_folds)[1]


def run(
    cohort: Cohort,
    classifier: Classifier,
    budget: Budget,
    folds: int,
    draw: int,
    is_asked_for: bool,
    predictions: Path,
    stimulus_folds: int = STIMULUS_FOLDS,
    fitted: Sequence[Path] = (),
) -> Drawn:
    # The file stays empty for a model that is not refitted on this draw.
    prediction_table(cohort, None).to_parquet(predictions, index=False)
    drawn, listed = _planned(cohort, classifier, budget, folds, draw, is_asked_for, stimulus_folds)
    if not drawn:
        return Drawn()
    made = predictions_of(listed, fitted)
    prediction_table(cohort, made[drawn.scored[0]]).to_parquet(predictions, index=False)
    return Drawn(draws={classifier.name: drawn.results(made)[0]})


def _planned(
    cohort: Cohort,
    classifier: Classifier,
    budget: Budget,
    folds: int,
    draw: int,
    is_asked_for: bool,
    stimulus_folds: int,
) -> tuple[Draws | None, list[Task]]:
    """The ladder's rungs are most of a draw's fits, so a dear model has them only in the first."""
    cohort.design.need_several_people()
    learner, is_dear = budget.learner(classifier, cohort)
    is_whole = is_asked_for or not is_dear or draw == 0
    if not is_whole and draw >= DRAWS["dear"]:
        return None, []
    drawn = Draws(cohort.design, folds, classifier.seed, [draw], stimulus_folds, is_whole)
    return drawn, [Task(learner, own, at in drawn.scored) for at, own in enumerate(drawn.splits)]
