"""Each job's record of what went in and what came out, kept inside the results folder.

A result is current only if its record agrees with the job, with the inputs as they are now, and
with the result itself. So it does not matter where a folder or a single file has been.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from eegleak.core.files import Json, sha256
from eegleak.runner.contents import ABSENT, content_digest

Files = dict[str, str | list[str]]
ORDER_ONLY = "after"  # the name of an input that a job waits for, but does not read


@dataclass
class Request:
    """One job: what `jobs.job` gave, its files by name, and the results folder."""

    job: Json
    inputs: Files
    outputs: Files
    results: str
    log: str = ""
    threads: int = 1

    @classmethod
    def of(cls, job: Json, inputs: Any, outputs: Any, results: str, log: str = "") -> Self:
        """From Snakemake's lists of named files."""
        read = {name: files for name, files in _named(inputs).items() if name != ORDER_ONLY}
        return cls(job, read, _named(outputs), results, log)

    def arguments(self) -> Json:
        """Those of the job's function, but for its outputs. An input cohort_x is `cohort.x`."""
        cohort, others = {}, {}
        for name, files in self.inputs.items():
            if name.startswith("cohort_"):
                cohort[name.removeprefix("cohort_")] = files
            elif not is_tracked(name):
                others[name] = files
        given = others | self.job["settings"] | ({"cohort": cohort} if cohort else {})
        return given | ({"threads": self.threads} if self.threads > 1 else {})

    @property
    def record(self) -> Path | None:
        """None for a download, which lies outside the results and has a published checksum."""
        first, results = min(paths(self.outputs)), f"{self.results}/"
        if not first.startswith(results):
            return None
        return Path(self.results, "work", "records", f"{first.removeprefix(results)}.record")

    def origin(self, known: Mapping[str, str]) -> Json:
        """All that decides the outputs. `known` has digests of files that need not be read."""
        read = [*paths(self.inputs), *self.job.get("reads", ())]
        # `reads` has all tracked files of the user's, whether or not Snakemake can take them.
        roles = {name: files for name, files in self.inputs.items() if not is_tracked(name)}
        return {
            "job": hashlib.sha256(json.dumps([self.job, roles]).encode()).hexdigest(),
            "inputs": {path: known.get(path) or content_digest(Path(path)) for path in read},
        }


def write_record(request: Request, origin: Json, written: Mapping[Path, Path]) -> None:
    """`written` gives the place that each finished file is about to take."""
    if record := request.record:
        outputs = {str(final): sha256(file) for file, final in written.items()}
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(origin | {"outputs": outputs}, indent=1))


class Judge:
    """Says whether jobs are current. Ask about each after those that make its inputs."""

    def __init__(self) -> None:
        self.recorded: dict[str, str] = {}
        self.altered: list[str] = []

    def is_current(self, request: Request) -> bool:
        """A deleted result counts as current, since it need not be made until a job reads it."""
        if not (path := request.record):
            return True
        try:
            record = json.loads(path.read_bytes())
            outputs = dict(record.pop("outputs"))
        except (OSError, ValueError, KeyError):
            return False
        if record != request.origin(self.recorded):
            return False
        deleted = [Path(path) for path in paths(request.outputs) if not Path(path).exists()]
        for name, digest in outputs.items():
            now = content_digest(Path(name))
            if now != digest and not any(map(Path(name).is_relative_to, deleted)):
                self.altered += [name] * (now != ABSENT)
                return False
        self.recorded |= outputs
        return True


def is_tracked(name: str) -> bool:
    """Whether inputs of this name are opened by the job itself, and not handed to it."""
    return name.startswith("tracked")


def paths(named: Files) -> list[str]:
    lists: Iterable[list[str]] = ([v] if isinstance(v, str) else v for v in named.values())
    return [path for files in lists for path in files]


def _named(files: Any) -> Files:
    return {
        name: list(map(str, given)) if isinstance(given, list) else str(given)
        for name, given in files.items()
    }
