"""Fits side by side, with a progress bar, for the Python interface. The workflow has its jobs."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from eegleak.core.errors import InputError

QUIET_SECONDS = 0.5
Item = TypeVar("Item")
Made = TypeVar("Made")
_active: ContextVar[tuple[int, tqdm] | None] = ContextVar("side_by_side", default=None)


@contextmanager
def side_by_side(n_jobs: int, title: str) -> Iterator[None]:
    """Within this, `each` uses `n_jobs` processes. One thread each keeps the results the same."""
    if not isinstance(n_jobs, int) or isinstance(n_jobs, bool) or not n_jobs:
        raise InputError("n_jobs: give a number of processes, or -1 for one on every core.")
    is_watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    bar = tqdm(
        desc=title, total=0, unit="fold", leave=False, delay=QUIET_SECONDS, disable=not is_watched
    )
    token = _active.set((n_jobs, bar))
    try:
        with bar, threadpool_limits(1):
            yield
    finally:
        _active.reset(token)


def each(work: Callable[[Item], Made], items: Sequence[Item]) -> list[Made]:
    """`work` for each item, in their order."""
    if not (active := _active.get()):
        return list(map(work, items))
    n_jobs, bar = active
    bar.total += len(items)
    # Threads would not do, since each fit seeds the global generators.
    with parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(n_jobs, return_as="generator")
    token = _active.set(None)  # the fits within a fit, as in tuning, stay in its process
    try:
        made = []
        for one in parallel(map(delayed(work), items)):
            made.append(one)
            bar.update()
        return made
    finally:
        _active.reset(token)
