"""What an EEG classifier scores on people it has never seen.

The names below are the public interface. Every submodule is internal.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"
# Each is imported on first use, so that starting the workflow does not load scikit-learn.
MODULE_OF = {
    "verdict": "api.on_arrays",
    "run": "api.whole_run",
    "watch": "tracing.session",
    "SubjectHeldOut": "api.splitters",
    "LeaveOneSubjectOut": "api.splitters",
    "RandomWindowSplit": "api.splitters",
    "SiteHeldOut": "api.claim_splitters",
    "NextSession": "api.claim_splitters",
    "SameSession": "api.claim_splitters",
    "InputError": "core.errors",
}
__all__ = list(MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in MODULE_OF:
        raise AttributeError(f"module 'eegleak' has no attribute '{name}'")
    return getattr(import_module(f"eegleak.{MODULE_OF[name]}"), name)
