"""The jobs that find what drives each model's score, and what gives people away."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from eegleak.analyses.drivers import Drivers, Losses, Results, losses, parts
from eegleak.analyses.drivers.fold_models import fold_models
from eegleak.analyses.drivers.removal import REMOVALS, FromFeatures
from eegleak.analyses.identity import compute as identity
from eegleak.cohort.loading import Cohort
from eegleak.config.built_in_models import entry_named
from eegleak.core.design import ONE_PERSON, Design
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds, deal
from eegleak.core.results import Skipped
from eegleak.core.seeds import stream
from eegleak.core.window_table import feature_names
from eegleak.fitting.budget import Budget, raised_cost
from eegleak.fitting.by_fold import using
from eegleak.fitting.learner import Learner
from eegleak.models.building import Classifier
from eegleak.scoring.class_scores import ratio

PROBE_FOLDS = 4
NO_BANDS = "the bands, since a covariance matrix does not tell frequencies apart"


def run(
    cohort: Cohort,
    classifier: Classifier,
    budget: Budget,
    masks: Path,
    bands: dict[str, tuple[float, float]],
    kept: Sequence[Path] = (),
    threads: int = 1,
) -> Results:
    """`masks` are the folds that hold people out, and `kept` a slow model's fits on them."""
    design, kind, name = cohort.design, classifier.model.input, classifier.name
    if design.is_one_person:
        raise NotApplicable(ONE_PERSON)
    if budget.cost == "none":
        raise NotApplicable("it needs the fitted model, and the predictions were made elsewhere")
    folds, learner = Folds.load(masks), Learner.of(classifier, cohort)
    if not len(folds):
        raise NotApplicable("people could not be held out")
    channels = cohort.described.data.channels
    if kind == "features":
        removed = parts.of_features(_feature_names(cohort), channels, bands)
    else:
        removed = parts.of_channels(channels or [])
    if kind == "raw":
        removed += parts.of_frequencies(learner.X.shape[-1], learner.X.sfreq, bands)
    is_linear = entry_named(name, classifier.label_type).permutes_quickly
    most = losses.MOST_LINEAR_PREDICTIONS if is_linear else losses.MOST_PREDICTIONS
    cost = budget.cost if budget.is_fixed else raised_cost(budget.cost, learner)
    models = fold_models(learner, folds, kept, budget.refit_anyway or cost != "prohibitive")
    with using(threads):
        made = losses.tested(learner, models, design, folds, removed, REMOVALS[kind], most)
    found = losses.losses(design, losses.label_scores(design, folds, made), removed, made)
    no_bands = Skipped(analysis="drivers", classifier=name, reason=NO_BANDS)
    return Results(
        drivers=[Drivers(classifier=name, **dict(found))],
        skipped=[no_bands] if kind == "covariances" else [],
    )


def of_identity(cohort: Cohort, bands: dict[str, tuple[float, float]], seed: int) -> Results:
    if cohort.design.is_one_person:
        raise NotApplicable(ONE_PERSON)
    removed = parts.of_features(_feature_names(cohort), cohort.described.data.channels, bands)
    return Results(identity_drivers=identity_losses(cohort.design, cohort.matrix, removed, seed))


def identity_losses(design: Design, X: np.ndarray, removed: list[parts.Part], seed: int) -> Losses:
    """For the identity probe under a window split, with each person counting equally."""
    has_two = design.counts.sum(axis=1) > 1
    if has_two.sum() < 2:
        raise NotApplicable(
            "what gives people away, since fewer than two people have more than one window"
        )
    # Everyone's windows are of one class here, whose recall is how often the person is named.
    design = replace(design, y=0 * design.y, classes=["all"], values=None)
    if not has_two.all():
        rows = np.flatnonzero(has_two[design.subject])
        design, X = design.subset(rows), X[rows]
    design, X, _ = identity.sample(design, X, seed)
    dealt = deal(design.subject, PROBE_FOLDS, stream(seed, "identity drivers"))
    folds = identity.affordable(Folds.partition(dealt, np.arange(len(design))), design)
    probe, most = identity.probe(X, design, seed), losses.MOST_LINEAR_PREDICTIONS
    made = losses.tested(
        probe, fold_models(probe, folds), design, folds, removed, FromFeatures, most
    )
    who, people = design.subject[np.nonzero(folds.test)[1][made.chosen]], len(design.subjects)
    windows = np.bincount(who, minlength=people)
    named = [ratio(np.bincount(who, own == who, people), windows) for own in made.predicted]
    return losses.losses(design, np.array(named)[..., None], removed, made)


def _feature_names(cohort: Cohort) -> list[str]:
    return feature_names(pq.read_schema(cohort.table).names)
