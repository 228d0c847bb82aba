"""What a user should know about their data, though it does not stop the run."""

from collections.abc import Iterable
from typing import Any

Finding = dict[str, Any]


def finding(code: str, message: str, subjects: Iterable[str] = (), **details: Any) -> Finding:
    return {"code": code, "subjects": sorted(set(subjects)), "message": message, **details}
