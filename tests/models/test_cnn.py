from importlib.util import find_spec

import numpy as np
import pytest

from eegleak import InputError
from eegleak.config.loading import check_settings
from eegleak.runner.plan import Plan
from running import snakemake

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")


def test_without_pytorch_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    config = {"name": "t", "dataset": {"kind": "simulated"}, "classifiers": ["cnn"]}
    with pytest.raises(InputError, match=r"pip install \"\.\[cnn\]\""):
        Plan(check_settings(config)).check_models()


@needs_torch
def test_its_filters_are_plain_convolutions():
    import torch

    from eegleak.models.cnn import _Filter

    layer, x = _Filter(3, 17), torch.linspace(0, 99, 300).sin().reshape(2, 3, 50)
    plain = torch.conv1d(x, layer.weight.flip(-1)[:, None], padding=8, groups=3)
    torch.testing.assert_close(layer(x), plain, atol=1e-5, rtol=0)


@needs_torch
def test_it_learns_a_rhythm_and_stops_on_whole_training_subjects():
    from eegleak.models.cnn import ConvNet

    rng = np.random.default_rng(0)
    y, people = np.arange(300) % 2, np.arange(300) // 30
    X = rng.normal(size=(300, 3, 128))
    X[:, 0] += 2 * y[:, None] * np.sin(np.arange(128) / 2 + 7 * rng.random((300, 1)))
    first, again = (
        ConvNet(max_epochs=12, random_state=0).fit(X[:240], y[:240], people[:240]) for _ in range(2)
    )
    assert np.mean(first.predict(X[240:]) == y[240:]) > 0.9
    np.testing.assert_array_equal(first.predict_proba(X), again.predict_proba(X))
    assert set(np.bincount(people[first.validation_rows_])) == {0, 30}


@needs_torch
def test_labels_that_change_within_recordings():
    run = snakemake(
        {
            "dataset": {"kind": "simulated", "label_level": "window", "subjects": 6, "channels": 2},
            "protocols": {"random_window": {"splits": 1}, "subject_held_out": {"folds": 2}},
            "classifiers": ["cnn"],
            "analyses": ["verdict", "nulls"],
            "permutations": 5,
        }
    )
    assert run.summary["design"]["label_level"] == "window"
    assert run.summary["verdict"][0]["gap_basis"] == "protocols"
    skipped = {entry["analysis"] for entry in run.summary["skipped"]}
    assert skipped == {"ladder", "nulls", "same_session"}


@needs_torch
def test_it_takes_the_threads_that_it_is_given():
    import torch

    from eegleak.fitting.by_fold import using

    with using(2):
        assert torch.get_num_threads() == 2
    assert torch.get_num_threads() == 1
    config = {"dataset": {"kind": "simulated"}, "classifiers": ["cnn"], "network_threads": 3}
    fold = "results/t/work/evaluate/subject_held_out/cnn/0.npz"
    assert snakemake(config, fold, "--dry-run", cores=4).output.count("threads: 3") == 1
