"""Whether files are those that were published."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

CHECKSUM_LIST = "SHA256SUMS.txt"


def listed_checksums(path: Path) -> dict[str, str]:
    lines = map(str.split, path.read_text("utf-8", errors="replace").splitlines())
    return {words[1].lstrip("*"): words[0] for words in lines if len(words) == 2}


def damaged_files(checksums: Mapping[str, str]) -> list[str]:
    """Problems with files that differ from the checksum list in their own folder."""
    problems = []
    for parent in {Path(path).parent for path in checksums}:
        if (parent / CHECKSUM_LIST).is_file():
            listed = listed_checksums(parent / CHECKSUM_LIST)
            problems += [
                f"{path} is damaged: it does not match {CHECKSUM_LIST} beside it. Copy or "
                "download it again. If you changed it on purpose, remove its line from that list."
                for path, checksum in checksums.items()
                if listed.get(Path(path).name, checksum) != checksum
            ]
    return problems


def joint_checksum(checksums: Mapping[str, str]) -> str:
    """The digest of the files' own digests, in the order of their names."""
    joined = "".join(checksums[path] for path in sorted(checksums))
    return hashlib.sha256(joined.encode()).hexdigest()
