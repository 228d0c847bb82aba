"""The workflow's threats and checklist for a cohort in memory: for Python and the validation."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from eegleak.analyses.adjusted.compute import adjusted
from eegleak.analyses.covariates.compute import alone
from eegleak.analyses.settings import DatasetSettings, StoredSettings
from eegleak.analyses.summary import FORMAT, Data, Summary
from eegleak.analyses.verdict import Verdict
from eegleak.analyses.verdict.decision import add_claims, of_one_person, verdict
from eegleak.claims import HARDER
from eegleak.cohort import checks
from eegleak.cohort.results import Dropped, StudyDesign
from eegleak.core.claim_scores import Claimed
from eegleak.core.design import Design
from eegleak.core.errors import NotApplicable
from eegleak.core.findings import Finding, Link
from eegleak.core.results import Skipped
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import Refits, Shortcut
from eegleak.relabelling.chance import ChanceTest
from eegleak.report.threats import name_threats
from eegleak.splits.protocols import make_folds
from eegleak.statistics.units import units_of


class InMemory(NamedTuple):
    """`covariates` are text, as if they had been typed. `claim` is the one that leads."""

    design: Design
    covariates: pd.DataFrame
    findings: list[Finding]
    links: list[Link]
    dropped: Sequence[Dropped] = ()
    claim: str | None = None


def screened(design: Design, X: np.ndarray, covariates: pd.DataFrame | None = None) -> InMemory:
    """For a cohort that has no window table. Use the design that comes back."""
    windows = pd.DataFrame(
        {
            "subject": np.array(design.subjects)[design.subject],
            "recording": "",
            "label": np.array(design.classes)[design.y] if design.values is None else design.values,
            "onset": np.nan,
            "duration": np.nan,
        }
    )
    typed = pd.DataFrame(covariates).reset_index(drop=True).reindex(windows.index)
    typed = typed.astype(str).where(typed.notna())
    found = checks.screen(windows, design, pd.DataFrame(X), typed)
    return InMemory(found.design, typed, found.findings, found.links)


def summarised(
    cohort: InMemory,
    refits: Refits,
    learner: Learner,
    test: ChanceTest,
    folds: int,
    positive: str | None = None,
    quick: Shortcut | None = None,
    claimed: Sequence[Claimed] = (),
) -> Summary:
    """As much of a summary as one model's verdict and its threats need."""
    predict, seed = quick(learner) if quick else learner.predict_each, learner.seed
    design, name = cohort.design, learner.name
    summary = _described(cohort, name, seed)
    for claim in HARDER:
        if not claim.is_crossed and units_of(design, claim) is not None:  # else the draws have it
            try:
                (refits.harder[claim],) = predict(
                    [make_folds(design, claim.protocol, {}, seed)], [0]
                )
            except NotApplicable as reason:
                summary.skipped.append(Skipped(analysis=claim.protocol, reason=str(reason)))
    if not cohort.covariates.empty:
        with suppress(NotApplicable):
            summary.covariates = alone(design, cohort.covariates, folds, seed, quick)
    with suppress(NotApplicable):
        summary.adjusted = adjusted(design, cohort.covariates, {name: refits.predictions}).adjusted
    return _concluded(summary, verdict(design, refits, name, positive, test), claimed)


def summarised_alone(cohort: InMemory, learner: Learner, claimed: Sequence[Claimed]) -> Summary:
    """The same for a cohort of one person."""
    summary = _described(cohort, learner.name, learner.seed)
    return _concluded(summary, of_one_person(cohort.design, learner.name), claimed)


def _concluded(summary: Summary, entry: Verdict, claimed: Sequence[Claimed]) -> Summary:
    add_claims(entry, list(claimed))
    summary.verdict = [entry]
    summary.findings += [found for own in claimed for found in own.findings]
    summary.skipped += [skipped for own in claimed for skipped in own.skipped]
    name_threats(summary)
    return summary


def _described(cohort: InMemory, model: str, seed: int) -> Summary:
    """As a table of features would be, before any analysis."""
    design = cohort.design
    classes = design.classes if design.values is None else []
    data = {
        "simulated": False,
        "is_published_eegmat": False,
        "subjects": len(design.subjects),
        "recordings": design.recording.max() + 1,
        "windows": len(design),
        "features": 0,  # no threat counts them
        "classes": dict(zip(classes, design.counts.sum(axis=0), strict=False)),
        "subjects_by_class": dict(zip(classes, (design.counts > 0).sum(axis=0), strict=False)),
        "dropped": cohort.dropped,
        **dict.fromkeys(["channels", "window_seconds", "sampling_rates"]),
    }
    return Summary(
        format=FORMAT,
        data=Data.model_validate(data),
        design=StudyDesign(
            label_type="class" if classes else "number",
            label_level=design.level,
            units=design.group.max() + 1,
            covariates=list(map(str, cohort.covariates)),
            time_order=design.start is not None,
            time_gap=None,
            time_unit="rows",
        ),
        settings=StoredSettings(
            name=model,
            seed=seed,
            dataset=DatasetSettings(kind="table"),
            classifiers=[model],
            claim=cohort.claim,
        ),
        findings=list(cohort.findings),
        links=cohort.links,
        skipped=[],
        versions={},
    )
