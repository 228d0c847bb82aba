"""The other files that hold a recording's data."""

import glob
import re
from pathlib import Path

from eegleak.files.paths import TABLE_SUFFIXES
from eegleak.sources import fif

WHOLE_IN_ONE_FILE = (".edf", ".bdf", ".rec", ".gdf", ".gz", *TABLE_SUFFIXES)
BRAINVISION = {".vhdr": ".vmrk", ".ahdr": ".amrk"}


def data_files(path: Path) -> list[Path]:
    """Every file that may be read with this one, whether or not it exists.

    Of a format that is not known here, that is every file of the same name but for the suffix.
    """
    suffix = path.suffix.lower()
    if suffix in WHOLE_IN_ONE_FILE or not path.is_file():
        return []
    if suffix == ".fif":
        return fif.later_parts(path)
    named = list(named_files(path).values())
    if suffix in BRAINVISION:
        return list(dict.fromkeys([*named, *(path.with_suffix(file.suffix) for file in named)]))
    if suffix == ".set":
        # Its header names the .fdt, which keeps its name when only the .set is renamed or copied.
        own = path.with_suffix(".fdt")
        return [own] if own.is_file() else [own, *sorted(path.parent.glob("*.fdt"))]
    beside = sorted(path.parent.glob(f"{glob.escape(path.stem)}.*"))
    return [file for file in dict.fromkeys([*named, *beside]) if file != path]


def named_files(header: Path) -> dict[str, Path]:
    """The files that a BrainVision or Persyst header names, by its key for them."""
    if header.suffix.lower() not in (*BRAINVISION, ".lay"):
        return {}
    pattern = r"^(DataFile|MarkerFile|File) *= *(\S.*?)\s*$"
    lines = re.findall(pattern, header.read_text("utf-8", "replace"), re.MULTILINE)
    return {key: header.parent / name.replace("$b", header.stem) for key, name in lines}
