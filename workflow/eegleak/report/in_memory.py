"""The workflow's threats and checklist for a cohort in memory: for Python and the validation."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from eegleak.analyses.adjusted.compute import adjusted
from eegleak.analyses.covariates.compute import alone
from eegleak.analyses.verdict import Verdict
from eegleak.analyses.verdict.harder import add_harder_tests
from eegleak.cohort import checks
from eegleak.core.design import Design
from eegleak.core.errors import NotApplicable
from eegleak.core.files import Json
from eegleak.core.findings import Finding, Link
from eegleak.evaluation.learner import Learner
from eegleak.evaluation.protocols import make_folds
from eegleak.report.threats import name_threats
from eegleak.statistics.refits import Refits, Shortcut


class InMemory(NamedTuple):
    """`covariates` are text, as if they had been typed."""

    design: Design
    covariates: pd.DataFrame
    findings: list[Finding]
    links: list[Link]
    dropped: Sequence[Json] = ()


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
    typed = pd.DataFrame(covariates).reset_index(drop=True).reindex(windows.index).astype("str")
    found = checks.screen(windows, design, pd.DataFrame(X), typed)
    return InMemory(found.design, typed, found.findings, found.links)


def summary_of(
    cohort: InMemory,
    entry: Verdict,
    refits: Refits,
    learner: Learner,
    folds: int,
    quick: Shortcut | None = None,
) -> Json:
    """As much of a summary as the threats need. `entry` gets them, and its harder tests."""
    predict, seed = quick(learner) if quick else learner.predict_each, learner.seed
    design, name, on_sites = cohort.design, entry.classifier, None
    summary: Json = {
        "data": {
            "subjects": len(design.subjects),
            "windows": len(design),
            "classes": dict(zip(design.classes, design.counts.sum(axis=0), strict=True)),
            "subjects_by_class": dict(enumerate((design.counts > 0).sum(axis=0))),
            "dropped": cohort.dropped,
            "channels": None,
        },
        "design": {
            "label_type": "class" if design.values is None else "number",
            "units": design.group.max() + 1,
            "covariates": list(cohort.covariates),
        },
        "settings": {"classifiers": [name], "models": {}},
        "findings": [found.model_dump() for found in cohort.findings],
        "links": [link.model_dump() for link in cohort.links],
        "skipped": [],
    }
    if design.values is not None:
        summary["data"]["subjects_by_class"] = {}
    if design.site is not None:
        try:
            (on_sites,) = predict([make_folds(design, "site_held_out", {}, seed)])
        except NotApplicable as reason:
            summary["skipped"].append({"analysis": "site_held_out", "reason": str(reason)})
    if not cohort.covariates.empty:
        with suppress(NotApplicable):
            summary["covariates"] = alone(
                design, cohort.covariates, folds, seed, quick
            ).model_dump()
    with suppress(NotApplicable):
        balanced = adjusted(design, cohort.covariates, {name: refits.predictions}).adjusted
        summary["adjusted"] = [own.model_dump() for own in balanced]
    add_harder_tests(entry, design, refits, on_sites)
    summary["verdict"] = [entry.model_dump()]
    name_threats(summary)
    entry.threats, entry.text = (summary["verdict"][0][key] for key in ("threats", "text"))
    return summary
