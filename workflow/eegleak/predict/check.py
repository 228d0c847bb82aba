"""Score a table of predictions made elsewhere, and check its split as far as the table shows it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.core.design import Design
from eegleak.core.errors import InputError, NotApplicable, listing, suggestion
from eegleak.core.record import Record
from eegleak.core.results import Estimate
from eegleak.core.wording import counted
from eegleak.predict.answers import class_scores, labels_and_predictions, score_columns
from eegleak.predict.columns import YES_OR_NO, read_predictions, roles
from eegleak.predict.pooling import check_pooling
from eegleak.scoring.metrics.weighted import NumericPredictions, Weighted
from eegleak.scoring.targets import target_of
from eegleak.sources.ids import check_ids, check_joining
from eegleak.sources.parted_ids import pieces
from eegleak.sources.people import families
from eegleak.splits.split_check import DECLARATION, leaks_in
from eegleak.statistics.usual_metrics import estimates, positive_class
from eegleak.tables.spreadsheets import Sheet


class Checked(Record):
    """`held_out` says whether the tested people were new, and is null without training rows.

    Where they were not, there is no `new_subjects`. `rows` counts the tested ones, and `columns`
    says which header was taken for what.
    """

    held_out: bool | None
    new_subjects: Estimate | None
    metric: str
    chance: float
    metrics: dict[str, Estimate | None]
    positive: str | None
    people: int
    rows: int
    splits: int
    columns: dict[str, str]
    leaks: list[str]
    notes: list[str]


def check_predictions(
    path: Path,
    label_type: str | None = None,
    positive: str | None = None,
    model: str | None = None,
    distinct_ids: bool = False,
) -> Checked:
    sheet, columns = read_predictions(path)
    sheet = _of_one_model(sheet, columns.get("model"), model)
    sheet, left_out = _without_overlap(sheet, columns["subject"])
    table, notes = _described(sheet, columns, distinct_ids)
    notes += left_out
    role = "test" if (table["role"] == "test").any() else "validation"
    tested = table[table["role"] == role]
    if tested.empty:
        raise InputError(f"{path}: there are only training rows. Add the rows that were tested.")
    if (table["role"] == "validation").any():
        fate = "are not scored" if role == "test" else "are scored, since there are no test rows"
        notes.append(f"The validation rows {fate}.")

    splits = table.groupby("split", sort=False)
    leaks = [leak for split, rows in splits for leak in leaks_in(str(split), rows)]
    held_out = None
    if any(leak.later == role for leak in leaks):
        held_out = False
    elif tested["split"].isin(table.loc[table["role"] == "train", "split"]).all():
        held_out = True
    elif several := int((tested.groupby("subject")["split"].nunique() > 1).sum()):
        notes.append(
            f"{counted(several, 'person is', 'people are')} tested in several splits. If those are "
            "the folds of one cross-validation, they were in training too."
        )
    if leaks and "split" not in columns:
        notes.append("All rows count as one split. If a column numbers folds, name it split.")
    elif leaks and "repeat" not in columns:
        notes.append("If the folds were drawn several times, number the draws in a column repeat.")

    sheet = replace(sheet, cells=sheet.cells.loc[tested.index])
    truth, said = labels_and_predictions(sheet, columns["label"], columns["predicted"], label_type)
    if truth.nunique() < 2:
        raise InputError(
            f"{path}: every tested row has the label {truth.iloc[0]}, so there is nothing to "
            "score. Add the other rows."
        )
    notes += check_pooling(sheet, tested, columns)
    unused = [name for name in sheet.cells if name not in columns.values()]
    design = Design.of(tested.assign(label=truth, recording=tested.get("recording", "")))
    rows: Weighted | NumericPredictions
    if design.values is None:
        rows = _classes(sheet, columns, unused, design, said, positive, notes)
        positive = design.classes[rows.positive]
    elif positive:
        raise InputError("--positive: a numeric label has no classes. Remove it.")
    else:
        # As in scikit-learn, the guess to beat is the mean of the tested labels.
        mean = np.full(len(design), np.average(design.values, weights=design.weight))
        rows = NumericPredictions(design.values, said.to_numpy(), mean, mean, design.weight)
    metrics, metric = estimates(design, [rows]), target_of(design.truth).metric
    if not ((score := metrics[metric]) and score.ci):
        notes.append("There are too few people, in all or in a class, for an interval.")
    if unused:
        notes.append(f"These columns were not used: {', '.join(unused)}.")
    return Checked(
        held_out=held_out,
        new_subjects=None if held_out is False else score,
        metric=metric,
        chance=design.chance,
        metrics=metrics,
        positive=positive if len(design.classes) == 2 else None,
        people=len(design.subjects),
        rows=len(design),
        splits=tested["split"].nunique(),
        columns=columns,
        leaks=list(map(str, leaks)),
        notes=notes,
    )


def _of_one_model(sheet: Sheet, column: str | None, model: str | None) -> Sheet:
    """Rows that name no model, as training rows may, belong to every one."""
    cells = sheet.filled(column) if column else pd.Series(None, sheet.cells.index, dtype="str")
    names = list(cells.dropna().unique())
    if model and model not in names:
        remedy = suggestion(model, names) if names else "Remove --model."
        raise InputError(f"{sheet.path}: no row is of the model '{model}'. {remedy}")
    if not model and len(names) > 1:
        raise InputError(
            f"{sheet.path}: '{column}' names several models: {listing(names)}. Choose one with "
            "--model."
        )
    return replace(sheet, cells=sheet.cells[cells.isna() | (cells == model)]) if model else sheet


def _without_overlap(sheet: Sheet, subject: str) -> tuple[Sheet, list[str]]:
    """A run's predictions for an external cohort mark the people who were also in training."""
    if not (column := sheet.find("in_both")):
        return sheet, []
    is_known = sheet.filled(column).str.lower().map(YES_OR_NO) == 1
    if is_known.all():
        raise InputError(f"{sheet.path}: '{column}' marks everyone as trained on. Add new people.")
    people = listing(sheet.text(subject)[is_known].unique())
    notes = [f"Left out, since '{column}' says that they were also in training: {people}."]
    cells = sheet.cells[~is_known].drop(columns=column)
    return replace(sheet, cells=cells), notes if is_known.any() else []


def _described(
    sheet: Sheet, columns: dict[str, str], distinct_ids: bool
) -> tuple[pd.DataFrame, list[str]]:
    """Each row's subject, role and split, with its recording and family where they are known."""
    table = pd.DataFrame({"subject": sheet.text(columns["subject"]), "role": "test", "split": ""})
    if "role" in columns:
        table["role"] = roles(sheet, columns["role"])
    if parts := [sheet.text(columns[key]) for key in ("repeat", "split") if key in columns]:
        table["split"] = parts[0] + "/" + parts[1] if len(parts) > 1 else parts[0]
    if "recording" in columns and not sheet.known(columns["recording"]).hasnans:
        table["recording"] = sheet.text(columns["recording"])

    path, ids = sheet.path, table["subject"]
    similar = check_ids(path, ids.unique(), "subject", distinct_ids, DECLARATION)
    # With training rows, every split lists the same windows again.
    once = ids[table["split"] == table["split"].iloc[0]] if table["role"].nunique() > 1 else ids
    similar += check_joining(path, pieces(once, None), distinct_ids, DECLARATION)
    if name := columns.get("family"):
        check_ids(path, sheet.known(name).dropna(), "family", distinct_ids, DECLARATION)
        table["family"], _ = families(path, ids, sheet.filled(name), distinct=True)
    return table, [finding.message for finding in similar]


def _classes(
    sheet: Sheet,
    columns: dict[str, str],
    unused: list[str],
    design: Design,
    said: pd.Series,
    named: str | None,
    notes: list[str],
) -> Weighted:
    """This moves the scores' headers from `unused` to `columns`, or adds to `notes` why not."""
    classes, scores = design.classes, None
    positive, predicted = positive_class(classes, named), pd.Index(classes).get_indexer(said)
    if found := score_columns(unused, classes):
        try:
            scores = class_scores(sheet, found, len(classes), predicted, positive)
            columns["scores"] = ", ".join(found)
            unused[:] = [name for name in unused if name not in found]
        except NotApplicable as reason:
            notes.append(f"There is no ROC-AUC, since {reason}.")
    elif any(map(sheet.is_numeric, unused)):
        notes.append(
            "There is no ROC-AUC, since no column is known to hold scores. If one does, name it "
            f"after its class, as in score_{classes[positive]}."
        )
    return Weighted(design.y, predicted, scores, design.weight, len(classes), positive)
