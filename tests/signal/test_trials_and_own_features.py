from pathlib import Path

import mne
import numpy as np
import pytest

import made
from eegleak import InputError
from eegleak.runner.digests import function_digest
from held import SITES, Cut, listed, noise, vhdr
from running import gathered

VALUES = noise(0, 4, 12) + 50
UNFILTERED = {"filter": {"low": None, "high": None}, "features": ["erp"]}
BASELINE = {"baseline": {"start": -0.2, "stop": 0}}


def trials(start):
    markers = [("Stimulus", "go", at) for at in (10, 300, 700)]
    row = ["P", vhdr("a.vhdr", SITES, VALUES, markers=markers)]
    return listed([row], "subject,path", events={"go": "a"}, epoch={"start": start, "stop": 0.5})


@pytest.mark.parametrize("start", [-0.2, 0.1])
def test_erp_bins_after_a_baseline(start):
    cut = Cut(trials(start), erp_bin=0.1, **UNFILTERED, **BASELINE)
    expected = [
        VALUES[1, at + round(100 * start) : at + 50].reshape(-1, 10).mean(axis=1)
        - VALUES[1, at - 20 : at].mean()
        for at in (300, 700)
    ]
    np.testing.assert_allclose(cut.table.filter(like="Cz_erp"), expected, atol=1e-4)
    assert cut.dropped == {"outside the recording": 1} and "Cz_erp_100ms" in cut.table


def test_epochs_are_cropped_and_corrected_like_continuous_data():
    expected = Cut(trials(0.1), **UNFILTERED, **BASELINE)
    events = np.array([[300, 0, 1], [700, 0, 1]])
    epochs = mne.Epochs(mne.io.read_raw("a.vhdr"), events, {"go": 1}, -0.3, 0.6, baseline=None)
    dataset = trials(0.1) | listed([["P", made.save(epochs, "a-epo.fif")]], "subject,path")
    cut = Cut(dataset, **UNFILTERED, **BASELINE)
    np.testing.assert_allclose(
        cut.table.filter(like="erp"), expected.table.filter(like="erp"), atol=1e-4
    )
    assert cut.windows == expected.windows
    with pytest.raises(InputError, match=r"from -0.3 to 0.61 s, and baseline reaches beyond"):
        Cut(dataset, **UNFILTERED, baseline={"start": -1, "stop": 0})


def test_a_baseline_needs_events_and_bands_need_the_filter_only_if_used():
    with pytest.raises(InputError, match="baseline counts from an event"):
        Cut(made.sheet(people=1), **BASELINE)
    assert not Cut(trials(0), features="erp", filter={"high": 20}).finding("filtered_band")
    assert "gamma" in Cut(trials(0), filter={"high": 30}).finding("filtered_band")


def own(body):
    Path("mine.py").write_text(f"import numpy as np\ndef f(x, rate, names):\n    return {body}\n")
    return {"features": ["mine.py:f", "erp"], "filter": UNFILTERED["filter"]}


def test_own_features_get_microvolts_the_rate_and_the_names():
    body = "{'mean': x[:, names.index('Pz')].mean(axis=1), 'rate': [rate] * len(x)}"
    cut = Cut(trials(0), **own(body))
    means = [VALUES[2, at : at + 50].mean() for at in (10, 300, 700)]
    np.testing.assert_allclose(cut.table[["f_mean", "f_rate"]], np.c_[means, [100] * 3], atol=1e-4)
    assert "cannot see what such a function was trained on" in cut.finding("own_features")
    assert function_digest("mine.py:f") in cut.plan.describing()["also"].split(",")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("x.sum(axis=(0, 2))", "one row a window"),
        ("x[99]", "IndexError"),
        ("x + np.inf", "infinite"),
    ],
)
def test_own_features_that_fail(body, cause):
    with pytest.raises(InputError, match=f"mine.py:f.*{cause}"):
        Cut(trials(0), **own(body))


def test_own_features_must_be_the_same_for_everyone():
    dataset = made.sheet(lambda data, index: data.resample(100) if index else None)
    with pytest.raises(InputError, match="s0 and s1 have other columns"):
        gathered(dataset, **own("x[:, 0, : int(rate)]"))
