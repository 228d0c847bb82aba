"""The labels, predictions and scores in the tested rows of a table: as classes, or as numbers."""

import re

import numpy as np
import pandas as pd

from eegleak.core.design import crosstab
from eegleak.core.errors import InputError, NotApplicable, listing
from eegleak.sources.ids import check_labels
from eegleak.tables.spreadsheets import Sheet, header_key
from eegleak.tables.typed_numbers import LIKE_A_NUMBER
from eegleak.tables.unknown import check_no_codes

MOST_NUMBERED_CLASSES = 10
KINDS = r"(?:prob(?:a|abilit(?:y|ies))?s?|scores?|logits?|decision(?:_function)?|confidence|p)"
SCORE = re.compile(
    rf"(?:y_?)?(?:pred(?:ict(?:ed)?)?_?)?{KINDS}(?:[_.:(\[]+(?:class_?)?(.+?)[)\]]?|(\d))?"
)
# Only of probabilities and logits, since mean_score and adhd_score may be a questionnaire's.
CHANCES = r"(?:pred(?:ict(?:ed)?)?_)?(?:prob(?:a|abilit(?:y|ies))?s?|logits?)"
OF_WHAT = r"(?:(?:mean|avg|average|median|test|oof|cv|subject|model|softmax|calibrated)_)*"
LONGER_SCORE = re.compile(rf"{OF_WHAT}(?:{CHANCES}(?:_(?:class_|of_)?(.+))?|(.+?)_{CHANCES})")
CHOOSE = "Give --label-type class or --label-type number"
ROUNDING = 0.011


def labels_and_predictions(
    sheet: Sheet, label: str, predicted: str, label_type: str | None
) -> tuple[pd.Series, pd.Series]:
    """Floats for a numeric label, and otherwise text."""
    for name in (label, predicted):
        if (unknown := sheet.known(name).isna()).any():
            raise InputError(
                f"{sheet.path}: '{name}' has no value in row {listing(unknown.index[unknown])}. "
                "Fill it in or remove the row. If it is a training row, say so in a column role."
            )
    truth, said = sheet.text(label), sheet.text(predicted)
    if label_type == "number" or all(map(LIKE_A_NUMBER.fullmatch, {*truth, *said})):
        values = sheet.numbers([label, predicted])
        if (label_type or _label_type(sheet, values[label], values[predicted])) == "number":
            check_no_codes(sheet.path, values)
            return values[label], values[predicted]
        # A prediction of 1.0 is the class that the labels spell 1.
        said = values[predicted].map(dict(zip(values[label], truth, strict=True))).fillna(said)
    check_labels(sheet.path, truth.unique())
    if others := sorted(set(said) - set(truth)):
        raise InputError(
            f"{sheet.path}: '{predicted}' holds {listing(others)}, but tested rows of '{label}' "
            f"hold only {listing(sorted(set(truth)))}. Spell the classes alike in both, and test "
            "every class. If the label is a quantity, give --label-type number."
        )
    return truth, said


def _label_type(sheet: Sheet, truth: pd.Series, said: pd.Series) -> str:
    are_whole = not (truth % 1).any() and not (said % 1).any()
    if truth.nunique() <= MOST_NUMBERED_CLASSES and (are_whole or said.isin(truth).all()):
        return "class"
    if truth.nunique() <= 2:
        raise InputError(
            f"{sheet.path}: '{truth.name}' has two classes, and '{said.name}' holds other numbers, "
            "which may be probabilities. If so, name that column score, and add a column predicted "
            "with the class. Otherwise give --label-type number."
        )
    if are_whole:
        raise InputError(
            f"{sheet.path}: '{truth.name}' holds {truth.nunique()} whole numbers, which could be "
            f"classes or a quantity. {CHOOSE}."
        )
    return "number"


def score_columns(headers: list[str], classes: list[str]) -> dict[str, int | None]:
    """The headers that name scores, each with its class's place if it names that too."""
    places = {header_key(label): place for place, label in enumerate(classes)}
    matches = {name: SCORE.fullmatch(header_key(name)) for name in headers}
    if not any(matches.values()):
        longer = {name: LONGER_SCORE.fullmatch(header_key(name)) for name in headers}
        matches = {n: m for n, m in longer.items() if m and (m[1] or m[2]) in (None, *places)}
    found = {name: places.get(m[1] or m[2]) for name, m in matches.items() if m}
    named = {name: place for name, place in found.items() if place is not None}
    if len(found) == len(classes) > len(named):  # proba_0 and proba_1, for the classes 1 and 2
        return dict.fromkeys(found)
    return {**named} or found


def class_scores(
    sheet: Sheet, columns: dict[str, int | None], classes: int, predicted: np.ndarray, positive: int
) -> np.ndarray:
    """As (rows, classes). Where a header does not name its class, the predictions must show it."""
    names, places = list(columns), list(columns.values())
    unclear = NotApplicable(
        f"it is not clear which class each of {listing(names)} is for. Give one column for each "
        "class, named score_<class>"
    )
    if len(names) not in (classes, 1 if classes == 2 else classes):
        raise unclear
    scores = sheet.numbers(names).to_numpy()
    if np.isnan(scores).any():
        raise NotApplicable(f"some cells of {listing(names)} are empty")
    if len(names) == 1:
        own = scores[:, 0]
        sides = [own[predicted == place] for place in (0, 1)]
        if all(map(len, sides)):  # a threshold that parts the predictions shows the class
            shown = [p for p in (0, 1) if sides[p].min() >= sides[1 - p].max()]
            places = list({*places, *shown} - {None})
        if places not in ([0], [1]):
            raise unclear
        scores, places = np.column_stack([own, -own]), [places[0], int(places == [0])]
    elif None in places:
        seen = crosstab(predicted, scores.argmax(axis=1), classes) > 0
        places = [int(own.argmax()) if own.sum() == 1 else None for own in seen.T]
    if set(places) != set(range(classes)):
        raise unclear
    scores = scores[:, np.argsort(np.array(places))]
    if classes > 2:
        return scores
    # Two probabilities say the same. Of two logits, only the difference counts.
    own = scores[:, positive]
    own = own if np.ptp(scores.sum(axis=1)) <= 2 * ROUNDING else own - scores[:, 1 - positive]
    return np.column_stack([-own, own] if positive else [own, -own])
