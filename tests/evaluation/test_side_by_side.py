"""`n_jobs` and the progress bar of the Python interface."""

import io
import os
import sys

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_info

import eegleak
from eegleak.core.errors import InputError
from eegleak.fitting.side_by_side import each, side_by_side


def test_two_processes_of_one_thread_give_the_same_verdict():
    rng = np.random.default_rng(0)
    people, labels = np.repeat(np.arange(12), 8), np.tile([0, 1], 48)
    X = rng.normal(size=(96, 3)) + rng.normal(size=(12, 3))[people] + 2 * labels[:, None]
    alone, shared = (
        eegleak.verdict(X, labels, people, GaussianNB(), folds=2, repeats=2, n_jobs=n_jobs)
        for n_jobs in (1, 2)
    )
    assert alone["test"] == "relabelling"
    assert alone == shared

    for n_jobs in (1, 2):
        with side_by_side(n_jobs, ""):
            ((process, pools),) = each(lambda _: (os.getpid(), threadpool_info()), [0])
        assert (process == os.getpid()) == (n_jobs == 1)
        assert {pool["num_threads"] for pool in pools} == {1}


@pytest.mark.parametrize("is_terminal", [True, False])
def test_the_bar_is_only_for_a_terminal(is_terminal, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.delitem(sys.modules, "ipykernel", False)
    monkeypatch.setattr("eegleak.fitting.side_by_side.QUIET_SECONDS", 0)
    with side_by_side(1, "New people"):
        assert each(abs, [-1, -2]) == [1, 2]
    assert ("New people" in screen.getvalue()) == is_terminal


def test_no_processes_is_refused():
    with pytest.raises(InputError, match="n_jobs"), side_by_side(0, ""):
        pass
