"""Labels that are numbers: reading them, and noticing those that were taken for classes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.core.design import Design
from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding, finding
from eegleak.core.window_table import in_order
from eegleak.core.wording import percent
from eegleak.tables.typed_numbers import as_numbers
from eegleak.tables.unknown import check_no_codes

MANY_CLASSES = 12
MOST_FROM_ONE = 0.7
IN_THE_CONFIG = "set dataset.label_type: number"


def with_numbers(where: str, windows: pd.DataFrame, decimal: str | None = None) -> pd.DataFrame:
    """The window table with its labels as floats, in the order that those give it."""
    typed = windows[["label", "subject"]].drop_duplicates("label")
    cells = typed[["label"]].set_axis([f"of {subject}" for subject in typed["subject"]])
    remedy = "Correct it or, if the labels are classes, remove label_type."
    try:
        values = as_numbers(Path(where), cells, decimal, None, remedy)["label"].to_numpy()
    except InputError as error:
        raise InputError(str(error).replace("row of ", "a row of ")) from None
    labels = windows["label"].map(dict(zip(typed["label"], values, strict=True))).astype(float)
    if len(unknown := windows[labels.isna()]):
        raise InputError(
            f"{where}: the label is '{unknown['label'].iloc[0]}' for "
            f"{listing(unknown['subject'].unique())}, which is no number. Fill it in, or remove "
            "those rows."
        )
    check_no_codes(where, labels.to_frame())
    return in_order(windows.assign(label=labels))


def describe(design: Design) -> dict[str, float]:
    """The label's spread, with people counting equally."""
    mean = np.average(design.truth, weights=design.weight)
    variance = np.average((design.truth - mean) ** 2, weights=design.weight)
    return {
        "mean": mean,
        "sd": np.sqrt(variance),
        "min": design.truth.min(),
        "max": design.truth.max(),
        "between_people": design.between_people,
    }


def one_extreme_person(design: Design) -> Iterator[Finding]:
    deviations = design.truth - np.average(design.truth, weights=design.weight)
    shares = np.bincount(design.subject, design.weight * deviations**2)
    if not design.is_one_person and shares.max() > MOST_FROM_ONE * shares.sum():
        person = design.subjects[shares.argmax()]
        yield finding(
            "extreme_label",
            f"One person ({person}) carries {percent(shares.max() / shares.sum())} of the label's "
            "variance. R² and the gap then mostly say how well that one person is predicted, and "
            "their intervals are too narrow. Check that value, or transform the label.",
            [person],
        )


def check_classes(
    where: str, design: Design, remedy: str = IN_THE_CONFIG, may_be_alone: bool = False
) -> list[Finding]:
    """`Design`'s own check, with other advice where the classes look like values of a number."""
    labels = pd.Series(design.classes).str.replace(",", ".")
    is_numeric = len(labels) > 2 and pd.to_numeric(labels, errors="coerce").notna().all()
    cause = f"the label has {len(labels)} different numbers, and each is taken for a class"
    advice = f"If it is a quantity, such as an age or a score, {remedy}."
    try:
        if may_be_alone and design.is_one_person:
            design.check_labels_differ(where)
        else:
            design.check_people_can_be_held_out(where)
    except InputError as error:
        if is_numeric and len(labels) >= MANY_CLASSES:
            raise InputError(
                f"{where}: {cause}. {advice} If they are classes, each needs two people."
            ) from None
        raise InputError(f"{error} {advice}" if is_numeric else str(error)) from None
    if is_numeric and len(labels) >= MANY_CLASSES:
        message = f"{cause.capitalize()}, so a near miss counts as wholly wrong. {advice}"
        return [finding("label_looks_numeric", message)]
    return []
