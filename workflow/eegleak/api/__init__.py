"""The interface for notebooks. It runs the same code as the workflow."""

from eegleak.api.on_arrays import verdict
from eegleak.api.splitters import LeaveOneSubjectOut, RandomWindowSplit, SubjectHeldOut

__all__ = ["LeaveOneSubjectOut", "RandomWindowSplit", "SubjectHeldOut", "verdict"]
