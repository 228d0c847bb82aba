"""What each protocol scores on nothing, and how often nothing scores as high as the true labels."""

from eegleak.analyses.declaration import Analysis
from eegleak.config.schema import Settings
from eegleak.core.record import Record
from eegleak.core.results import Interval, Sections
from eegleak.models.catalogue import entry_of

PERMUTATIONS_A_JOB, QUICK_PERMUTATIONS_A_JOB = 50, 500


class Null(Record):
    """The scores on permuted labels (`values`), against that `observed` on the true ones."""

    classifier: str
    protocol: str
    permutations: int
    observed: float
    mean: float
    range95: Interval
    p: float
    smallest_p: float
    exhaustive: bool
    permuted: str
    splits: int
    values: list[float]
    keeps_shares: bool = True
    windows: int | None = None


class Results(Sections):
    nulls: list[Null] = []


ANALYSIS = Analysis("nulls", Results)


def permutation_parts(settings: Settings, classifier: str) -> list[dict[str, int]]:
    """Ranges of arrangements, of which 0 is the true labels. More permutations add ranges."""
    entry = entry_of(settings, classifier)
    size = QUICK_PERMUTATIONS_A_JOB if entry.permutes_quickly else PERMUTATIONS_A_JOB
    total = settings.permutations
    parts = [
        {"start": at + bool(at), "stop": min(at + size, total) + 1} for at in range(0, total, size)
    ]
    is_run = entry.cost == "cheap" or classifier in settings.refit_anyway
    # One job remains, to say why it is left out.
    return parts if is_run else parts[:1]
