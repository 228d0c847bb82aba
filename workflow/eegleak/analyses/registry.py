"""The declarations of the analyses that `config/analyses.py` lists."""

from collections.abc import Iterable
from importlib import import_module

from eegleak.analyses.declaration import Analysis
from eegleak.config.analyses import REGISTERED
from eegleak.config.schema import Settings

ANALYSES: dict[str, Analysis] = {
    name: import_module(f"eegleak.analyses.{name}").ANALYSIS for name in REGISTERED
}


def with_needs(names: Iterable[str]) -> list[str]:
    """These analyses, each after those that it needs."""
    return list(
        dict.fromkeys(n for name in names for n in (*with_needs(ANALYSES[name].needs), name))
    )


def chosen(settings: Settings) -> list[str]:
    """The analyses that a run with these settings does, in the order of the report."""
    if not settings.classifiers:
        return ["script"]
    implied = [name for name, analysis in ANALYSES.items() if analysis.is_implied(settings)]
    wanted = with_needs([*settings.analyses, *implied])
    return [name for name in ANALYSES if name in wanted]
