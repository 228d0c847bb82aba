"""The job that holds the validation's rates against their targets, and writes its tables."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.core.errors import listing
from eegleak.core.files import Json, read_json, write_tsv
from eegleak.validation.cases import CASES, Case

MEAN_WIDTH, LARGEST_WIDTH = 1.5, 1.75
STANDARD_ERRORS = 3
# What is asked, of which cases, in which column, and the rate to reach (+1) or stay under (-1).
RATES: list[tuple[str, Callable[[Case], bool], str, float, int]] = [
    ("The interval covers the truth", lambda c: True, "interval_coverage", 0.93, 1),
    ("`above_chance` with no shared effect", lambda c: not c.effect, "above_chance", 0.05, -1),
    (
        "`above_chance` with only a shared effect of 1",
        lambda c: c.is_clean and c.effect == 1,
        "above_chance",
        0.9,
        1,
    ),
    (
        "`inflated` with nothing, or only a shared effect",
        lambda c: c.is_clean,
        "inflated",
        0.05,
        -1,
    ),
    ("`inflated` with a planted gap", lambda c: c.is_inflated, "inflated", 0.95, 1),
    ("The ladder names identity", lambda c: c.cause == "identity", "names_identity", 0.95, 1),
    ("The ladder names time", lambda c: c.cause == "time", "names_time", 0.95, 1),
    ("The ladder names session", lambda c: c.cause == "session", "names_session", 0.95, 1),
]
COLUMNS = {
    "name": "Case",
    "cohorts": "Cohorts",
    "gap_cohorts": "For the gap",
    "truth": "Truth",
    "interval_coverage": "Coverage",
    "interval_width": "Width",
    "bootstrap_coverage": "Bootstrap coverage",
    "bootstrap_width": "Bootstrap width",
    "above_chance": "Above chance",
    "gap": "Gap",
    "gap_coverage": "Gap coverage",
    "inflated": "Inflated",
    "names_time": "Time",
    "names_session": "Session",
    "names_identity": "Identity",
}


def run(cases: list[Path], seed: int, page: Path, table: Path) -> None:
    results = [read_json(path) for path in cases]
    write_tsv(table, pd.DataFrame(results).drop(columns="case"))
    lines = [
        f"Seed {seed}. A rate near .95 has a Monte Carlo standard error of "
        + listing(
            f"{_standard_error(0.95, count):.3f} with {count:,} cohorts"
            for count in sorted({r[key] for r in results for key in ("cohorts", "gap_cohorts")})
        )
        + f". A target counts as met within {STANDARD_ERRORS} such errors.",
        "",
        *_table(["Target", "Asked", "Cases", "Worst", "Missed in"], list(judge(results))),
        "",
        *_table(list(COLUMNS.values()), [[_cell(r[key]) for key in COLUMNS] for r in results]),
    ]
    if absent := [name for name in CASES if name not in {r["name"] for r in results}]:
        lines += ["", f"Not run: {listing(absent)}. The settings under `validation` choose cases."]
    page.write_text("\n".join(lines) + "\n", encoding="utf-8")


def judge(results: list[Json]) -> Iterator[list[str]]:
    """One row for each target that some case bears on."""
    for question, applies, column, target, sign in RATES:
        size = "cohorts" if column in ("interval_coverage", "above_chance") else "gap_cohorts"
        own = [r for r in results if applies(Case(**r["case"])) and r[column] is not None]
        missed = [
            f"{r['name']} ({r[column]:.3f})"
            for r in own
            if sign * (target - r[column]) > STANDARD_ERRORS * _standard_error(target, r[size])
        ]
        if own:
            worst = sign * min(sign * r[column] for r in own)
            asked = f"{'≥' if sign > 0 else '≤'} {target}"
            yield [question, asked, str(len(own)), _cell(worst), listing(missed, 20) or "none"]
    if widths := {r["name"]: r["interval_width"] for r in results if r["interval_width"]}:
        mean, count = float(np.mean(list(widths.values()))), str(len(widths))
        wide = [f"{name} ({width:.2f})" for name, width in widths.items() if width > LARGEST_WIDTH]
        overall = "the mean" if mean > MEAN_WIDTH else "none"
        yield ["Mean relative width", f"≤ {MEAN_WIDTH}", count, _cell(mean), overall]
        largest = _cell(max(widths.values()))
        yield ["Relative width", f"≤ {LARGEST_WIDTH}", count, largest, listing(wide, 20) or "none"]


def _standard_error(rate: float, cohorts: int) -> float:
    return math.sqrt(rate * (1 - rate) / cohorts)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 3) + 0.0:.3f}"
    return "–" if value is None else str(value)


def _table(headers: list[str], rows: list[list[str]]) -> list[str]:
    return [f"| {' | '.join(row)} |" for row in (headers, ["---"] * len(headers), *rows)]
