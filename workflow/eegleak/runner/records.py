"""Each job's record of what went in and what came out, kept inside the results folder."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

Digests = dict[str, str]  # by path


@dataclass
class JobRecord:
    """`job` is the job's key. The user's code was seen to open `read`, and to list `listed`."""

    outputs: Digests
    job: str = ""
    inputs: Digests = field(default_factory=dict)
    read: Digests = field(default_factory=dict)
    listed: Digests = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """None unless the file is just as `save` writes one."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            fields = json.loads(content := path.read_bytes())
            if content == _as_saved(fields) and isinstance(fields["outputs"], dict):
                return cls(**fields)
        return None

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".partial-{path.name}")
        partial.write_bytes(_as_saved(vars(self)))
        partial.replace(path)


def _as_saved(fields: object) -> bytes:
    return json.dumps(fields, indent=1).encode()
