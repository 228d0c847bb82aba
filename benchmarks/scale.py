"""Memory on a long recording, and refusal past the limits.

Usage: python benchmarks/scale.py [long] [limits]
"""

import sys
import tempfile
from pathlib import Path

import mne
import numpy as np
import pandas as pd
from measuring import measure, workflow

HOURS, CHANNELS, SFREQ = 8, 64, 256
CAPPED = ["timeout", "--kill-after=5", "120", "prlimit", f"--as={4 * 2**30}"]


def long(folder: Path) -> None:
    names = mne.channels.make_standard_montage("biosemi64").ch_names[:CHANNELS]
    rng = np.random.default_rng(0)
    with (folder / "night.eeg").open("wb") as file:
        for _ in range(HOURS * 60):
            rng.integers(-300, 300, (60 * SFREQ, CHANNELS), "int16").tofile(file)
    (folder / "night.vhdr").write_text(
        "Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\nDataFile=night.eeg\n"
        f"DataFormat=BINARY\nDataOrientation=MULTIPLEXED\nNumberOfChannels={CHANNELS}\n"
        f"SamplingInterval={1e6 / SFREQ}\nMarkerFile=night.vmrk\n[Binary Infos]\n"
        "BinaryFormat=INT_16\n[Channel Infos]\n"
        + "".join(f"Ch{index + 1}={name},,0.1\n" for index, name in enumerate(names))
    )
    (folder / "night.vmrk").write_text("Brain Vision Data Exchange Marker File, Version 1.0\n")
    (folder / "sheet.csv").write_text("subject,path,label\none,night.vhdr,sleep\n")
    config = {"dataset": {"kind": "recordings", "path": "sheet.csv"}}
    run = measure(workflow(folder, config, "results/b/features/one.parquet"))
    windows = len(pd.read_parquet(folder / "results/b/features/one.parquet"))
    print(f"{HOURS} hours, {windows} windows: {run.seconds:.0f} s, peak {run.peak_mb:.0f} MB")


def limits(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for rows, width in ((60_000, 5), (500_001, 5), (40, 20_001)):
        table = pd.DataFrame(rng.random((rows, width))).add_prefix("x")
        names = pd.DataFrame({"subject": np.arange(rows) % 10, "label": np.arange(rows) // 10 % 2})
        pd.concat([names, table], axis=1).to_parquet(folder / "table.parquet")
        config = {"dataset": {"kind": "table", "path": "table.parquet"}, "classifiers": ["svm"]}
        run = measure([*CAPPED, *workflow(folder, config)], check=False)
        errors = [line for line in run.output.splitlines() if line.startswith("Error: ")]
        print(f"{rows} by {width}: status {run.status} after {run.seconds:.0f} s.", *errors)


if __name__ == "__main__":
    for part in (long, limits):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as name:
                part(Path(name))
