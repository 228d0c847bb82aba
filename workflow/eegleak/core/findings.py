"""What a user should know about their data, though it does not stop the run."""

from collections.abc import Iterable
from typing import Any, Literal

from eegleak.core.record import Record

# A "threat" can make the score on new people mean something else than it seems to. What is
# "routine" says what was done to the data, or what they are like.
CODES: dict[str, Literal["threat", "routine"]] = {
    "applied_projectors": "routine",
    "dropped_channels": "routine",
    "dropped_recordings": "routine",
    "dropped_subjects": "routine",
    "dropped_windows": "routine",
    "duplicate_recording": "threat",
    "duplicate_rows": "threat",
    "extreme_label": "threat",
    "fewer_folds": "routine",
    "file_repaired": "routine",
    "filtered_band": "routine",
    "filtered_epochs": "routine",
    "inner_split_by_window": "routine",
    "interpolated_channels": "routine",
    "label_follows_length": "threat",
    "label_follows_order": "threat",
    "label_follows_sampling_rate": "threat",
    "label_follows_site": "threat",
    "label_follows_stimulus": "threat",
    "label_looks_numeric": "threat",
    "lookalike_subjects": "threat",
    "lost_annotations": "routine",
    "missing_class": "routine",
    "missing_values": "routine",
    "no_events": "routine",
    "not_converged": "threat",
    "overlapping_windows": "routine",
    "own_features": "threat",
    "repeated_people": "threat",
    "rows_look_like_samples": "threat",
    "sampling_rates": "routine",
    "shifted_annotations": "routine",
    "short_recording": "routine",
    "similar_ids": "threat",
    "suspect_feature": "threat",
    "unmatched_events": "routine",
    "unsure_channels": "threat",
    "unused_column": "routine",
    "unused_sidecar": "routine",
    "unused_windows": "routine",
    "unusual_amplitude": "threat",
}


class Finding(Record):
    """Something to know about the data, and whom it concerns. Some codes add details."""

    code: str
    subjects: list[str]
    message: str

    @property
    def is_threat(self) -> bool:
        """A code of another version, which this one cannot judge, counts as one."""
        return CODES.get(self.code) != "routine"


def finding(code: str, message: str, subjects: Iterable[str] = (), **details: Any) -> Finding:
    return Finding(code=code, subjects=sorted(set(subjects)), message=message, **details)
