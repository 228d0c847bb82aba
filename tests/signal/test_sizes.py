"""A run that is too large is refused from the headers, before a window is written."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import made
from eegleak import InputError
from eegleak.config.loading import check_settings
from eegleak.features import stack
from eegleak.runner.plan import Plan
from held import SITES, Cut, edf, listed, noise

DENSE = {"seconds": 2, "overlap": 0.9}


def whole():
    return listed([["P", edf("a.edf", SITES, noise(0, 4, 12)), "a"]])


def stacked():
    table = pd.DataFrame(noise(0, 4, 12).T, columns=SITES).assign(subject="P", label="a")
    return made.table_config(table, sampling_rate=100)


def locked():
    file = edf("a.edf", SITES, noise(0, 4, 12), events=[(1, 0, "1"), (2, 0, "1"), (5, 0, "2")])
    trials = {"events": {"1": "a", "2": "b"}, "epoch": {"start": 0, "stop": 4}}
    return listed([["P", file]], "subject,path", **trials)


@pytest.mark.parametrize(("dataset", "count"), [(whole, 51), (stacked, 51), (locked, 22)])
def test_the_limit_on_windows(monkeypatch, dataset, count):
    settings = {"window": DENSE, "keep": {"classes": ["a"]}}
    monkeypatch.setattr("eegleak.core.limits.MOST_WINDOWS", count - 1)
    with pytest.raises(InputError, match=f"there are {count} windows"):
        Cut(dataset(), **settings)
    assert not list(Path().rglob("*-epo.fif"))
    monkeypatch.setattr("eegleak.core.limits.MOST_WINDOWS", count)
    assert len(Cut(dataset(), **settings).table) == count


def test_the_limit_on_features(monkeypatch):
    settings = {"features": ["covariance", "connectivity", "erp"]}
    count = len(Cut(whole(), **settings).table.filter(like="_").columns)
    monkeypatch.setattr("eegleak.core.limits.MOST_FEATURES", count - 1)
    with pytest.raises(InputError, match=f"The recordings: there are {count} features"):
        Cut(whole(), **settings)


def test_a_disk_that_is_too_small(monkeypatch):
    written = (Cut(whole(), window=DENSE).folder / "P-epo.fif").stat().st_size
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=written))
    with pytest.raises(InputError, match=r"the disk is too small. The 51 windows would take"):
        Cut(whole(), window=DENSE)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2 * written))
    assert len(Cut(whole(), window=DENSE).table) == 51


def test_raw_windows_are_stacked_only_if_they_fit(monkeypatch):
    cut = Cut(whole())
    cut.table.to_parquet("table")
    paths = Path("table"), [cut.folder / "P-epo.fif"], Path("raw.bin"), Path("raw.json")
    stack.run(*paths)
    size = Path("raw.bin").stat().st_size
    Path("raw.bin").unlink()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=size - 1))
    with pytest.raises(InputError, match="the disk is too small"):
        stack.run(*paths)


def test_a_simulated_cohort_is_refused_before_it_is_made():
    dataset = {"kind": "simulated", "subjects": 100, "seconds": 604}
    window = {"seconds": 4, "overlap": 0.96875}
    with pytest.raises(InputError, match="there are 960,200 windows"):
        Plan(check_settings({"name": "t", "dataset": dataset, "window": window}))
