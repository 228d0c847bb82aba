"""What a rule tells its worker, and what Snakemake compares to decide on a rerun."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from eegleak.core.files import Json
from eegleak.runner.digests import code_digest


def job(
    task: str,
    analysis: Json | None = None,
    reads: Iterable[Path] = (),
    also: str = "",
    **settings: Any,
) -> Json:
    """A rule's one param. The job runs again when anything in it changes.

    `task` is a module, with its function after a colon unless that is `run`. `reads` are the
    user's files: Snakemake alone would miss one that is replaced by an older one.
    """
    return {
        "task": task,
        "code": code_digest(task.partition(":")[0]) + also,
        "analysis": analysis,
        "stamps": [
            [path.stat().st_size, path.stat().st_mtime_ns] for path in reads if path.exists()
        ],
        "settings": to_jsonable_python(settings),
    }
