"""The jobs of the validation. Its cases are imported only when one of them is asked for."""

from eegleak.config.schema import Settings
from eegleak.core.paths import native_path
from eegleak.runner.calls import Lazy


def chosen(settings: Settings) -> list[str]:
    from eegleak.validation import cases

    return list(cases.chosen(settings.validation))


def real_cohort(settings: Settings, case: str) -> list[str]:
    """The table and the description of an earlier run, for a case on real people."""
    from eegleak.validation import cases

    if not (real := cases.real_data(case)):
        return []
    work = native_path(getattr(settings.validation, real)) / "work"
    return [str(work / "cohort.parquet"), str(work / "cohort.json")]


def call(settings: Settings, case: str, cohort: list[str]) -> object:
    from eegleak.validation import cases

    arguments = cases.job_of(case, settings.validation.cohorts)
    if cohort:
        arguments["cohort"] = dict(zip(("table", "description"), cohort, strict=True))
    return Lazy(arguments.pop("task")).run(**arguments, seed=settings.seed)
