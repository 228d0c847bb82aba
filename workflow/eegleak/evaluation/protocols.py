"""From a protocol's name and settings to its folds."""

from eegleak.cohort.design import Design
from eegleak.config.schema import HeldOut, RandomWindow
from eegleak.evaluation import splits
from eegleak.evaluation.splits import Folds
from eegleak.files import Json
from eegleak.seeds import stream


def make_folds(design: Design, protocol: str, options: Json, seed: int) -> Folds:
    rng = stream(seed, "folds", protocol)
    if protocol == "random_window":
        return splits.random_windows(design.y, rng, **RandomWindow(**options).model_dump())
    if protocol == "leave_one_subject_out":
        return splits.leave_one_subject_out(design)
    folds = HeldOut(**options).folds
    if protocol == "session_held_out":
        return splits.session_held_out(design, folds)
    held_out = {"subject_held_out": splits.subject_held_out, "site_held_out": splits.site_held_out}
    return held_out[protocol](design, folds, rng)
