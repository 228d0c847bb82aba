"""Run every config of the atlas, draw docs/atlas.png, and print the tables of docs/atlas.md.

Usage: python benchmarks/atlas.py DATA_FOLDER WORKING_FOLDER
"""

import subprocess
import sys
from pathlib import Path

import matplotlib
from measuring import ROOT

from eegleak.analyses.summary import Summary
from eegleak.compare.figure import falls
from eegleak.compare.runs import open_runs
from eegleak.core.wording import interval, number, with_interval
from eegleak.drawing import style
from eegleak.report.quoted import quoted

COHORTS = [
    *("dementia", "sleep-deprivation", "arithmetic", "adhd"),
    *("parkinsons", "confusion", "sleep-stages"),
]
WITHIN_A_PERSON = ["eye-state", "sleep-next-night"]
WITH_RECORDINGS = ["arithmetic", "adhd"]


def main(data: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "data").exists():
        (folder / "data").symlink_to(data.resolve())
    eegleak, results = [sys.executable, "-m", "eegleak"], [f"results/{name}" for name in COHORTS]
    for name in (*COHORTS, *WITHIN_A_PERSON):
        subprocess.run(
            [*eegleak, "run", ROOT / f"config/atlas/{name}.yaml"], cwd=folder, check=True
        )
    subprocess.run([*eegleak, "compare", *results, "-o", "atlas.html"], cwd=folder, check=True)

    rows = [row for run in open_runs([folder / path for path in results]) for row in run.rows()]
    with matplotlib.rc_context(style.RC):
        falls(rows).savefig(ROOT / "docs/atlas.png", dpi=150)
    for run, claim, cause, on_nothing in rows:
        cells = (
            f"{run.name} ({run.summary.data.subjects})",
            claim.classifier,
            number(run.summary.scale.chance),
            number(claim.window_split),
            f"{number(claim.score.value)} ({interval(claim.score.ci)})",
            cause.capitalize(),
            number(on_nothing),
        )
        print_row(*cells)
    for run in open_runs([folder / "results" / name for name in WITHIN_A_PERSON]):
        for claim in quoted(run.summary):
            scores = number(claim.window_split), *map(with_interval, (claim.score, claim.gap))
            print_row(run.name, claim.classifier, *scores)
    for run in open_runs([folder / "results" / name for name in WITH_RECORDINGS]):
        print_causes(run.name, run.summary)


def print_causes(name: str, summary: Summary) -> None:
    models = {entry.classifier: entry for entry in summary.drivers}
    for model, losses in (models | {"naming the person": summary.identity_drivers}).items():
        largest = losses.bands[0], losses.regions[0], losses.channels[0]
        print_row(name, model, *(f"{row.name}: {with_interval(row.change)}" for row in largest))
        print("drivers:", [row.name for row in losses.shown])
    for row in summary.artefacts:
        print_row(name, row.source, with_interval(row.new_subjects), f"p = {row.p}")


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
