"""Which column of a table of predictions is which, going by its header as people write it."""

from pathlib import Path

import pandas as pd

from eegleak.core.errors import InputError, listing
from eegleak.sources.column_names import DOUBTFUL, ID, SPELLINGS, spelled
from eegleak.splits.split_check import ROLES
from eegleak.tables.spreadsheets import FIRST_ROWS, Sheet, header_key, read_sheet

WHAT = r"(y|labels?|class|targets?|value|age|score|stage|diagnosis)?"
TRUE = r"(true|truth|actual|real|observed|groundtruth|gt|gold|reference)"
PREDICTED = r"(preds?|predict(ed|ions?)?|estimated?|hat)"
NAMES = {
    "subject": rf"{SPELLINGS['subject']}|subjects|participants",
    "label": rf"{TRUE}{WHAT}|{WHAT}{TRUE}|y|ytest|labels?|class|targets?",
    "predicted": rf"{PREDICTED}{WHAT}|{WHAT}{PREDICTED}",
    "role": "role",
    "split": rf"(cv|outer|k)?(split|fold)({ID}|idx|index)|cv",
    "repeat": rf"(repeat|repetition|rep|seed|draw){ID}",
    "recording": DOUBTFUL["recording"],
    "family": SPELLINGS["family"],
    "model": r"(model|classifier|regressor|estimator|clf|algorithm|method|pipeline)(name)?",
}
NEEDED = {"subject": "whose row it is", "label": "the true label", "predicted": "the prediction"}
FLAGS = {r"is(train|training)|train": ("test", "train"), r"istest|test": ("train", "test")}
YES_OR_NO = {"0": 0, "false": 0, "no": 0, "1": 1, "true": 1, "yes": 1}
# They show which row is the header, below any title.
USUAL = [*NAMES, "participant", "subject_id", "participant_id", "y_true", "y_pred", "fold", "set"]


def read_predictions(path: Path) -> tuple[Sheet, dict[str, str]]:
    """The table, and the header of each of the `NAMES` that it has."""
    sheet = read_sheet(path, likely=USUAL)
    found = {key: spelled(pattern, sheet.cells) for key, pattern in NAMES.items()}
    # Train and test stand under any header, and under `split` as often as a fold's number does.
    others = [name for name in sheet.cells if not any(name in found[key] for key in NEEDED)]
    sides = [name for name in others if _holds_roles(sheet, name)]
    found["role"] = found["role"] or sides or spelled("|".join(FLAGS), sheet.cells)
    found["split"] = [name for name in found["split"] if name not in sides]
    columns = {}
    for key, names in found.items():
        names = [name for name in names if header_key(name) == key] or names
        if len(names) > 1 and key != "recording":  # that only adds detail to a leak
            raise InputError(
                f"{path}: the {key} could be in {listing(names)}. Name the right column '{key}'"
                f"{', and the other one repeat if it numbers repeats' if key == 'split' else ''}."
            )
        if len(names) == 1:
            columns[key] = names[0]
    if missing := [key for key in NEEDED if key not in columns]:
        wanted = listing(f"{NEEDED[key]} ('{key}')" for key in missing)
        raise InputError(
            f"{path}: no column is known to hold {wanted}. The columns are "
            f"{listing(sheet.cells, 20)}. Rename the right one, or add it."
        )
    return sheet, columns


def roles(sheet: Sheet, name: str) -> pd.Series:
    """Each row's train, validation or test."""
    typed, known, remedy = sheet.text(name), ROLES, "train, validation or test"
    for pattern, sides in FLAGS.items():
        if spelled(pattern, [name]):
            known, remedy = {word: sides[place] for word, place in YES_OR_NO.items()}, "0 or 1"
    found = typed.str.lower().map(known)
    for row in found.index[found.isna()]:
        raise InputError(f"{sheet.path}: '{name}' is '{typed[row]}' in row {row}. Use {remedy}.")
    return found


def _holds_roles(sheet: Sheet, name: str) -> bool:
    first = sheet.cells[name].head(FIRST_ROWS)
    return any(str(cell).strip().lower() in ROLES for cell in first)
