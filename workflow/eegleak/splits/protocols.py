"""From a protocol's name and settings to its folds."""

from eegleak.config.protocols import CrossedHeldOut, HeldOut, Options, RandomWindow
from eegleak.core.design import Design
from eegleak.core.folds import Folds
from eegleak.core.seeds import stream
from eegleak.splits import held_out


def make_folds(design: Design, protocol: str, options: Options, seed: int) -> Folds:
    rng = stream(seed, "folds", protocol)
    if protocol == "random_window":
        return held_out.random_windows(design.y, rng, **RandomWindow(**options).model_dump())
    if protocol == "leave_one_subject_out":
        return held_out.leave_one_subject_out(design)
    if protocol == "stimulus_held_out":
        return held_out.stimulus_held_out(design, CrossedHeldOut.model_validate(options).folds, rng)
    folds = HeldOut.model_validate(options).folds
    if protocol == "session_held_out":
        return held_out.session_held_out(design, folds)
    if protocol == "site_held_out":
        return held_out.site_held_out(design, folds, rng)
    return held_out.subject_held_out(design, folds, rng)
