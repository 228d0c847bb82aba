"""Notice tests that a script sends to other processes, where watch cannot follow them."""

from __future__ import annotations

import dis
from functools import partial
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

from eegleak.tracing.patching import Patches
from eegleak.tracing.recorder import Recorder
from eegleak.tracing.scope import Place, here, is_users

if TYPE_CHECKING:
    from eegleak.tracing.patching import Function

POOLS = {
    "multiprocessing.pool": "Pool",
    "multiprocessing.process": "BaseProcess",
    "concurrent.futures.process": "ProcessPoolExecutor",
}
SENDERS = ("submit", "apply_async", "map", "map_async", "starmap", "imap", "imap_unordered")
TESTS = {"predict", "predict_proba", "score", "evaluate", "eval", "backward"}


class Workers:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.sent: dict[CodeType, Place] = {}

    def install(self, patches: Patches) -> None:
        def patch(module: ModuleType) -> None:
            kind = getattr(module, POOLS[module.__name__])
            for name in ("__init__",) if kind.__name__ == "BaseProcess" else SENDERS:
                if hasattr(kind, name):
                    patches.inherited(kind, name, self._send)

        patches.functions("joblib", {"delayed": self._send})
        for name in POOLS:
            patches.once_imported(name, patch)

    def _send(self, function: Function, args: Any, kwargs: Any) -> Any:
        if not self.recorder.is_inside:
            with self.recorder.guarded():
                for task in (*args[:3], *kwargs.values()):
                    task = task.func if isinstance(task, partial) else task
                    code = getattr(task, "__code__", None)
                    if code and code not in self.sent and _tests(code, task.__globals__, set()):
                        self.sent[code] = here()
        return function(*args, **kwargs)

    def unseen(self) -> list[tuple[Place, str]]:
        """With one job, or on threads, the tests were seen after all."""
        seen = {line for test in self.recorder.tests for line in test.place.callers}
        return [
            (place, f"{code.co_name} tests a model in another process. Run it with one job")
            for code, place in self.sent.items()
            if seen.isdisjoint(line for _, line in dis.findlinestarts(code))
        ]


def _tests(code: CodeType, space: dict[str, Any], visited: set[CodeType]) -> bool:
    """Whether this code of the user's, or any that it calls, names a test."""
    if code in visited or not is_users(code.co_filename):
        return False
    visited.add(code)
    if any(name in TESTS or name.startswith("cross_val") for name in code.co_names):
        return True
    called = [getattr(space.get(name), "__code__", None) for name in code.co_names]
    inner = [it for it in (*called, *code.co_consts) if isinstance(it, CodeType)]
    return any(_tests(it, space, visited) for it in inner)
