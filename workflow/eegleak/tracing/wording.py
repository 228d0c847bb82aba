"""The words for a fault in how a model was fitted or tested."""

from __future__ import annotations

from typing import TYPE_CHECKING

from eegleak.tracing.judging import Fault
from eegleak.tracing.rows import size
from eegleak.tracing.scope import Place

if TYPE_CHECKING:
    from collections.abc import Callable

START_AFRESH = "Make a new model, and a new optimiser, for each fold."


def words(fault: Fault, name_line: Callable[[Place], str]) -> tuple[int, str, str]:
    """The count, the message and the remedy."""
    name, rows, line = fault.fit.name, size(fault.rows), name_line(fault.tested_at)
    if fault.code == "subject_in_training":
        known, tested = len(fault.people), len(fault.of_people)
        by_person = "Split by person, as with GroupKFold and groups=subjects."
        message = f"{name}: {known} of {tested} tested people are also in training"
        return known, message, START_AFRESH if fault.fit.carried else by_person
    if fault.code == "row_in_training":
        message = f"{name}: {rows:,} of {size(fault.of_rows):,} rows tested at {line} "
        if fault.fit.carried:
            carried = "were trained on in an earlier fold, whose weights were carried over"
            return rows, message + carried, START_AFRESH
        remedy = (
            "Test on rows that the model was not fitted on, and copy rows only after the split."
        )
        return rows, message + "are also in training", remedy
    if fault.choice:
        return (
            fault.times or rows,
            f"{name}: {rows:,} rows that are tested at {line} {fault.choice.how}",
            "Make that choice on validation people taken from the training data, and then test "
            "once, on other people.",
        )
    if fault.code == "test_set_reused":
        return (
            fault.times,
            f"{name}: tested {fault.times} times on rows that overlap, which is no leak by itself",
            "If you report the best epoch, seed or setting, choose it on other people than these.",
        )
    message = f"{name} was fitted on {rows:,} rows that are tested at {line}"
    if fault.fit.saw_labels is False:
        message += (
            ". It saw no labels, so this rarely moves the score, and is not counted as a leak"
        )
    elif fault.fit.saw_labels:
        message += ", and saw their labels"
    return rows, message, "Fit it on the training rows only, as a step of a Pipeline."
