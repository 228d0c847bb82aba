"""What an EEG classifier scores on people it has never seen.

The names in `__all__` are the public interface. Every submodule is internal.
"""

from typing import Any

from eegleak.core.errors import InputError

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "LeaveOneSubjectOut",
    "RandomWindowSplit",
    "SubjectHeldOut",
    "run",
    "verdict",
    "watch",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that starting the workflow does not load scikit-learn.
    if name == "watch":
        from eegleak.tracing.session import watch

        return watch
    if name == "run":
        from eegleak.notebook import run

        return run
    if name in __all__:
        from eegleak import api

        return getattr(api, name)
    raise AttributeError(f"module 'eegleak' has no attribute '{name}'")
