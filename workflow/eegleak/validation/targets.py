"""The job that holds the validation's rates against their targets, and writes its tables."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from scipy import stats

from eegleak.core.errors import listing
from eegleak.core.files import Json, read_json, write_tsv
from eegleak.validation.cases import JOBS
from eegleak.validation.rates import COVERS, rates_of

MEAN_WIDTH, LARGEST_WIDTH = 1.35, 1.75
FEWEST_COHORTS = 200
LEAST_RELATIVE_POWER = 0.9
# Over all cohorts, this rate may lie a little above what is asked of each kind.
OVERALL = {"false_above_chance": 0.03}
SETS = {
    "studies": "Random studies",
    "power": "Power",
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
    ("False `above_chance`", "false_above_chance", 0.025, -1),
    ("The flag, p and the interval disagree", "false_disagrees", 0.0, -1),
    ("A threat names a cause that brings the score above chance", "found_named", 0.9, 1),
    ("The checklist calls that cause clear", "false_called_clear", 0.02, -1),
    ("A clean cohort gets a threat", "false_threat", 0.1, -1),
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
    "name": "Kind",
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
    "by_interval": "By the interval alone",
    "by_exact_test": "By the exact test",
    "relabelled": "Relabelled",
    "untested": "Untested",
    "false_above_chance": "Falsely above chance",
    "found_named": "Cause named",
    "false_called_clear": "Cause called clear",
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
        f"Seed {seed}. Rates from simulations are themselves uncertain, so a kind of design misses "
        "a target only if a binomial test shows that, at 0.05 divided by the number of kinds. A "
        f"kind is judged only on {FEWEST_COHORTS} cohorts or more. The overall rate must meet the "
        "target as it stands."
    ]
    every = []
    for key, title in SETS.items():
        cohorts = [row for result in results if result["set"] == key for row in result["cohorts"]]
        if not cohorts:
            continue
        kinds = by_kind(cohorts)
        overall = rates_of(cohorts)
        listed = [overall | {"name": "all"}, *kinds]
        every += [{"name": entry["name"], "set": key} | entry for entry in listed]
        shown = [column for column in COLUMNS if any(entry[column] is not None for entry in listed)]
        # A listed kind is one scenario, so only the mean of them all has to be narrow.
        most = LARGEST_WIDTH if key in ("listed", "real") else MEAN_WIDTH
        lines += [
            *("", f"## {title}", ""),
            *_table(
                ["Target", "Asked", "Overall", "Worst kind", "Missed in"],
                judge(overall, kinds, most=most),
            ),
            "",
            *_table([COLUMNS[c] for c in shown], ([_cell(e[c]) for c in shown] for e in listed)),
        ]
    write_tsv(table, pd.DataFrame(every).drop(columns="counts", errors="ignore"))
    if absent := [name for name in JOBS if name not in {path.stem for path in cases}]:
        lines += ["", f"Not run: {listing(absent)}. The settings under `validation` choose cases."]
    page.write_text("\n".join(lines) + "\n", encoding="utf-8")


def by_kind(cohorts: list[Json]) -> list[Json]:
    """The rates of each kind of design. A cohort can be of several."""
    members = defaultdict(list)
    for row in cohorts:
        for kind in row["kinds"]:
            members[kind].append(row)
    return [{"name": kind} | rates_of(rows) for kind, rows in members.items()]


def judge(
    overall: Json, kinds: list[Json], fewest: int = FEWEST_COHORTS, most: float = MEAN_WIDTH
) -> Iterator[list[str]]:
    """One row for each target that some cohort bears on. `most` is the width of any one kind."""
    for question, column, target, sign in RATES:
        if overall[column] is None:
            continue
        own = [entry for entry in kinds if entry["counts"][column] >= fewest]
        missed = [
            _named(entry, column)
            for entry in own
            if _p_of_a_miss(entry, column, target, sign) < 0.05 / len(own)
        ]
        count = overall["counts"][column]
        is_missed = (
            count >= FEWEST_COHORTS and sign * (OVERALL.get(column, target) - overall[column]) > 0
        )
        worst = min(own, key=lambda entry: sign * entry[column], default=None)
        yield [
            question,
            f"{'≥' if sign > 0 else '≤'} {target}",
            f"{_cell(overall[column])} of {count:,}",
            _named(worst, column) if worst else "too few to judge",
            listing(["all together"] * is_missed + missed, 20) or "none",
        ]
    kinds = [entry for entry in kinds if entry["cohorts"] >= fewest]
    if own := [entry for entry in kinds if entry["relative_power"] is not None]:
        weak = [e for e in own if e["relative_power"] < LEAST_RELATIVE_POWER]
        yield [
            "Power, against the exact test's",
            f"≥ {LEAST_RELATIVE_POWER}",
            _cell(overall["relative_power"]),
            _named(min(own, key=lambda entry: entry["relative_power"]), "relative_power"),
            listing([_named(entry, "relative_power") for entry in weak]) or "none",
        ]
    # An R² near 0 errs by a thousandth, so any honest interval is many times as wide as that.
    if overall["covers_r2"] is None and (own := [e for e in kinds if e["interval_width"]]):
        wide = [_named(e, "interval_width") for e in own if e["interval_width"] > most]
        yield [
            "Relative width",
            f"≤ {MEAN_WIDTH} overall, ≤ {most} each",
            _cell(overall["interval_width"]),
            _named(max(own, key=lambda entry: entry["interval_width"]), "interval_width"),
            listing(["all together"] * (overall["interval_width"] > MEAN_WIDTH) + wide, 20)
            or "none",
        ]


def _p_of_a_miss(entry: Json, column: str, target: float, sign: int) -> float:
    count, side = entry["counts"][column], "less" if sign > 0 else "greater"
    return float(stats.binomtest(round(entry[column] * count), count, target, side).pvalue)


def _named(entry: Json, column: str) -> str:
    count = entry["counts"].get(column)
    return f"{entry['name']} ({_cell(entry[column])}{f' of {count:,}' if count else ''})"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 3) + 0.0:.3f}"
    return "–" if value is None else str(value)


def _table(headers: list[str], rows: Iterator[list[str]]) -> list[str]:
    return [f"| {' | '.join(row)} |" for row in (headers, ["---"] * len(headers), *rows)]
