"""eegleak deletes or replaces only what it wrote, and what nobody has changed since.

The jobs' records say what it wrote. Anything else that stands in a job's way is moved, not lost.
"""

import hashlib
import itertools
import os
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from filelock import BaseFileLock, FileLock

from eegleak.core.errors import InputError, listing
from eegleak.files.screen import say
from eegleak.files.writing import read_json
from eegleak.runner.contents import content_digest
from eegleak.runner.records import JobRecord

FINAL_FILES = [
    *("report.html", "figures", "methods.txt", "results.txt", "references.bib"),
    *("summary.json", "scores.tsv", "per_subject.tsv", "cohort.tsv", "tripod.tsv", "models"),
]
RESERVED = [
    *FINAL_FILES,
    *("preprocessed", "features", "folds", "predictions", "draws", "logs", "work", "outdated"),
    *("validation.md", "validation.tsv"),
]


class ResultsFolder:
    """`published` has the checksums of downloads, which count as eegleak's own."""

    def __init__(self, path: Path) -> None:
        self.path, self.records = path, path / "work" / "records"
        self.inputs: set[Path] = set()
        self.set_aside: list[Path] = []
        self.published: dict[Path, str] = {}

    def protect(self, inputs: Iterable[Path]) -> None:
        """These are the user's files and folders that the run reads. They must stay in place."""
        self.inputs |= {form for path in inputs for form in _forms(path)}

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
        for file in self._foreign(file for path in paths for file in self._in_the_way(path)):
            shutil.move(file, self._place_aside(file))

    def keep_copies(self, paths: Iterable[Path]) -> None:
        """The same, for files that must stay in place for now. They may then be deleted."""
        files = self._foreign(file for path in paths for file in _files_under(path))
        for file in files:
            shutil.copy2(file, self._place_aside(file), follow_symlinks=False)
        self.claim(files)

    def lock(self) -> BaseFileLock:
        """The system frees this lock when its process ends, so a killed run needs no unlocking."""
        file = self.path / "work" / "lock"
        if not _is_empty(file):
            self.make_room([file])
        file.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(file, blocking=False)

    def rotate(self, logs: Iterable[Path]) -> None:
        """A killed run's logs cannot be told from a user's, so both are kept, as `name.log.1`."""
        for log in self._foreign(filter(os.path.lexists, logs)):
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
        for folder in ("figures", "models"):
            _prune(self.path / folder)

    def remove(self, folder: Path) -> None:
        """Delete eegleak's own files there, and leave any others."""
        for file in _files_under(folder):
            if self.is_own(file) and file.resolve() not in self.inputs:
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
            return JobRecord.load(file) is not None
        digest = content_digest(file)
        return digest in self.digests_of(file) or self.published.get(file) == digest

    def digests_of(self, file: Path) -> set[str]:
        """Of all that the records say eegleak has written there."""
        return self._written[self._name(file)] if file.is_relative_to(self.path) else set()

    def note(self) -> str | None:
        """What has been set aside since the last note."""
        files, self.set_aside = self.set_aside, []
        if not files:
            return None
        return (
            f"{listing(files, 3)}: changed after eegleak wrote it, damaged, or not known to be "
            f"eegleak's. It was in the way of new results, and is kept in {self._aside}."
        )

    def say_note(self) -> None:
        if note := self.note():
            say(f"Note: {note}")

    def _has_been_used(self) -> bool:
        if _is_empty(self.path / "work" / "lock") or any(self.records.rglob("*.record")):
            return True
        with suppress(OSError, ValueError, KeyError, TypeError):
            return "eegleak" in read_json(self.path / "summary.json")["versions"]
        return False

    def _in_the_way(self, path: Path) -> Iterator[Path]:
        yield from _files_under(path)
        if not path.parent.is_dir():  # a file may stand where a folder is needed
            yield from (p for p in path.parents if p.is_file() and self.path in p.parents)

    def _foreign(self, files: Iterable[Path]) -> list[Path]:
        """Those that are not eegleak's own. None of the files may be an input of the run."""
        files = list(dict.fromkeys(files))
        for file in files:
            # What is read as part of a folder in the results, or through a link, counts too.
            within = (p for p in (file, *file.parents) if self.path in p.parents or p == file)
            leads_to_one = file.is_dir() and any(file.absolute() in p.parents for p in self.inputs)
            if leads_to_one or any(_forms(p) & self.inputs for p in within):
                raise InputError(
                    f"{file} is an input of this run, and lies where its results go. Nothing was "
                    f"changed. Move or copy it out of {self.path} and correct its path, or give "
                    "the run another name."
                )
        return [file for file in files if not self.is_own(file)]

    @cached_property
    def _written(self) -> dict[str, set[str]]:
        """By the name within the folder, which may have been renamed since."""
        written = defaultdict(set)
        for record in filter(None, map(JobRecord.load, self.records.rglob("*.record"))):
            for name, digest in record.outputs.items():
                written["/".join(Path(name).parts[2:])].add(digest)
        # Stored results of format 1 may have these in place of records.
        checksums = self.path / "work" / "checksums"
        for file in checksums.rglob("*.sha256"):
            name = file.relative_to(checksums).with_suffix("").as_posix()
            written[name].add(file.read_text(encoding="ascii", errors="replace"))
        return written

    def _vouch(self, digests: dict[Path, str]) -> None:
        if not digests:
            return
        self.make_room([path := self.records / "outside-jobs.record"])
        record = JobRecord.load(path) or JobRecord({})
        for file, digest in digests.items():
            record.outputs[f"results/_/{self._name(file)}"] = digest
            self._written[self._name(file)].add(digest)
        record.save(path)

    def _name(self, file: Path) -> str:
        return (file.relative_to(self.path) if file.is_relative_to(self.path) else file).as_posix()

    def _place_aside(self, file: Path) -> Path:
        self.set_aside.append(file)
        (kept := self._aside / self._name(file)).parent.mkdir(parents=True, exist_ok=True)
        return kept

    @cached_property
    def _aside(self) -> Path:
        parent = self.path / "set-aside"
        parent.mkdir(parents=True, exist_ok=True)
        return parent / Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-"), dir=parent)).name


def _is_empty(file: Path) -> bool:
    return file.is_file() and not file.stat().st_size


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
