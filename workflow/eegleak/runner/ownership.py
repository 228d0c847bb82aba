"""eegleak deletes or replaces only what it wrote, and what nobody has changed since.

The jobs' records say what it wrote. Anything else that stands in a job's way is moved, not lost.
"""

import hashlib
import itertools
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from eegleak.core.errors import InputError, listing
from eegleak.core.files import read_json
from eegleak.runner.contents import content_digest
from eegleak.runner.records import load_record, save_record

FINAL_FILES = [
    *("report.html", "figures", "methods.txt", "results.txt", "references.bib"),
    *("summary.json", "scores.tsv", "per_subject.tsv"),
]
RESERVED = [
    *FINAL_FILES,
    *("preprocessed", "features", "folds", "predictions", "draws", "logs", "work", "outdated"),
    *("validation.md", "validation.tsv"),
]


class ResultsFolder:
    """`inputs` are the user's files and folders that the run reads, which must stay in place."""

    def __init__(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        self.path, self.inputs = path, list(inputs)
        self.records = path / "work" / "records"
        self.set_aside: list[Path] = []
        self.published: dict[Path, str] = {}

    def refuse_if_foreign(self, also: Iterable[str] = ()) -> None:
        """A folder that eegleak has never written to must have nothing under its names."""
        if self._has_been_used():
            return
        if taken := [n for n in (*RESERVED, *also) if any(_files_under(self.path / n))]:
            raise InputError(
                f"{self.path} was not made by eegleak, and holds {listing(taken)}, where the "
                "results would go. Nothing was changed. Give the run another name, or move those."
            )

    def make_room(self, paths: Iterable[Path]) -> None:
        """Set aside whatever is at these paths and is not as eegleak wrote it."""
        standing = list(dict.fromkeys(file for path in paths for file in self._in_the_way(path)))
        self._refuse_inputs(standing)
        for file in standing:
            if not self.is_own(file):
                kept = self._aside / self._name(file)
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(file, kept)
                self.set_aside.append(file)

    def rotate(self, logs: Iterable[Path]) -> None:
        """A killed run's logs cannot be told from a user's, so both are kept, as `name.log.1`."""
        for log in logs:
            if os.path.lexists(log) and not self.is_own(log):
                self._refuse_inputs([log])
                names = (Path(f"{log}.{number}") for number in itertools.count(1))
                log.rename(next(name for name in names if not os.path.lexists(name)))

    def retire(self, names: Iterable[str]) -> None:
        """Move results that will be replaced, so that a failure leaves none looking current."""
        own = [file for name in names for file in _files_under(self.path / name)]
        moves = {
            file: self.path / "outdated" / self._name(file) for file in filter(self.is_own, own)
        }
        self.make_room(moves.values())
        self._vouch({new: content_digest(old) for old, new in moves.items()})
        for old, new in moves.items():
            new.parent.mkdir(parents=True, exist_ok=True)
            old.replace(new)
        _prune(self.path / "figures")

    def remove(self, folder: Path) -> None:
        """Delete eegleak's own files there, and leave any others."""
        inputs = {path.resolve() for path in self.inputs}
        for file in _files_under(folder):
            if self.is_own(file) and file.resolve() not in inputs:
                file.unlink()
        _prune(folder)

    def write(self, path: Path, content: bytes) -> None:
        """For a file that is written outside any job."""
        digest = hashlib.sha256(content).hexdigest()
        if content_digest(path) != digest:
            self.make_room([path])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        self._vouch({path: digest})

    def claim(self, files: Iterable[Path]) -> None:
        """Record files that eegleak has just written outside any job."""
        self._vouch({file: content_digest(file) for file in files if file.is_file()})

    def is_own(self, file: Path) -> bool:
        if file.is_symlink() or not file.is_file():
            return False
        if file.is_relative_to(self.records):
            return load_record(file) is not None
        digest = content_digest(file)
        return (self._name(file), digest) in self._written or self.published.get(file) == digest

    def note(self) -> str | None:
        """What has been set aside since the last note."""
        files, self.set_aside = self.set_aside, []
        if not files:
            return None
        return (
            f"{listing(files, 3)}: changed after eegleak wrote it, damaged, or not known to be "
            f"eegleak's. It was in the way of new results, and is kept in {self._aside}."
        )

    def _has_been_used(self) -> bool:
        lock = self.path / "work" / "lock"
        if (lock.is_file() and not lock.stat().st_size) or any(self.records.rglob("*.record")):
            return True
        with suppress(OSError, ValueError, KeyError, TypeError):
            return "eegleak" in read_json(self.path / "summary.json")["versions"]
        return False

    def _in_the_way(self, path: Path) -> Iterator[Path]:
        yield from _files_under(path)
        if not path.parent.is_dir():  # a file may stand where a folder is needed
            yield from (p for p in path.parents if p.is_file() and self.path in p.parents)

    def _refuse_inputs(self, files: list[Path]) -> None:
        if not files:
            return
        inputs = {form for path in self.inputs for form in _forms(path)}
        # What is read through a link, or as part of a folder in the results, counts too.
        leading_to_inputs = {parent for path in inputs for parent in path.parents}
        for file in files:
            within = (p for p in (file, *file.parents) if self.path in p.parents or p == file)
            if file.absolute() in leading_to_inputs or any(_forms(p) & inputs for p in within):
                raise InputError(
                    f"{file} is an input of this run, and lies where its results go. Nothing was "
                    f"changed. Move or copy it out of {self.path} and correct its path, or give "
                    "the run another name."
                )

    @cached_property
    def _written(self) -> set[tuple[str, str]]:
        written = set()
        for file in self.records.rglob("*.record"):
            outputs = (load_record(file) or {}).get("outputs", {})
            # Named within the folder, which may have been renamed since.
            written |= {
                ("/".join(Path(name).parts[2:]), digest) for name, digest in outputs.items()
            }
        # Stored results of format 1 may have these in place of records.
        checksums = self.path / "work" / "checksums"
        for file in checksums.rglob("*.sha256"):
            name = file.relative_to(checksums).with_suffix("").as_posix()
            written.add((name, file.read_text(encoding="ascii", errors="replace")))
        return written

    def _vouch(self, digests: dict[Path, str]) -> None:
        if not digests:
            return
        record = self.records / "outside-jobs.record"
        self.make_room([record])
        earlier = (load_record(record) or {}).get("outputs", {})
        named = {f"results/_/{self._name(file)}": digest for file, digest in digests.items()}
        save_record(record, {"outputs": earlier | named})
        self._written |= {(self._name(file), digest) for file, digest in digests.items()}

    def _name(self, file: Path) -> str:
        return (file.relative_to(self.path) if file.is_relative_to(self.path) else file).as_posix()

    @cached_property
    def _aside(self) -> Path:
        parent = self.path / "set-aside"
        parent.mkdir(parents=True, exist_ok=True)
        return parent / Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-"), dir=parent)).name


def _forms(path: Path) -> set[Path]:
    return {path.absolute(), path.resolve()}


def _files_under(path: Path) -> Iterator[Path]:
    """A link counts as a file. Snakemake keeps an empty one of its own in each output folder."""
    if path.is_dir() and not path.is_symlink():
        for entry in sorted(path.iterdir()):
            if entry.name != ".snakemake_timestamp" or entry.stat().st_size:
                yield from _files_under(entry)
    elif os.path.lexists(path):
        yield path


def _prune(folder: Path) -> None:
    if folder.is_dir() and not any(_files_under(folder)):
        shutil.rmtree(folder)
