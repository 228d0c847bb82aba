"""Writing the page."""

import base64
import io
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import matplotlib
import yaml

from eegleak.compare.figure import falls
from eegleak.compare.runs import Row, Run, differences, open_runs
from eegleak.core import sealed
from eegleak.core.errors import InputError
from eegleak.drawing import style
from eegleak.report import claims, threats
from eegleak.report.private_paths import without_folders
from eegleak.report.templating import templates


def write_comparison(folders: Sequence[Path], page: Path) -> list[Run]:
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{page}: the page is HTML. Give -o a name that ends in .html.")
    if page.name == "report.html" and page.with_name("summary.json").exists():
        raise InputError(f"{page}: this is a run's own report. Give -o another name.")
    if blocking := next((path for path in page.parents if path.is_file()), None):
        raise InputError(f"{blocking}: this is a file, not a folder. Give -o another path.")
    runs = open_runs(folders)
    sealed.make_room(page, "-o")
    by_metric: dict[str, list[Row]] = {}
    for run in runs:
        for row in run.rows():
            by_metric.setdefault(run.scale.key, []).append(row)
    environment = templates(Path(__file__).parent)
    environment.filters["as_setting"] = _as_setting
    environment.globals |= {
        "images": {metric: _image(rows) for metric, rows in by_metric.items()},
        "threats": threats.threats,
        "left_out": claims.left_out,
        "link_to": lambda run: _link(run.folder / "report.html", page),
    }
    template = environment.get_template("page.html")
    text = template.render(runs=runs, by_metric=by_metric, differences=differences(runs))
    page.parent.mkdir(parents=True, exist_ok=True)
    sealed.write(page, f"{text}\n<!-- {sealed.BLANK} -->\n")
    return runs


def _image(rows: list[Row]) -> str:
    with matplotlib.rc_context(style.RC), io.BytesIO() as file:
        falls(rows).savefig(file, format="png")
        return base64.b64encode(file.getvalue()).decode()


def _link(report: Path, page: Path) -> str | None:
    """Relative, so that it lasts when the page and the results move together."""
    relative = os.path.relpath(report.resolve(), page.resolve().parent)
    return quote(os.fsencode(relative)) if report.exists() else None


def _as_setting(value: Any) -> str:
    """As it would be typed in a config."""
    listed = yaml.safe_dump(
        [without_folders(value)],
        default_flow_style=True,
        width=math.inf,
        allow_unicode=True,
        sort_keys=False,
    )
    return listed.strip()[1:-1]
