"""The job that holds the validation's rates against their targets, and writes its tables."""

import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.core.errors import listing
from eegleak.core.files import Json, read_json, write_tsv
from eegleak.validation.cases import JOBS
from eegleak.validation.rates import COVERS, rates_of

MEAN_WIDTH, LARGEST_WIDTH = 1.35, 1.75
STANDARD_ERRORS = 2
EVERY_DESIGN = "all random designs"
SETS = {
    "listed": "Listed cases",
    "random": "Random designs",
    "real": "Real people",
    "questions": "Reviewers' questions",
    "numbers": "Numeric labels",
}
# What is asked, in which column, and the rate to reach (+1) or stay under (-1).
RATES = [
    ("The interval covers the truth", "interval_coverage", 0.93, 1),
    ("There is no interval", "no_interval", 0.05, -1),
    ("False `above_chance`", "false_above_chance", 0.05, -1),
    ("False `inflated`", "false_inflated", 0.05, -1),
    ("False `time`", "false_shows_time", 0.05, -1),
    ("False `session`", "false_shows_session", 0.05, -1),
    ("False `identity`", "false_shows_identity", 0.05, -1),
    ("Known people shown below chance", "false_known_below_chance", 0.05, -1),
    ("False p ≤ .05 on random windows", "false_p_random_window", 0.05, -1),
    ("False p ≤ .05 held out", "false_p_subject_held_out", 0.05, -1),
    ("`above_chance` with only a shared effect of 1", "found_above_chance", 0.9, 1),
    ("`inflated` with a planted gap", "found_inflated", 0.95, 1),
    ("`inflated` with a planted gap in 36 people", "found_numeric_gap", 0.9, 1),
    ("The ladder names identity", "found_names_identity", 0.95, 1),
    ("The ladder names time", "found_names_time", 0.95, 1),
    ("The ladder names session", "found_names_session", 0.95, 1),
    ("Equally good models are told apart", "false_told_apart", 0.05, -1),
    ("`adjusted` above chance from age or site alone", "false_adjusted", 0.05, -1),
    ("`adjusted` above chance with a true effect too", "found_adjusted", 0.8, 1),
    *((f"Coverage of `{name.removeprefix('covers_')}`", name, 0.93, 1) for name in COVERS),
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
    "resampled_t_coverage": "Resampled t coverage",
    "resampled_t_width": "Resampled t width",
    "above_chance": "Above chance",
    "gap": "Gap",
    "gap_coverage": "Gap coverage",
    "inflated": "Inflated",
    "names_time": "Time",
    "names_session": "Session",
    "names_identity": "Identity",
    "told_apart": "Told apart",
    "adjusted": "Adjusted above chance",
    "cannot_adjust": "Cannot adjust",
}


def run(cases: list[Path], seed: int, page: Path, table: Path) -> None:
    results = [read_json(path) for path in cases]
    lines = [
        f"Seed {seed}. Rates from simulations are themselves uncertain, so a case is listed as a "
        f"miss only if it lies more than {STANDARD_ERRORS} standard errors on the wrong side of "
        "its target. The worst case is given whatever its rate."
    ]
    every = []
    for key, title in SETS.items():
        cohorts = [row for result in results if result["set"] == key for row in result["cohorts"]]
        if not cohorts:
            continue
        kinds = by_kind(cohorts)
        overall = rates_of(cohorts)
        listed = [overall | {"name": EVERY_DESIGN}] * (key == "random") + kinds
        every += [{"name": entry["name"], "set": key} | entry for entry in listed]
        shown = [column for column in COLUMNS if any(entry[column] is not None for entry in listed)]
        lines += [
            *("", f"## {title}", ""),
            *_table(["Target", "Asked", "Overall", "Worst", "Missed in"], judge(overall, kinds)),
            "",
            *_table([COLUMNS[c] for c in shown], ([_cell(e[c]) for c in shown] for e in listed)),
        ]
    write_tsv(table, pd.DataFrame(every).drop(columns="counts", errors="ignore"))
    if absent := [name for name in JOBS if name not in {path.stem for path in cases}]:
        lines += ["", f"Not run: {listing(absent)}. The settings under `validation` choose cases."]
    page.write_text("\n".join(lines) + "\n", encoding="utf-8")


def by_kind(cohorts: list[Json]) -> list[Json]:
    """The rates of each listed case, or of each kind of design."""
    members = defaultdict(list)
    for row in cohorts:
        for kind in row["kinds"]:
            members[kind].append(row)
    return [{"name": kind} | rates_of(rows) for kind, rows in members.items()]


def judge(overall: Json, kinds: list[Json]) -> Iterator[list[str]]:
    """One row for each target that some case bears on."""
    for question, column, target, sign in RATES:
        if own := [entry for entry in kinds if entry[column] is not None]:
            allowed = STANDARD_ERRORS * math.sqrt(target * (1 - target))
            missed = [
                _named(entry, column)
                for entry in own
                if sign * (target - entry[column]) > allowed / math.sqrt(entry["counts"][column])
            ]
            yield [
                question,
                f"{'≥' if sign > 0 else '≤'} {target}",
                f"{_cell(overall[column])} of {overall['counts'][column]:,}",
                _named(min(own, key=lambda entry: sign * entry[column]), column),
                listing(missed, 20) or "none",
            ]
    # An R² near 0 errs by a thousandth, so any honest interval is many times as wide as that.
    if overall["covers_r2"] is None and (own := [e for e in kinds if e["interval_width"]]):
        mean = float(np.mean([entry["interval_width"] for entry in own]))
        # A listed case is one design, so only the mean of them all has to be that narrow.
        is_one_design_each = sum(entry["cohorts"] for entry in kinds) == overall["cohorts"]
        most = LARGEST_WIDTH if is_one_design_each else MEAN_WIDTH
        wide = [_named(e, "interval_width") for e in own if e["interval_width"] > most]
        mean = mean if is_one_design_each else overall["interval_width"]
        yield [
            "Relative width",
            f"≤ {MEAN_WIDTH}" + f" on average, ≤ {most} each" * is_one_design_each,
            _cell(mean),
            _named(max(own, key=lambda entry: entry["interval_width"]), "interval_width"),
            listing(["the mean"] * (mean > MEAN_WIDTH) + wide, 20) or "none",
        ]


def _named(entry: Json, column: str) -> str:
    count = entry["counts"].get(column)
    return f"{entry['name']} ({_cell(entry[column])}{f' of {count:,}' if count else ''})"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 3) + 0.0:.3f}"
    return "–" if value is None else str(value)


def _table(headers: list[str], rows: Iterator[list[str]]) -> list[str]:
    return [f"| {' | '.join(row)} |" for row in (headers, ["---"] * len(headers), *rows)]
