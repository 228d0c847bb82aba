"""Writing the page."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import matplotlib
import yaml
from pydantic import JsonValue

from eegleak.compare.figure import falls
from eegleak.compare.runs import FinishedRun, Row, differences, open_runs
from eegleak.core.errors import InputError
from eegleak.drawing import style
from eegleak.files import sealed
from eegleak.report.private_paths import without_folders
from eegleak.report.quoted import left_out
from eegleak.report.templating import templates
from eegleak.report.threats import threats


def write_comparison(folders: Sequence[Path], page: Path) -> list[FinishedRun]:
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{page}: the page is HTML. Give -o a name that ends in .html.")
    if page.name == "report.html" and page.with_name("summary.json").exists():
        raise InputError(f"{page}: this is a run's own report. Give -o another name.")
    if blocking := next((path for path in page.parents if path.is_file()), None):
        raise InputError(f"{blocking}: this is a file, not a folder. Give -o another path.")
    runs = open_runs(folders)
    sealed.make_room(page, "-o")
    tables: dict[str, list[Row]] = {}  # only scores of one metric and one claim stand together
    for run in runs:
        for row in run.rows():
            tables.setdefault(f"{run.scale.key}_{row.scores.claim.name}", []).append(row)
    with matplotlib.rc_context(style.RC):
        images = {name: style.as_base64(falls(rows)) for name, rows in tables.items()}
    environment = templates(Path(__file__).parent)
    environment.filters["as_setting"] = _as_setting
    environment.globals |= {"images": images, "threats": threats, "left_out": left_out}
    links = [_link(run.folder / "report.html", page) for run in runs]
    text = environment.get_template("page.html").render(
        runs=runs, tables=tables, differences=differences(runs), links=links
    )
    page.parent.mkdir(parents=True, exist_ok=True)
    sealed.write(page, f"{text}\n<!-- {sealed.BLANK} -->\n")
    return runs


def _link(report: Path, page: Path) -> str | None:
    """Relative, so that it lasts when the page and the results move together."""
    relative = os.path.relpath(report.resolve(), page.resolve().parent)
    return quote(os.fsencode(relative)) if report.exists() else None


def _as_setting(value: JsonValue) -> str:
    """As it would be typed in a config."""
    listed = [without_folders(value)]  # or a single value would end with "..."
    text = yaml.safe_dump(
        listed, default_flow_style=True, width=math.inf, allow_unicode=True, sort_keys=False
    )
    return text.strip()[1:-1]
