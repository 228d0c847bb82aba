"""What a FIF file is, from its tags alone, so that listing recordings needs no MNE.

Importing MNE would add a second to every start, and it reads past a file that is cut short.
The numbers are those of the format, as in `mne.io.constants.FIFF`.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

BLOCK_START, BLOCK_END = 104, 105
REF_ROLE, REF_FILE_NAME = 115, 118
PREVIOUS_FILE, NEXT_FILE = 1, 2
METADATA_BLOCK = 3811


@dataclass
class Outline:
    """`is_whole` says that every block that opens also closes."""

    is_whole: bool = True
    has_metadata: bool = False
    previous_part: str | None = None
    next_part: str | None = None


def outline(path: Path) -> Outline:
    found, depth, role = Outline(), 0, 0
    with path.open("rb") as file:
        for kind, size in _tags(file):
            depth += (kind == BLOCK_START) - (kind == BLOCK_END)
            if kind == BLOCK_START and int.from_bytes(file.read(4)) == METADATA_BLOCK:
                found.has_metadata = True
            elif kind == REF_ROLE:
                role = int.from_bytes(file.read(4))
            elif kind == REF_FILE_NAME and role in (PREVIOUS_FILE, NEXT_FILE):
                name = Path(file.read(min(size, 4096)).decode("latin-1")).name
                setattr(found, "next_part" if role == NEXT_FILE else "previous_part", name)
    found.is_whole = not depth
    return found


def later_parts(path: Path) -> list[Path]:
    """The files in which a long recording goes on. The last may be missing."""
    parts = [path]
    while parts[-1].is_file() and (name := outline(parts[-1]).next_part):
        if path.parent / name in parts:
            break
        parts.append(path.parent / name)
    return parts[1:]


def _tags(file: BinaryIO) -> Iterator[tuple[int, int]]:
    place, seen = 0, {0}
    while len(tag := file.read(16)) == 16:
        kind, _, size, following = struct.unpack(">iiii", tag)
        if size < 0:
            return
        yield kind, size
        place = following or place + 16 + size
        if place < 0 or place in seen:
            return
        seen.add(file.seek(place))
