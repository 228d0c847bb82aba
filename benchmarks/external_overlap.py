"""How often real people are wrongly, and rightly, taken to be in both of two cohorts.

Usage: python benchmarks/external_overlap.py FOLDER_OF_TABLES
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.core.design import Design
from eegleak.external.overlap import Sample, compared

CUTS, PLANTED, WINDOWS = 40, 3, 16


def sample(rows: pd.DataFrame) -> Sample:
    rows = rows.groupby(["subject", "recording"]).head(WINDOWS).reset_index(drop=True)
    windows = rows[["subject", "recording", "label"]].astype(str)
    return Sample(windows, Design.of(windows), rows.drop(columns=list(windows)))


def measure(name: str, table: pd.DataFrame) -> None:
    """Everyone has the recordings 0 and 1. The planted people have one in each cohort."""
    rng, alarms, found = np.random.default_rng(0), [], []
    first, second = (table[table["recording"] == own] for own in (0, 1))
    for _ in range(CUTS):
        ours, theirs = np.array_split(rng.permutation(np.array(table["subject"].unique())), 2)
        training = sample(first[first["subject"].isin(ours)])
        clean, mixed = (
            compared(training, sample(second[second["subject"].isin(people)]))[0].in_both
            for people in (theirs, [*theirs, *ours[:PLANTED]])
        )
        alarms.append(bool(clean))
        found += [str(person) in mixed for person in ours[:PLANTED]]
    print(f"{name}: {sum(alarms)} of {CUTS} clean cuts warned, {sum(found)} of {len(found)} found")


if __name__ == "__main__":
    table = pd.read_parquet(Path(sys.argv[1], "dementia.parquet"))
    is_late = table["onset"] > table.groupby("subject")["onset"].transform("median")
    table = table.drop(columns=["sex", "age", "mmse", "onset"]).rename(columns={"group": "label"})
    measure("The other half of a recording", table.assign(recording=is_late.astype(int)))

    table = pd.read_parquet(Path(sys.argv[1], "sleep_deprivation.parquet"))
    about = {"subject": table["subject"], "recording": table["condition"].astype(int), "label": ""}
    measure("Another day", table.select_dtypes("floating").assign(**about))
