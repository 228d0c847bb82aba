"""Run every config of the atlas, draw docs/atlas.png, and print the table of docs/atlas.md.

Usage: python benchmarks/atlas.py DATA_FOLDER WORKING_FOLDER
"""

import subprocess
import sys
from pathlib import Path

import matplotlib
from measuring import ROOT

from eegleak.compare.figure import falls
from eegleak.compare.runs import open_runs
from eegleak.core.wording import interval, number
from eegleak.drawing import style

COHORTS = [
    *("dementia", "sleep-deprivation", "arithmetic", "adhd"),
    *("parkinsons", "confusion", "sleep-stages"),
]


WITHIN_A_PERSON = ["eye-state", "sleep-next-night"]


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
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
