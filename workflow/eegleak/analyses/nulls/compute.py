"""The job that joins the permutations' scores into a null distribution and a p-value."""

from pathlib import Path

import numpy as np

from eegleak.analyses.nulls import Null, Results
from eegleak.analyses.nulls.permute import Permuted, arranged_for
from eegleak.cohort.loading import Cohort
from eegleak.core.errors import NotApplicable
from eegleak.core.results import Skipped
from eegleak.relabelling.null_scores import TIE

ROWS = {"subject_held_out": "the test on new people", "random_window": "the window split"}


def run(cohort: Cohort, seed: int, parts: list[Path]) -> Results:
    """`parts` come in the order of their arrangements."""
    cohort.design.need_several_people()
    arranged = {}
    left_out: list[Skipped] = []
    for protocol, row in ROWS.items():
        try:
            arranged[protocol] = arranged_for(protocol, cohort.design, seed)
        except NotApplicable as reason:
            if left_out:
                raise
            left_out.append(Skipped(analysis="nulls", reason=f"{row}, since {reason}"))
    results = [Permuted.model_validate_json(path.read_bytes()) for path in parts]
    skipped = [entry for result in results for entry in result.skipped]
    incomplete = {entry.classifier for entry in skipped}
    scores: dict[tuple[str, str, int], list[float]] = {}
    for result in results:
        for part in result.parts:
            key = part.classifier, part.protocol, part.splits
            scores.setdefault(key, []).extend(part.scores)
    entries = [
        Null(
            classifier=classifier,
            protocol=protocol,
            permutations=len(null),
            observed=observed,
            mean=np.mean(null),
            range95=np.percentile(null, [2.5, 97.5]),
            p=p_value(observed, np.array(null)),
            smallest_p=arranged[protocol].smallest_p(len(null)),
            exhaustive=len(null) + 1 == arranged[protocol].count,
            permuted=arranged[protocol].description,
            splits=splits,
            keeps_shares=arranged[protocol].keeps_shares,
            windows=len(np.unique(arranged[protocol].rows)),
            values=np.round(null, 4),
        )
        for (classifier, protocol, splits), (observed, *null) in scores.items()
        if classifier not in incomplete
    ]
    return Results(nulls=entries, skipped=[*skipped, *left_out])


def p_value(observed: float, null: np.ndarray) -> float:
    return (1 + int((null >= observed - TIE).sum())) / (1 + len(null))
