"""Real sizes: 5,000 people, and the largest tables.

Usage: python benchmarks/large_tables.py [people] [tall] [wide]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import cpu_seconds, measure, workflow

from eegleak.config.analyses import CHOICES

CAPPED = ["timeout", "--kill-after=5", "1800", "prlimit", f"--as={12 * 2**30}"]


def people(folder: Path) -> None:
    _table(50_000, 10, 5_000).to_csv(folder / "table.csv", index=False)
    config = {"dataset": {"kind": "table", "path": str(folder / "table.csv")}}
    pairs = []
    for attempt in range(3):
        measure(workflow(folder / str(attempt), config, "results/b/work/table.parquet"))
        began = time.process_time()
        pd.read_csv(folder / "table.csv").to_parquet(folder / "plain.parquet")
        plain = time.process_time() - began
        pairs.append((sum(cpu_seconds(folder / str(attempt) / "results/b").values()), plain))
    ours, plain = map(statistics.median, zip(*pairs, strict=True))
    print(f"import: {ours:.2f} CPU-seconds; pandas {plain:.2f}")
    run = measure(workflow(folder, config | {"classifiers": ["logistic"], "analyses": [*CHOICES]}))
    print(f"5,000 people, every analysis: {run.seconds:.0f} s, largest {run.peak_mb:.0f} MB")


def tall(folder: Path) -> None:
    _largest(folder, 500_000, 400)


def wide(folder: Path) -> None:
    _largest(folder, 10_000, 20_000)


def _largest(folder: Path, rows: int, width: int) -> None:
    _table(rows, width, 100).to_parquet(folder / "table.parquet", use_dictionary=False)
    config = {"dataset": {"kind": "table", "path": "table.parquet"}, "classifiers": ["logistic"]}
    run = measure([*CAPPED, *workflow(folder, config)], check=False)
    print(
        f"{rows:,} by {width:,}: status {run.status} after {run.seconds:.0f} s, "
        f"largest process {run.peak_mb:.0f} MB",
        *(line for line in run.output.splitlines() if line.startswith("Error: ")),
    )


def _table(rows: int, width: int, people: int) -> pd.DataFrame:
    """Noise and an offset for each person, who has one label."""
    rng, who = np.random.default_rng(0), np.arange(rows) * people // rows
    values = rng.standard_normal((rows, width), "float32")
    values += rng.standard_normal((people, width), "float32")[who]
    return pd.DataFrame(values).add_prefix("x").assign(subject=who, label=who % 2)


if __name__ == "__main__":
    for part in (people, tall, wide):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as name:
                part(Path(name))
