"""The verdict on arrays in memory."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import JsonValue

from eegleak.analyses.ladder import Ladder
from eegleak.analyses.ladder.compute import ladder, of_one_person
from eegleak.analyses.summary import Summary
from eegleak.analyses.verdict import relabel
from eegleak.api.arguments import WITHIN_A_PERSON, check, covariate_table, window_table
from eegleak.claims import NEW_PEOPLE, NEW_SITES
from eegleak.cohort import checks, losses, numeric_labels
from eegleak.cohort.accounting import EVERY_VALUE
from eegleak.cohort.results import Dropped
from eegleak.core.claim_scores import Claimed
from eegleak.core.design import Design
from eegleak.core.errors import InputError, listing, suggestion
from eegleak.core.findings import Finding, finding
from eegleak.fitting import inner_splits
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import refit_draws
from eegleak.models.building import check_kind, kind_of, seeded
from eegleak.models.prefitted import prefitted_steps
from eegleak.models.simplest import SIMPLEST
from eegleak.report.checklist import checklist
from eegleak.report.in_memory import InMemory, summarised, summarised_alone
from eegleak.sources import ids, people
from eegleak.sources.parted_ids import pieces
from eegleak.sources.table_rows import THE_ONE_PERSON
from eegleak.statistics.usual_metrics import positive_class
from eegleak.tables.unknown import check_no_codes, unknown_among
from eegleak.within_person.run import within_people

SAMPLES_FOR_CHECKS = 1000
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
) -> dict[str, JsonValue]:
    """Say what a classifier scores on new people, and whether a window split inflates that.

    Every array has one row a window. `estimator` is any scikit-learn classifier or pipeline, by
    default the built-in logistic regression; put all scaling and selection inside it. `times`
    (seconds within a recording) allows the score on new data from known people, whose time
    blocks are `time_gap` windows apart. People who share a value of `families` stay in one fold.
    `stimuli` and `sites` add the scores on new stimuli and new sites. `covariates`, such as age and
    sex, are tested for a link with the label, and adjusted for. Ids such as 3 and 3.0 are refused
    unless `distinct_ids` says that they are different people. `positive` names the class whose
    recall is the sensitivity. With a regressor, or with `label_type="number"`, the labels are
    numbers, the score is R², and the default model is the built-in ridge regression.

    `claim` says which score leads the text, as in a config. The claims within a person need `times`
    or `trials`, and next_session needs `sessions`. With either, one person needs no `subjects`.

    Returns a dict like an entry of `verdict` in summary.json, with its `threats`. Added to it are
    `ladder`, `findings`, `skipped`, `checklist` and, given covariates or sites, `adjusted`.
    """
    held_out = {"subject_held_out": {"folds": folds}}
    check(seed=seed, repeats=repeats, time_gap=time_gap, protocols=held_out, claim=claim)
    X = np.asarray(features, dtype=float)
    if X.ndim < 2 or np.isinf(X).any():
        raise InputError("features: give one row of finite numbers for each window.")
    if subjects is None:
        if claim not in WITHIN_A_PERSON:
            raise InputError(
                "subjects: say whose each window is. If all are one person's, pass "
                'claim="same_session" or claim="next_session".'
            )
        subjects = np.full(len(X), THE_ONE_PERSON)
    named = {"label": labels, "subject": subjects, "recording": recordings, "session": sessions}
    named |= {"trial": trials, "onset": times, "family": families, "stimulus": stimuli}
    label_type = _label_type(estimator, label_type)
    windows = window_table(len(X), named | {"site": sites})
    typed = covariate_table(len(X), covariates)
    is_empty = np.isnan(X).reshape(len(X), -1).all(axis=1)[windows["row"]]
    if is_empty.all():
        raise InputError("features: every value is NaN. Give the windows' features.")
    lost, windows = windows[is_empty], windows[~is_empty].reset_index(drop=True)
    findings = _check_ids(windows, distinct_ids)
    if label_type == "number":
        windows = numeric_labels.with_numbers("labels", windows, ".")
        lost = lost.assign(label=EVERY_VALUE)
    elif unknown := unknown_among(windows["label"].unique()):
        raise InputError(
            f"labels: {listing(map(repr, unknown))} usually means that the label is not known. "
            "Leave those rows out or, if it is a class, rename it."
        )
    else:
        ids.check_labels("labels", windows["label"].unique())
    X = X[windows["row"]]

    table = pd.DataFrame(X if X.ndim == 2 else X.reshape(len(X), -1)[:, :SAMPLES_FOR_CHECKS])
    if isinstance(features, pd.DataFrame) and features.columns.is_unique:
        table.columns = features.columns
    table = table.rename(columns=str)
    check_no_codes("features", table)
    copies, noted = checks.of_features(windows, table, "leave it out of the features")
    design = Design.of(windows, times is not None, gap_windows=time_gap, copies=copies)
    may_be_alone = claim not in (NEW_PEOPLE.name, NEW_SITES.name)
    remedy = 'pass label_type="number"'
    findings += numeric_labels.check_classes("subjects", design, remedy, may_be_alone)
    typed = typed.iloc[windows["row"]].reset_index(drop=True)
    dropped = lost.groupby(["subject", "label"], as_index=False).agg(windows=("row", "size"))
    dropped["reason"] = "without any feature"
    screened = checks.screen(windows, design, table, typed, dropped)
    design, findings = screened.design, [*findings, *noted, *screened.findings]
    findings += losses.findings(design, dropped, {*lost["subject"]} - {*design.subjects})
    positive = None if positive is None else str(positive)
    positive_class(design.classes, positive)

    simplest = SIMPLEST[label_type]
    name = simplest.__name__ if estimator is None else type(estimator).__name__
    model = seeded(simplest() if estimator is None else estimator, seed)
    learner = Learner(name, model, X, design.truth, seed, weight=design.weight)
    findings += [*prefitted_steps(name, model), *inner_splits.findings_of(name, model, len(X))]
    within = within_people(
        design, windows, lambda: replace(learner), WITHIN_A_PERSON, claim, positive
    )
    reasons = [Dropped(**row) for row in dropped.to_dict("records")]
    cohort = InMemory(design, typed, findings, screened.links, reasons, claim)
    if design.is_one_person:
        summary, steps = summarised_alone(cohort, learner, [within]), of_one_person(within)
    else:
        summary, steps = _on_new_people(cohort, learner, folds, repeats, positive, [within])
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


def _on_new_people(
    cohort: InMemory,
    learner: Learner,
    folds: int,
    repeats: int,
    positive: str | None,
    claimed: list[Claimed],
) -> tuple[Summary, Ladder]:
    design = cohort.design
    refits = refit_draws(design, learner.predict_each, folds, learner.seed, range(repeats))
    test = relabel.on_arrays(design, learner, folds)
    if not learner.converged:
        message = f"'{learner.name}' did not converge in some fits, so its score may be too low."
        cohort.findings.append(finding("not_converged", message))
    summary = summarised(cohort, refits, learner, test, folds, positive, claimed=claimed)
    return summary, ladder(design, refits)


def _label_type(estimator: Any, given: str | None) -> str:
    label_type = given or ("number" if kind_of(estimator) == "regressor" else "class")
    if label_type not in SIMPLEST:
        raise InputError(f"label_type: '{given}' is unknown. {suggestion(label_type, SIMPLEST)}")
    check_kind(estimator, label_type)
    return label_type


def _check_ids(windows: pd.DataFrame, distinct: bool) -> list[Finding]:
    """Refuse what the workflow refuses, and tidy the ids in place as it does."""
    declaration = "pass distinct_ids=True"
    findings = []
    for column, argument in (("subject", "subjects"), ("stimulus", "stimuli")):
        if column in windows:
            findings += ids.check_ids(argument, windows[column], column, distinct, declaration)
            windows[column] = windows[column].str.strip().str.normalize("NFC")
    for column in ("site", "session"):
        named = windows[column].dropna().unique()
        findings += ids.check_known(f"{column}s", column, named, distinct, declaration)
    if "family" not in windows:
        joining = pieces(windows["subject"], windows["label"])
        findings += ids.check_joining("subjects", joining, distinct, declaration)
    else:
        cells = windows["family"].str.strip().replace("", None)
        ids.check_ids("families", cells.dropna(), "family", distinct, declaration)
        windows["family"], noted = people.families("families", windows["subject"], cells, distinct)
        findings += noted
    return findings
