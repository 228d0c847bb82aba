"""One table for everyone. Its rows are windows of features, or samples."""

from pathlib import Path

from eegleak.config.datasets import Table
from eegleak.sources.manifest import LabelOrigin, Manifest


def manifest(dataset: Table, work: Path) -> Manifest:
    """A table of features has no recordings: the job in `feature_table` reads it whole."""
    labels = LabelOrigin(kind="table", file=dataset.path, column=dataset.label)
    if not dataset.has_signal:
        return Manifest(recordings=[], labels=labels)

    from eegleak.sources.sample_table import list_recordings  # it brings in pandas

    recordings, findings = list_recordings(dataset, work / "samples")
    if dataset.events:
        labels = LabelOrigin(kind="events", file=dataset.path, column=dataset.event_column)
    return Manifest(recordings=recordings, labels=labels, findings=findings, made_by="split_table")
