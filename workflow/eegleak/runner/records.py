"""Each job's record of what went in and what came out, kept inside the results folder.

A result is current only if its record agrees with the job, with the inputs as they are now, and
with the result itself. So it does not matter where a folder or a single file has been.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from eegleak.core.files import Json, sha256
from eegleak.runner.contents import content_digest, listing_digest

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

    def users_files(self) -> list[Path]:
        """Those that the job is said to read, or was last seen to."""
        record = (self.record and load_record(self.record)) or {}
        return list(map(Path, [*self.job["reads"], *record.get("read", ())]))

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
        save_record(record, origin | {"outputs": outputs})


def seen_inputs(read: Iterable[Path], listed: Iterable[Path]) -> Json:
    """The part of a record for what the user's code was seen to open."""
    return {
        "read": {str(path): content_digest(path) for path in read},
        "listed": {str(folder): listing_digest(folder) for folder in listed},
    }


def save_record(path: Path, record: Json) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{path.name}")
    partial.write_bytes(_as_saved(record))
    partial.replace(path)


def load_record(path: Path) -> Json | None:
    """None unless the file is just as `save_record` writes one."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads(content := path.read_bytes())
        if isinstance(record["outputs"], dict) and content == _as_saved(record):
            return record
    return None


class Judge:
    """Says whether jobs are current. Ask about each after those that make its inputs."""

    def __init__(self) -> None:
        self.recorded: dict[str, str] = {}

    def is_current(self, request: Request) -> bool:
        """A deleted result counts as current, since it need not be made until a job reads it."""
        if not (path := request.record):
            return True
        if not (record := load_record(path)):
            return False
        outputs = record.pop("outputs")
        seen = seen_inputs(*(map(Path, record.get(key, ())) for key in ("read", "listed")))
        if record != request.origin(self.recorded) | seen:
            return False
        deleted = [Path(path) for path in paths(request.outputs) if not Path(path).exists()]
        for name, digest in outputs.items():
            is_deleted = any(map(Path(name).is_relative_to, deleted))
            if content_digest(Path(name)) != digest and not is_deleted:
                return False
        self.recorded |= outputs
        return True


def is_tracked(name: str) -> bool:
    """Whether inputs of this name are opened by the job itself, and not handed to it."""
    return name.startswith("tracked")


def paths(named: Files) -> list[str]:
    lists: Iterable[list[str]] = ([v] if isinstance(v, str) else v for v in named.values())
    return [path for files in lists for path in files]


def _as_saved(record: Json) -> bytes:
    return json.dumps(record, indent=1).encode()


def _named(files: Any) -> Files:
    return {
        name: list(map(str, given)) if isinstance(given, list) else str(given)
        for name, given in files.items()
    }
