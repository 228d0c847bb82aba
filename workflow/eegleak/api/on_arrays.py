"""The verdict on arrays in memory."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import JsonValue

from eegleak.analyses.ladder.compute import ladder, of_one_person
from eegleak.analyses.verdict import relabel
from eegleak.api.arguments import WITHIN_A_PERSON, check, covariate_table
from eegleak.api.arrays import Arrays, read_arrays
from eegleak.claims import EXTERNAL, NEW_PEOPLE, NEW_SITES
from eegleak.cohort import checks, losses, numeric_labels
from eegleak.cohort.results import Dropped
from eegleak.core.design import Design
from eegleak.core.errors import InputError, suggestion
from eegleak.core.findings import finding
from eegleak.external.on_arrays import on_external
from eegleak.external.overlap import Sample
from eegleak.fitting import inner_splits
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import refit_draws
from eegleak.fitting.side_by_side import side_by_side
from eegleak.models.building import check_kind, kind_of, seeded
from eegleak.models.prefitted import prefitted_steps
from eegleak.models.simplest import SIMPLEST
from eegleak.report.checklist import checklist
from eegleak.report.in_memory import InMemory, summarised, summarised_alone
from eegleak.sources.table_rows import THE_ONE_PERSON
from eegleak.statistics.usual_metrics import positive_class
from eegleak.within_person.run import within_people

UNSEEN = (
    "eegleak cannot see how the features were made, so this assumes that no scaling, PCA, "
    "selection or pretraining was fitted across subjects to make them."
)


def verdict(
    features: ArrayLike,
    labels: ArrayLike,
    subjects: ArrayLike | None = None,
    estimator: Any = None,
    *,
    claim: str | None = None,
    external: tuple[ArrayLike, ArrayLike, ArrayLike] | None = None,
    recordings: ArrayLike | None = None,
    sessions: ArrayLike | None = None,
    trials: ArrayLike | None = None,
    times: ArrayLike | None = None,
    families: ArrayLike | None = None,
    stimuli: ArrayLike | None = None,
    sites: ArrayLike | None = None,
    covariates: Mapping[str, ArrayLike] | pd.DataFrame | None = None,
    label_type: str | None = None,
    positive: Any = None,
    distinct_ids: bool = False,
    time_gap: int = checks.TABLE_GAP_WINDOWS,
    folds: int = 6,
    repeats: int = 10,
    seed: int = 42,
    n_jobs: int = 1,
) -> dict[str, JsonValue]:
    """Say what a model scores on new people, and whether a window split inflates that.

    It runs the workflow's checks on your arrays, each of which has one row a window. It cannot see
    a step that you fitted before you called it, so put scaling and selection inside `estimator`.

    Parameters
    ----------
    features : array_like
        What the estimator takes, most often as (windows, features).
    labels : array_like
        Classes, or numbers.
    subjects : array_like, optional
        Whose each window is. With a `claim` within a person, one person needs none.
    estimator : scikit-learn estimator, optional
        Any classifier, regressor or pipeline. The default is the built-in logistic regression or,
        for numbers, ridge regression.
    claim : str, optional
        Which score leads the text, as in a config. The claims within a person need `times` or
        `trials`, and "next_session" needs `sessions`.
    external : tuple, optional
        Another cohort's (features, labels, subjects), which is only tested on.
    recordings : array_like, optional
        Which of a person's recordings each window is from.
    sessions : array_like, optional
        Which of their visits it is from.
    trials : array_like, optional
        Which trial it is from.
    times : array_like, optional
        Seconds within the recording. They allow the score on new data from known people.
    families : array_like, optional
        People who share a value stay in one fold. None stands for no family.
    stimuli : array_like, optional
        What was shown. It adds the score on new people with new stimuli.
    sites : array_like, optional
        Where it was recorded. It adds the score on new sites.
    covariates : mapping or DataFrame, optional
        Such as age and sex. They are tested for a link with the label, and adjusted for.
    label_type : str, optional
        "class" or "number". With numbers the score is R², and a regressor implies them.
    positive : str or int, optional
        Of two classes, the one whose recall is the sensitivity.
    distinct_ids : bool
        Declares that ids such as 3 and 3.0 are different people. Otherwise they are refused.
    time_gap : int
        Windows between blocks of time.
    folds : int
        How many folds of people.
    repeats : int
        How often the folds are drawn.
    seed : int
        Every random choice derives from it.
    n_jobs : int
        The number of processes that fit, or -1 for one on every core. It changes no result.

    Returns
    -------
    dict
        An entry of `verdict` in summary.json, with its `text` and `threats`. Added to it are
        `ladder`, `findings`, `skipped`, `checklist` and, given covariates or sites, `adjusted`.

    Examples
    --------
    Here the features tell people apart, and say nothing about their label.

    >>> import eegleak, numpy as np
    >>> rng = np.random.default_rng(0)
    >>> subjects = np.repeat(range(20), 10)
    >>> X = rng.normal(size=(20, 30))[subjects] + rng.normal(size=(200, 30))
    >>> result = eegleak.verdict(X, subjects % 2, subjects, repeats=2)
    >>> result["above_chance"], result["inflated"]
    (False, True)
    """
    held_out = {"subject_held_out": {"folds": folds}}
    check(seed=seed, repeats=repeats, time_gap=time_gap, protocols=held_out)
    if claim != EXTERNAL.name:
        check(claim=claim)
    elif external is None:
        raise InputError("claim: external needs external=(features, labels, subjects). Add it.")
    if subjects is None:
        if claim not in WITHIN_A_PERSON:
            raise InputError(
                "subjects: say whose each window is. If all are one person's, pass "
                'claim="same_session" or claim="next_session".'
            )
        subjects = np.full(np.shape(features)[:1], THE_ONE_PERSON)
    named = {"label": labels, "subject": subjects, "recording": recordings, "session": sessions}
    named |= {"trial": trials, "onset": times, "family": families, "stimulus": stimuli}
    label_type = _label_type(estimator, label_type)
    own = read_arrays(features, named | {"site": sites}, label_type, distinct_ids)
    windows, X, table, dropped, findings, _ = own
    typed = covariate_table(np.shape(features)[0], covariates)
    other = (
        _read_external(external, own, label_type, distinct_ids) if external is not None else None
    )
    copies, noted = checks.of_features(windows, table, "leave it out of the features")
    design = Design.of(windows, times is not None, gap_windows=time_gap, copies=copies)
    may_be_alone = claim not in (NEW_PEOPLE.name, NEW_SITES.name)
    remedy = 'pass label_type="number"'
    findings += numeric_labels.check_classes("subjects", design, remedy, may_be_alone)
    typed = typed.iloc[windows["row"]].reset_index(drop=True)
    screened = checks.screen(windows, design, table, typed, dropped)
    design, findings = screened.design, [*findings, *noted, *screened.findings]
    findings += losses.findings(design, dropped, {*dropped["subject"]} - {*design.subjects})
    positive = None if positive is None else str(positive)
    positive_class(design.classes, positive)

    simplest = SIMPLEST[label_type]
    name = simplest.__name__ if estimator is None else type(estimator).__name__
    model = seeded(simplest() if estimator is None else estimator, seed)
    learner = Learner(name, model, X, design.truth, seed, weight=design.weight)
    findings += [*prefitted_steps(name, model), *inner_splits.findings_of(name, model, len(X))]
    with side_by_side(n_jobs, "Within people"):
        within = within_people(
            design, windows, lambda: replace(learner), WITHIN_A_PERSON, claim, positive
        )
    claimed, refits = [within], None
    if not design.is_one_person:
        with side_by_side(n_jobs, "New people"):
            refits = refit_draws(design, learner.predict_each, folds, seed, range(repeats))
        with side_by_side(n_jobs, "Against chance"):
            test = relabel.on_arrays(design, learner, folds)
    if not learner.converged:
        message = f"'{name}' did not converge in some fits, so its score may be too low."
        findings.append(finding("not_converged", message))
    if other:
        training, samples = Sample(windows, design, table), other.X if X.ndim > 2 else None
        with side_by_side(n_jobs, "External cohort"):
            claimed.append(
                on_external(
                    learner, training, other.windows, other.table, samples, refits, positive
                )
            )
        findings += other.findings
    reasons = [Dropped(**row) for row in dropped.to_dict("records")]
    leading = claim or (EXTERNAL.name if other else None)
    cohort = InMemory(design, typed, findings, screened.links, reasons, leading)
    if refits is None:
        summary, steps = summarised_alone(cohort, learner, claimed), of_one_person(within)
    else:
        with side_by_side(n_jobs, "Other checks"):
            summary = summarised(cohort, refits, learner, test, folds, positive, claimed=claimed)
        steps = ladder(design, refits)
    (entry,) = summary.verdict
    entry.text += f" {UNSEEN}"
    return {
        **entry.model_dump(),
        "ladder": steps.model_dump() if steps else None,
        "findings": [found.model_dump() for found in summary.findings],
        "skipped": [skipped.model_dump() for skipped in summary.skipped],
        "checklist": [row.model_dump() for row in checklist(summary)],
        "adjusted": summary.adjusted[0].model_dump() if summary.adjusted else None,
    }


def _read_external(given: Any, training: Arrays, label_type: str, distinct_ids: bool) -> Arrays:
    if not isinstance(given, tuple | list) or len(given) != 3 or any(x is None for x in given):
        raise InputError("external: give the other cohort as (features, labels, subjects).")
    features, labels, subjects = given
    try:
        other = read_arrays(
            features, {"label": labels, "subject": subjects}, label_type, distinct_ids
        )
    except InputError as error:
        raise InputError(f"external: {error}") from None
    if not (training.has_names and other.has_names):
        # Columns without names can only be matched by their place.
        if other.X.shape[1:] != training.X.shape[1:]:
            raise InputError(
                f"external: each window has the shape {other.X.shape[1:]}, where the model takes "
                f"{training.X.shape[1:]}. Give both cohorts the same features, in the same order."
            )
        other.table.columns = training.table.columns
    if lost := other.dropped["windows"].sum():
        message = f"The external cohort's rows without any feature are left out ({lost:,})."
        other.findings.append(finding("dropped_windows", message))
    return other


def _label_type(estimator: Any, given: str | None) -> str:
    label_type = given or ("number" if kind_of(estimator) == "regressor" else "class")
    if label_type not in SIMPLEST:
        raise InputError(f"label_type: '{given}' is unknown. {suggestion(label_type, SIMPLEST)}")
    check_kind(estimator, label_type)
    return label_type
