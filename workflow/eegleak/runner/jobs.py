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
    unused: Iterable[str] = (),
    **settings: Any,
) -> Json:
    """A rule's one param. The job runs again when anything in it changes.

    `task` is a module, with its function after a colon unless that is `run`. `reads` are the
    user's files and folders. Their content goes into the job's record, as does their absence.
    `unused` are modules that the task imports, but does not run with these settings.
    """
    return {
        "task": task,
        "code": code_digest(task.partition(":")[0], tuple(unused)) + also,
        "analysis": analysis,
        "reads": list(dict.fromkeys(map(str, reads))),
        "settings": to_jsonable_python(settings),
    }
