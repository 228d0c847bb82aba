"""The recordings that the user listed. This runs while the workflow is read, so it stays light."""

from importlib import import_module
from pathlib import Path

from pydantic import BaseModel

from eegleak.config.schema import Settings
from eegleak.sources.recording import Recording


class Listed(BaseModel):
    """`label` is None unless the whole recording has one."""

    subject: str
    name: str
    label: str | None
    is_kept: bool = True


def listed(settings: Settings, kept: list[Recording], work: str) -> list[Listed]:
    """The plan holds only what `keep` left, so with that setting the source is asked again."""
    every, dataset = kept, settings.dataset
    if kept and (settings.keep.subjects or settings.keep.classes):
        source = import_module(f"eegleak.sources.{dataset.module}")
        every = source.manifest(dataset, Path(work)).recordings
    names = {(r.subject, r.name) for r in kept}
    return [
        Listed(subject=r.subject, name=r.name, label=r.label, is_kept=(r.subject, r.name) in names)
        for r in every
    ]
