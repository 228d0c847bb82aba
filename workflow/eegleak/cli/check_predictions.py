"""`eegleak check-predictions`: say what a table of predictions scores, and on whom."""

import argparse
import json
from collections.abc import Iterator

from eegleak.core.errors import InputError
from eegleak.core.wording import counted, number, with_interval
from eegleak.drawing.scale import METRICS
from eegleak.files import sealed
from eegleak.predict.check import Checked, check_predictions

HEADINGS = {
    True: "On people who were not in training:",
    False: "These scores are not on new people, and are likely to be too high:",
    None: "These scores hold for new people only if people were held out, which is not known:",
}
OUTCOMES = (
    "OK: no subject is on both sides. A leak in scaling, selection or tuning would not show here.",
    "FAIL: subjects are on both sides.",
    "UNKNOWN: without the training rows of every split, eegleak cannot know that people were held "
    "out. Add them, with a column role that says train or test.",
)


def report_on_predictions(given: argparse.Namespace) -> int:
    if out := given.json:
        if out.is_dir() or not out.parent.is_dir():
            raise InputError(f"{out}: cannot be written. Name a file in a folder that exists.")
        sealed.make_room(out, "--json")
    checked = check_predictions(
        given.file, given.label_type, given.positive, given.model, given.distinct_ids
    )
    status = 1 if checked.leaks else 0 if checked.held_out else 2
    print(*_lines(checked), OUTCOMES[status], sep="\n")
    if out:
        sealed.write(out, json.dumps({**checked.model_dump(), "checksum": sealed.BLANK}, indent=2))
    return status


def _lines(checked: Checked) -> Iterator[str]:
    yield (
        f"Scored {counted(checked.rows, 'row')} of {counted(checked.people, 'person', 'people')} "
        f"in {counted(checked.splits, 'split')}, with each person counting equally."
    )
    if renamed := [f"{key} from {name}" for key, name in checked.columns.items() if key != name]:
        yield f"Columns: {'; '.join(renamed)}."
    yield HEADINGS[checked.held_out]
    for key, score in checked.metrics.items():
        note = f"chance is {number(checked.chance)}" if key == checked.metric else ""
        note = f"of the class {checked.positive}" if key == "sensitivity" else note
        if score:
            yield f"  {METRICS[key].title:<21}{with_interval(score, note, METRICS[key].show)}"
    yield from checked.leaks
    yield from (f"Note: {note}" for note in checked.notes)
