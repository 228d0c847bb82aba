"""How the example scripts read their data. Each takes its path as its one argument."""

import sys
from pathlib import Path

import edfio
import numpy as np
import pandas as pd

import eegleak

RATE = 128
BANDS = [(1, 4), (4, 8), (8, 13), (13, 30), (30, 45)]


def dementia():
    """Features, labels and people, from a table with a row for each window."""
    table = pd.read_parquet(sys.argv[1])
    X = table.drop(columns=["subject", "group", "onset", "age", "sex", "mmse"])
    return X.to_numpy(), pd.factorize(table["group"], sort=True)[0], table["subject"].to_numpy()


def adhd(step=4, describe=None):
    """Windows of 4 s, one every `step` seconds, from a sheet that lists EDF files."""
    sheet = pd.read_csv(sys.argv[1])
    parts = []
    for path in sheet["path"]:
        edf = edfio.read_edf(Path(sys.argv[1]).parent / path, lazy_load_data=False)
        signal = np.array([channel.data for channel in edf.signals])
        starts = range(0, signal.shape[1] - 4 * RATE + 1, step * RATE)
        windows = np.array([signal[:, start : start + 4 * RATE] for start in starts])
        parts.append(describe(windows) if describe else windows)
    rows = sheet.loc[sheet.index.repeat(list(map(len, parts)))]
    X, subjects = np.concatenate(parts), rows["subject"].to_numpy()
    eegleak.watch(X, subjects)
    return X, (rows["label"] == "adhd").to_numpy(int), subjects


def band_power(windows):
    power = np.abs(np.fft.rfft(windows)) ** 2
    return np.log(np.hstack([power[..., 4 * low : 4 * high].mean(-1) for low, high in BANDS]))
