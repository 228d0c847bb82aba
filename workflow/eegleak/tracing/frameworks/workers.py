"""Notice tests that a script sends to other processes, where watch cannot follow them."""

from __future__ import annotations

import dis
from functools import partial
from types import CodeType, ModuleType

from eegleak.tracing.patching import PatchedCall, Patches
from eegleak.tracing.record.events import Gap
from eegleak.tracing.record.recorder import LOOK_INSIDE, Follower, Recorder, Steps, outermost
from eegleak.tracing.scope import Place, Variables, here, is_users

OF_POOLS = ("apply_async", "map", "map_async", "starmap", "imap", "imap_unordered")
SENDERS = {
    "joblib": ["delayed"],
    "multiprocessing.pool": [f"Pool.{name}" for name in OF_POOLS],
    "concurrent.futures.process": ["ProcessPoolExecutor.submit", "ProcessPoolExecutor.map"],
}
TESTS = {"predict", "predict_proba", "score", "evaluate", "eval", "backward"}


class Workers(Follower):
    def __init__(self, recorder: Recorder, patches: Patches) -> None:
        super().__init__(recorder, patches)
        self.sent: dict[CodeType, Place] = {}
        recorder.open_gaps.append(self._unseen)
        for library, paths in SENDERS.items():
            patches.library(library, self._send, *paths)
        patches.once_imported("multiprocessing", self._patch_processes)

    def _patch_processes(self, module: ModuleType) -> None:
        self.patches.methods(module.Process, self._send, "__init__")  # every context inherits it

    @outermost
    def _send(self, call: PatchedCall) -> Steps:
        for task in (*call.args[:3], *call.kwargs.values()):
            task = task.func if isinstance(task, partial) else task
            code = getattr(task, "__code__", None)
            if code and code not in self.sent and _tests(code, task.__globals__, set()):
                self.sent[code] = here()
        yield LOOK_INSIDE

    def _unseen(self) -> list[Gap]:
        """With one job, or on threads, the tests were seen after all."""
        seen = {line for test in self.recorder.tests for line in test.place.callers}
        return [
            Gap(place, f"{code.co_name} tests a model in another process. Run it with one job")
            for code, place in self.sent.items()
            if seen.isdisjoint(line for _, line in dis.findlinestarts(code))
        ]


def _tests(code: CodeType, space: Variables, visited: set[CodeType]) -> bool:
    """Whether this code of the user's, or any that it calls, names a test."""
    if code in visited or not is_users(code.co_filename):
        return False
    visited.add(code)
    if any(name in TESTS or name.startswith("cross_val") for name in code.co_names):
        return True
    called = [getattr(space.get(name), "__code__", None) for name in code.co_names]
    inner = [it for it in (*called, *code.co_consts) if isinstance(it, CodeType)]
    return any(_tests(it, space, visited) for it in inner)
