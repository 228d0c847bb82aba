"""Whether the disk has room for what a run is about to write."""

import shutil
from pathlib import Path

from eegleak.core.errors import InputError


def check_room(place: Path, what: str, size: float, remedy: str) -> None:
    """`size` bytes are to replace what is in `place`, a folder or file that may not exist yet."""
    existing = next(path for path in (place, *place.absolute().parents) if path.exists())
    replaced = sum(file.stat().st_size for file in (place, *place.glob("*")) if file.is_file())
    room = shutil.disk_usage(existing).free + replaced
    if size > room:
        raise InputError(
            f"{place}: the disk is too small. {what} would take {size / 1e9:,.3g} GB, and it has "
            f"room for {room / 1e9:,.3g} GB. Free some space, run in a folder on another disk, or "
            f"{remedy}."
        )
