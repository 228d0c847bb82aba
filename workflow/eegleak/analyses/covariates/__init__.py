"""What age, sex and the like score alone on new people, with no signal at all."""

from typing import Literal

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Estimate, Sections


class CovariatesAlone(Record):
    """`columns` says how each covariate was read."""

    columns: dict[str, Literal["number", "category"]]
    new_subjects: Estimate
    above_chance: bool | None


class Results(Sections):
    covariates: CovariatesAlone | None = None


ANALYSIS = Analysis(
    "covariates",
    Results,
    is_implied=lambda settings: bool(getattr(settings.dataset, "covariates", None)),
)
