"""The job that holds the validation's rates against their targets, and writes its tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
from scipy import stats

from eegleak.core.errors import listing
from eegleak.files.writing import read_json, write_tsv
from eegleak.scoring.metrics import METRICS, NUMBER_METRICS
from eegleak.validation.cases import CASES
from eegleak.validation.rates import Designs, Rate, Rates, by_kind, rates_of
from eegleak.validation.trial import CaseResult

MEAN_WIDTH, LARGEST_WIDTH = 1.35, 1.75
FEWEST_COHORTS = 200
LEAST_RELATIVE_POWER = 0.9
# Over all cohorts, this rate may lie a little above what is asked of each kind.
OVERALL = {"false_above_chance": 0.03}
COVERED = [*METRICS, *(f"by_person_{name}" for name in METRICS), *NUMBER_METRICS]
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
    ("Strangers are taken to be in both cohorts", "false_overlap", 0.05, -1),
    ("False `is_lower`", "false_lower", 0.05, -1),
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
    *((f"Coverage of `{name}`", f"covers_{name}", 0.93, 1) for name in COVERED),
]
COLUMNS = {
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
    sets: dict[str, Designs] = defaultdict(list)
    for result in (CaseResult(**read_json(path)) for path in cases):
        sets[result.title] += result.designs
    lines = [
        f"Seed {seed}. Rates from simulations are themselves uncertain, so a kind of design misses "
        "a target only if a binomial test shows that, at 0.05 divided by the number of kinds. A "
        f"kind is judged only on {FEWEST_COHORTS} cohorts or more. The overall rate must meet the "
        "target as it stands."
    ]
    every = []
    for title, designs in sets.items():
        overall, kinds = rates_of(designs), by_kind(designs)
        # A listed kind is one scenario, so only the mean of them all has to be narrow.
        most = LARGEST_WIDTH if title in ("Listed cases", "Real people") else MEAN_WIDTH
        headers = ["Target", "Asked", "Overall", "Worst kind", "Missed in"]
        lines += ["", f"## {title}", "", *_table(headers, judge(overall, kinds, most=most)), ""]
        shown, rows = [column for column in COLUMNS if column in overall], []
        for kind, rates in {"all": overall, **kinds}.items():
            rows.append([kind, *(_cell(rates.get(column)) for column in shown)])
            every.append(
                {"name": kind, "set": title} | {c: rate.value for c, rate in rates.items()}
            )
        lines += _table(["Kind", *(COLUMNS[column] for column in shown)], rows)
    write_tsv(table, pd.DataFrame(every))
    if absent := [name for name in CASES if name not in {path.stem for path in cases}]:
        lines += ["", f"Not run: {listing(absent)}. The settings under `validation` choose cases."]
    page.write_text("\n".join(lines) + "\n", encoding="utf-8")


def judge(
    overall: Rates, kinds: dict[str, Rates], fewest: int = FEWEST_COHORTS, most: float = MEAN_WIDTH
) -> Iterator[list[str]]:
    """One row for each target that some cohort bears on. `most` is the width of any one kind."""

    def large_kinds(column: str) -> dict[str, Rate]:
        return {
            kind: rates[column]
            for kind, rates in kinds.items()
            if column in rates and (rates[column].cohorts or rates["cohorts"].value) >= fewest
        }

    def results(column: str, sign: int, missed: list[str], misses_overall: bool) -> list[str]:
        own = large_kinds(column)
        named = {kind: f"{kind} ({_counted(rate)})" for kind, rate in own.items()}
        worst = min(own, key=lambda kind: sign * own[kind].value, default="")
        misses = ["all together"] if misses_overall else []
        misses += [named[kind] for kind in missed]
        return [
            _counted(overall[column]),
            named.get(worst, "too few to judge"),
            listing(misses, 20) or "none",
        ]

    for question, column, target, sign in RATES:
        if rate := overall.get(column):
            own = large_kinds(column)
            missed = [k for k in own if _p_of_a_miss(own[k], target, sign) < 0.05 / len(own)]
            is_off = sign * (OVERALL.get(column, target) - rate.value) > 0
            found = results(column, sign, missed, is_off and rate.cohorts >= FEWEST_COHORTS)
            yield [question, f"{'≥' if sign > 0 else '≤'} {target}", *found]
    if own := large_kinds("relative_power"):
        weak = [kind for kind in own if own[kind].value < LEAST_RELATIVE_POWER]
        found = results("relative_power", 1, weak, False)
        yield ["Power, against the exact test's", f"≥ {LEAST_RELATIVE_POWER}", *found]
    # An R² near 0 errs by a thousandth, so any honest interval is many times as wide as that.
    if "covers_r2" not in overall and (own := large_kinds("interval_width")):
        wide = [kind for kind in own if own[kind].value > most]
        found = results("interval_width", -1, wide, overall["interval_width"].value > MEAN_WIDTH)
        yield ["Relative width", f"≤ {MEAN_WIDTH} overall, ≤ {most} each", *found]


def _p_of_a_miss(rate: Rate, target: float, sign: int) -> float:
    count, side = round(rate.value * rate.cohorts), "less" if sign > 0 else "greater"
    return float(stats.binomtest(count, rate.cohorts, target, side).pvalue)


def _counted(rate: Rate) -> str:
    return f"{_cell(rate)} of {rate.cohorts:,}" if rate.cohorts else _cell(rate)


def _cell(rate: Rate | None) -> str:
    if rate is None:
        return "–"
    return f"{round(rate.value, 3) + 0.0:.3f}" if isinstance(rate.value, float) else str(rate.value)


def _table(headers: list[str], rows: Iterable[list[str]]) -> list[str]:
    return [f"| {' | '.join(row)} |" for row in (headers, ["---"] * len(headers), *rows)]
