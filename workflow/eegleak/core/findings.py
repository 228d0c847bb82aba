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
    "label_follows_covariate": "threat",
    "label_follows_length": "threat",
    "label_follows_missing": "threat",
    "label_follows_order": "threat",
    "label_follows_sampling_rate": "threat",
    "label_follows_site": "threat",
    "label_follows_stimulus": "threat",
    "label_looks_numeric": "threat",
    "lookalike_subjects": "threat",
    "lost_annotations": "routine",
    "matched_pairs": "routine",
    "missing_class": "routine",
    "missing_values": "routine",
    "no_events": "routine",
    "not_converged": "threat",
    "overlapping_windows": "routine",
    "own_features": "threat",
    "prefitted_step": "threat",
    "repeated_people": "threat",
    "rows_look_like_samples": "threat",
    "sampling_rates": "routine",
    "shifted_annotations": "routine",
    "short_recording": "routine",
    "similar_ids": "threat",
    "suspect_feature": "threat",
    "table_of_predictions": "threat",
    "unmatched_events": "routine",
    "unsure_channels": "threat",
    "unused_column": "routine",
    "unused_sidecar": "routine",
    "unused_windows": "routine",
    "unusual_amplitude": "threat",
}
# The user asked for these windows to be left out, so they are no loss.
CHOSEN_REASONS = ("keep", "outside the listed stretches", "within another event of its label")
# With fewer people, no two can stand out as alike.
FEWEST_TO_COMPARE = 8
Status = Literal["found", "clear", "unsure", "unseen"]


class Finding(Record):
    """Something to know about the data, and whom it concerns. Some codes add details."""

    code: str
    subjects: list[str]
    message: str

    @property
    def is_threat(self) -> bool:
        """A code of another version, which this one cannot judge, counts as one."""
        return CODES.get(self.code) != "routine"


class Link(Record):
    """Whether the label goes with `name`, which is not the brain. `code` is that of the threat.

    `strength` is like a correlation, and `at_most` is the greatest that the data allow. The numbers
    are null where there could be no test.
    """

    code: str
    name: str
    status: Literal["found", "clear", "unsure"]
    p: float | None = None
    strength: float | None = None
    at_most: float | None = None


class Check(Record):
    """One row of the checklist. "clear" needs evidence of absence, and else it is "unsure"."""

    code: str
    question: str
    status: Status
    why: str


def finding(code: str, message: str, subjects: Iterable[str] = (), **details: Any) -> Finding:
    return Finding(code=code, subjects=sorted(set(subjects)), message=message, **details)
