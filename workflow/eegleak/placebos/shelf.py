"""Put a file into a placebo without linking to the user's own, which a script could write to."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

from eegleak.core.errors import InputError

LARGEST_COPY = 4096


class Shelf:
    """With a `folder`, files are copied there once, read-only, and all placebos link to those."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder and folder.absolute()
        self._linked: dict[Path, Path] = {}

    def put(self, source: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            for inside in source.iterdir():
                self.put(inside, target / inside.name)
            return
        target.unlink(missing_ok=True)
        if self.folder is None or source.stat().st_size <= LARGEST_COPY:
            shutil.copyfile(source, target)
        else:
            target.symlink_to(self._stocked(source, self.folder))

    def check_unchanged(self) -> None:
        for source, kept in self._linked.items():
            if _stamp(kept) != _stamp(source):
                raise InputError(
                    f"script.command: the script changed its copy of {source}, which all placebos "
                    "share. Your own file is as it was. Have the script write somewhere else."
                )

    def _stocked(self, source: Path, folder: Path) -> Path:
        status = source.stat()
        version = os.fsencode(f"{source.resolve()} {status.st_ctime_ns}")
        kept = self._linked[source] = (
            folder / hashlib.sha256(version).hexdigest()[:24] / source.name
        )
        if _stamp(kept) != _stamp(source):
            kept.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=kept.parent) as stage:
                whole = Path(shutil.copy2(source, stage))
                whole.chmod(0o444)
                whole.replace(kept)
        return kept


def _stamp(file: Path) -> tuple[int, int] | None:
    return (file.stat().st_size, int(file.stat().st_mtime)) if file.exists() else None
