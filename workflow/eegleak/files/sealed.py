"""Single output files that hold their own checksum, so that eegleak replaces no other file."""

import hashlib
import itertools
import re
import sys
from pathlib import Path

from eegleak.core.errors import InputError

BLANK = "eegleak-sha256:" + "0" * 64
SEAL = re.compile(rb"eegleak-sha256:[0-9a-f]{64}")


def write(path: Path, text: str) -> None:
    """`text` holds BLANK where the checksum is to stand."""
    blank = text.encode("utf-8", errors="replace")
    path.write_bytes(blank.replace(BLANK.encode(), _seal(blank)))


def make_room(path: Path, option: str) -> None:
    """Refuse to write over someone else's file, and rename an output that was edited."""
    if not path.is_file() or not path.stat().st_size:
        return
    content = path.read_bytes()
    if not (found := SEAL.search(content)):
        raise InputError(
            f"{path}: this file exists, and lacks the mark of one that eegleak wrote, so it is "
            f"left as it is. Give {option} another name, or remove the file."
        )
    if found[0] != _seal(content.replace(found[0], BLANK.encode())):
        names = (path.with_name(f"{path.stem}-edited-{n}{path.suffix}") for n in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        print(f"Note: {path} was edited, so it is kept as {kept}.", file=sys.stderr)


def _seal(blank: bytes) -> bytes:
    return f"eegleak-sha256:{hashlib.sha256(blank).hexdigest()}".encode()
