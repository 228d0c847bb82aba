"""The type of summary.json: what every run has, and what each registered analysis adds."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, TypeVar

from pydantic import create_model

from eegleak.analyses.registry import ANALYSES
from eegleak.analyses.settings import StoredSettings
from eegleak.claims import CLAIMS, EXTERNAL, NEW_PEOPLE, NEXT_SESSION, SAME_SESSION, Claim
from eegleak.cohort.results import CohortData, StudyDesign
from eegleak.core.findings import Check, Finding, Link
from eegleak.core.record import Record
from eegleak.core.results import Skipped
from eegleak.drawing.scale import Scale, scale_for
from eegleak.scoring.results import Evaluated

FORMAT: Literal[1] = 1
Entry = TypeVar("Entry", bound=Record)


class Data(CohortData):
    """What was analysed. `classes` counts windows. A table has no channels or sampling rate."""

    simulated: bool


class Published(Record):
    """The figures of the study that a run reproduces. Scores are by model, then by protocol."""

    source: str
    balanced_accuracy: dict[str, dict[str, float]]
    roc_auc: dict[str, dict[str, float]]
    balanced_gap: dict[str, float]
    identity: dict[str, dict[str, float]]
    per_subject: dict[str, str | int | float | list[float]]


class EveryRun(Evaluated):
    format: Literal[1]
    data: Data
    design: StudyDesign
    findings: list[Finding]
    skipped: list[Skipped]
    links: list[Link] = []
    checklist: list[Check] = []
    published: Published | None = None
    settings: StoredSettings
    versions: dict[str, str]

    @property
    def claim(self) -> Claim:
        """The one that leads the report, even where it has no score."""
        if self.settings.claim in CLAIMS:
            return CLAIMS[self.settings.claim]
        verdicts = self.get("verdict", ())  # which an analysis adds
        if self.settings.get("external") or any(entry.external for entry in verdicts):
            return EXTERNAL
        if not self.is_one_person:
            return NEW_PEOPLE
        return NEXT_SESSION if any(entry.next_session for entry in verdicts) else SAME_SESSION

    @property
    def is_one_person(self) -> bool:
        return self.data.subjects == 1

    @property
    def models(self) -> list[str]:
        return self.settings.classifiers

    @property
    def scale(self) -> Scale:
        return scale_for(self.design.label_type, len(self.data.classes))

    @property
    def has_window_split(self) -> bool:
        return self.data.windows > (self.design.units or self.data.subjects)

    def findings_of(self, code: str) -> list[Finding]:
        return [found for found in self.findings if found.code == code]

    def people_with(self, code: str) -> set[str]:
        return {person for found in self.findings_of(code) for person in found.subjects}

    def links_of(self, *codes: str) -> list[Link]:
        return [link for link in self.links if link.code in codes]

    def score_of(self, classifier: str, protocol: str, subset: str = "all") -> float | None:
        """The mean over a protocol's splits, or None where that was not run."""
        entry = find(self.scores, classifier=classifier, protocol=protocol, subset=subset)
        return getattr(entry, self.scale.key) if entry else None


def find(entries: Iterable[Entry], **fields: str) -> Entry | None:
    """The first entry that has these values."""
    return next((e for e in entries if all(getattr(e, k) == v for k, v in fields.items())), None)


if TYPE_CHECKING:
    from eegleak.analyses import (
        adjusted,
        artefacts,
        calibration,
        cohort,
        comparisons,
        covariates,
        drivers,
        erasure,
        identity,
        identity_map,
        ladder,
        nulls,
        per_subject,
        planning,
        saved_models,
        script,
        subgroups,
        subject_curve,
        verdict,
    )

    # A type checker cannot follow the registry. It needs the analyses that Python code reads.
    class Summary(
        EveryRun,
        adjusted.Results,
        artefacts.Results,
        cohort.Results,
        drivers.Results,
        saved_models.Results,
        subgroups.Results,
        calibration.Results,
        comparisons.Results,
        covariates.Results,
        erasure.Results,
        identity.Results,
        identity_map.Results,
        ladder.Results,
        nulls.Results,
        per_subject.Results,
        planning.Results,
        script.Results,
        subject_curve.Results,
        verdict.Results,
    ): ...
else:
    Summary = create_model(
        "Summary",
        __doc__="Every number of a run. An analysis that did not run has no key.",
        __base__=(EveryRun, *(analysis.results for analysis in ANALYSES.values())),
    )
