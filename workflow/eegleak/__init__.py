"""What an EEG classifier scores on people it has never seen.

The names below are the public interface. Every submodule is internal.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"
# Each is imported on first use, so that starting the workflow does not load scikit-learn.
MODULE_OF = {
    "InputError": "core.errors",
    "LeaveOneSubjectOut": "api.splitters",
    "NextSession": "api.claim_splitters",
    "RandomWindowSplit": "api.splitters",
    "SameSession": "api.claim_splitters",
    "SiteHeldOut": "api.claim_splitters",
    "SubjectHeldOut": "api.splitters",
    "run": "api.whole_run",
    "verdict": "api.on_arrays",
    "watch": "tracing.session",
}
__all__ = list(MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in MODULE_OF:
        raise AttributeError(f"module 'eegleak' has no attribute '{name}'")
    return getattr(import_module(f"eegleak.{MODULE_OF[name]}"), name)
