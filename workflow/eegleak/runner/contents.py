"""Digests of what files hold. A file is read again only after the system says that it changed."""

import hashlib
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from eegleak.files.writing import sha256

CACHE = Path(".snakemake", "eegleak-digests")
ABSENT = "absent"
# How long a file system's clock may stand still, with and without fractions of a second.
FINE_TICK_NS, COARSE_TICK_NS = 50_000_000, 2_000_000_000


def content_digest(path: Path) -> str:
    """Of a file's bytes, or of the names and bytes of a folder's files that are not hidden."""
    try:
        if not path.is_dir():
            return _of_file(path)
        listed = [
            (file.name, content_digest(file))
            for file in sorted(path.iterdir())
            if not file.name.startswith(".") and file.name != "__pycache__"
        ]
        return hashlib.sha256(ascii(listed).encode()).hexdigest()
    except (FileNotFoundError, NotADirectoryError):
        return ABSENT
    except OSError as error:  # the job that opens it says so in its own words
        return f"unreadable: {error.strerror}"


def listing_digest(folder: Path) -> str:
    """Of the names in a folder, but for those that running eegleak or Python adds."""
    with suppress(OSError):
        names = {path.name for path in folder.iterdir() if not path.name.startswith(".")}
        return hashlib.sha256(ascii(sorted(names - {"__pycache__"})).encode()).hexdigest()
    return ABSENT


def _of_file(path: Path) -> str:
    # Size and time can be copied or forged. The time of the last change of status cannot.
    status = path.stat()
    stamp = f"{status.st_size}/{status.st_mtime_ns}/{status.st_ctime_ns}/{status.st_ino}"
    entry = CACHE / hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:32]
    with suppress(OSError, ValueError):
        known, digest = entry.read_text(encoding="ascii").split()
        if known == stamp and len(digest) == 64:
            return digest
    # A second write within the same tick would leave the stamp as it is.
    tick = FINE_TICK_NS if status.st_ctime_ns % 10**9 else COARSE_TICK_NS
    is_settled = abs(time.time_ns() - status.st_ctime_ns) > tick
    digest = sha256(path)
    if is_settled:
        with suppress(OSError):  # without the cache, files are only read more often
            CACHE.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=CACHE, delete=False) as file:
                file.write(f"{stamp} {digest}".encode())
            Path(file.name).replace(entry)
    return digest
