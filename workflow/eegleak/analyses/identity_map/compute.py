"""The job that runs the identity probe on parts of the features."""

from collections import defaultdict

import numpy as np

from eegleak.analyses.identity.compute import affordable, probe, sample
from eegleak.analyses.identity_map import IdentityMap, Results
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design, codes, first_of
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds, deal
from eegleak.core.results import Skipped
from eegleak.core.seeds import stream
from eegleak.signal.channels import scalp_positions
from eegleak.splits.timeline import Timeline

FOLDS = 4
Columns = dict[str, list[int]]


def run(cohort: Cohort, bands: list[str], seed: int) -> Results:
    cohort.design.need_several_people()
    if np.median(cohort.design.counts.sum(axis=1)) < 2:
        raise NotApplicable("most people have one window")
    design, X, reason = sample(cohort.design, cohort.features.to_numpy(float), seed)
    rng = stream(seed, "identity map")
    blocks = time_blocks(design, rng)
    folds = blocks or Folds.partition(deal(design.subject, FOLDS, rng), np.arange(len(design)))
    folds = affordable(folds, design)

    def accuracy(features: np.ndarray, folds: Folds) -> float:
        made = probe(features, design, seed).predict(folds)
        return float(np.mean(made.predicted == design.subject[made.row]))

    across = across_recordings(design)
    by_channel, by_band = feature_groups(list(cohort.features), bands)
    result = IdentityMap(
        time_blocked=blocks is not None,
        chance=1 / len(design.subjects),
        accuracy=accuracy(X, folds),
        bands={name: accuracy(X[:, columns], folds) for name, columns in by_band.items()},
        channels={name: accuracy(X[:, columns], folds) for name, columns in by_channel.items()},
        positions=scalp_positions(list(by_channel)),
        across_recordings=accuracy(X, across) if across else None,
    )
    skipped = [Skipped(analysis="identity_map", reason=reason)] if reason else []
    return Results(identity_map=result, skipped=skipped)


def time_blocks(design: Design, rng: np.random.Generator) -> Folds | None:
    """Stretches of time, if most tested people then still have windows in training."""
    if design.start is None:
        return None
    blocks = Timeline(design).blocks(np.ones(FOLDS), rng)
    known = sum(np.isin(design.subject[b], design.subject[a]).sum() for a, b in blocks.rows())
    used = blocks.test.any(axis=1)
    is_enough = 2 * known > len(design) and blocks.train.any(axis=1).all()
    return Folds(blocks.train[used], blocks.test[used], blocks.units) if is_enough else None


def across_recordings(design: Design) -> Folds | None:
    """Train on every other session or recording of each person and test on the rest, both ways."""
    units = design.recording
    if design.session is not None:
        sessions = codes(design.subject, design.session)
        units = sessions if sessions.max() + 1 >= 1.5 * len(design.subjects) else units
    person = design.subject[first_of(units)]
    several = (np.bincount(person) > 1)[design.subject]
    if len(np.unique(design.subject[several])) < 2:
        return None
    side = ((np.arange(len(person)) - first_of(person)[person]) % 2)[units]
    return Folds.partition(np.where(several, side, -1), units)


def feature_groups(names: list[str], bands: list[str]) -> tuple[Columns, Columns]:
    """Columns by channel and by band, where they are named like Fp1_alpha."""
    by_channel, by_band = defaultdict(list), defaultdict(list)
    usual = ["delta", "theta", "alpha", "beta", "gamma"]
    for column, name in enumerate(names):
        bare = name.removesuffix("_log").removesuffix("_coh")
        for band in sorted({*bands, *usual}, key=len, reverse=True):
            if bare.lower().endswith(f"_{band.lower()}"):
                by_band[band].append(column)
                if "~" not in (channel := bare[: -len(band) - 1]):
                    by_channel[channel].append(column)
                break
    return by_channel, by_band
