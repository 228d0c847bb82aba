"""The jobs that score a classifier after erasure, and check that the erasure worked."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from eegleak.analyses.erasure import Erasure, ErasureCheck, Results
from eegleak.analyses.identity.compute import probe, sample
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design, distinct_in
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds, deal
from eegleak.core.results import Skipped
from eegleak.core.seeds import stream
from eegleak.fitting.budget import Budget
from eegleak.models.building import Classifier
from eegleak.scoring.scores import person_scores
from eegleak.scoring.targets import target_of
from eegleak.splits.held_out import random_windows, subject_held_out
from eegleak.statistics.intervals import estimate

LEAST_SHARE_LEFT = 0.25
RANK_TOLERANCE = 1e-9


def run(
    cohort: Cohort, classifier: Classifier, budget: Budget, protocol: str, folds: int
) -> Results:
    cohort.design.need_several_people()
    design = cohort.design
    _check(design, cohort.matrix)
    learner, _ = budget.learner(classifier, cohort)
    if classifier.model.input != "features":
        raise NotApplicable("it erases from features, which this model does not use")
    rng = stream(classifier.seed, "erasure", protocol)
    if protocol == "random_window":
        split = Folds.partition(deal(design.y, folds, rng), np.arange(len(design)))
    else:
        split = subject_held_out(design, folds, rng)

    predicted: dict[str, list[np.ndarray]] = {"plain": [], "erased": [], "random": []}
    for index, (train, _) in enumerate(split.rows()):
        for name, X in versions(learner.X, design.subject, train, rng):
            predicted[name].append(replace(learner, X=X).fit_fold(split, index, False).predicted)
    collect, labels = target_of(design.truth).collect, (design.truth, design.weight)
    recalls = {
        name: person_scores(design, collect(split, np.concatenate(parts), None, *labels))[None]
        for name, parts in predicted.items()
    }
    entry = Erasure(
        classifier=classifier.name,
        protocol=protocol,
        **{name: estimate(design, values).value for name, values in recalls.items()},
        beyond_random=estimate(design, recalls["random"] - recalls["erased"]).as_difference(),
    )
    return Results(erasure=[entry])


def run_check(cohort: Cohort, seed: int) -> Results:
    """The job that asks a linear and a nonlinear probe whether the erasure worked."""
    cohort.design.need_several_people()
    dimensions = _check(cohort.design, cohort.matrix)
    design, X, why = sample(cohort.design, cohort.matrix, seed)
    rng = stream(seed, "erasure check")
    split = random_windows(design.subject, rng, 1, 0.2, None)
    train, test = split.rows()[0]
    neighbours = make_pipeline(StandardScaler(), KNeighborsClassifier(min(5, len(train))))
    linear, nonlinear = {}, {}
    for name, version in versions(X, design.subject, train, rng):
        learner = probe(version, design, seed)
        linear[name], nonlinear[name] = (
            np.mean(own.predict(split).predicted == design.subject[test])
            for own in (learner, replace(learner, estimator=neighbours))
        )
    people = len(design.subjects)
    check = ErasureCheck(
        rank=people - 1,
        dimensions=dimensions,
        chance=1 / people,
        linear=linear,
        nonlinear=nonlinear,
    )
    skipped = Skipped(analysis="erasure", reason=f"from the check of the erasure, {why}")
    return Results(erasure_check=check, skipped=[skipped] if why else [])


def versions(
    X: np.ndarray, person: np.ndarray, train: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[str, np.ndarray]]:
    """All rows as they are, with identity erased, and with as much erased at random.

    This is LEACE (Belrose et al. 2023): whiten, remove the span of the people's means, and undo
    the whitening. Everything is fitted on the training rows.
    """
    X = SimpleImputer(strategy="median", keep_empty_features=True).fit(X[train]).transform(X)
    yield "plain", X
    whitened, restore = _whitened(X, train)
    means = np.array(
        [whitened[train[person[train] == p]].mean(axis=0) for p in np.unique(person[train])]
    )
    _, strength, directions = np.linalg.svd(means, full_matrices=False)
    identity = directions[strength > np.sqrt(RANK_TOLERANCE)].T
    control = np.linalg.qr(rng.standard_normal(identity.shape))[0]
    for name, basis in (("erased", identity), ("random", control)):
        yield name, X - whitened @ basis @ basis.T @ restore


def _whitened(X: np.ndarray, train: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scaler = StandardScaler().fit(X[train])
    scaled = scaler.transform(X)
    variance, axes = np.linalg.eigh(scaled[train].T @ scaled[train] / len(train))
    used = variance > RANK_TOLERANCE * variance.max()
    spread, axes = np.sqrt(variance[used]), axes[:, used]
    return scaled @ axes / spread, (axes * spread).T * scaler.scale_


def _check(design: Design, X: np.ndarray) -> int:
    """Refuse where erasure would mean nothing. Return the number of independent dimensions."""
    if 2 * (distinct_in(design.subject, design.label) == 1).sum() > len(design.subjects):
        raise NotApplicable("with one label a person, identity cannot be erased without the label")
    filled = SimpleImputer(strategy="median", keep_empty_features=True).fit_transform(X)
    dimensions, rank = _whitened(filled, np.arange(len(X)))[0].shape[1], len(design.subjects) - 1
    if dimensions - rank < max(2, LEAST_SHARE_LEFT * dimensions):
        raise NotApplicable(
            f"erasing {rank + 1} people takes up to {rank} dimensions, and the features have "
            f"{dimensions}, so too little would remain"
        )
    return dimensions
