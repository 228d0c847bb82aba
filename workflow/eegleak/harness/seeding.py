"""Make a script that draws unseeded random numbers draw the same ones on every run."""

from __future__ import annotations

import functools
import itertools
import random
from typing import Any

from eegleak.harness.inside import once_imported


def seed_all(seed: int) -> None:
    def in_numpy(module: Any) -> None:
        module.seed(seed)
        make, calls = module.default_rng, itertools.count()

        @functools.wraps(make)
        def default_rng(seed: Any = None, _run: int = seed) -> Any:
            return make([_run, next(calls)] if seed is None else seed)

        module.default_rng = default_rng

    random.seed(seed)
    once_imported("numpy.random", in_numpy)
    once_imported("torch", lambda torch: torch.manual_seed(seed))
    once_imported("tensorflow", lambda tensorflow: tensorflow.random.set_seed(seed))
