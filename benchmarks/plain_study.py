"""The study as a plain MNE and scikit-learn script on two cores: the baseline for speed.

Usage: python plain_study.py EEGMAT_FOLDER OUTPUT_FOLDER
"""

import json
import sys
from pathlib import Path

import mne
import numpy as np
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import (
    GroupKFold,
    StratifiedShuffleSplit,
    cross_val_predict,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

CORES, SEED = 2, 42
BANDS = [(4, 8), (8, 13), (13, 30), (30, 40)]
MODELS = {
    "logistic": make_pipeline(
        StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=5000)
    ),
    "svm": make_pipeline(StandardScaler(), SVC(class_weight="balanced")),
    "forest": RandomForestClassifier(300, class_weight="balanced_subsample", random_state=SEED),
}
SHUFFLES = StratifiedShuffleSplit(10, test_size=0.2, random_state=SEED)
HELD_OUT = GroupKFold(6, shuffle=True, random_state=SEED)


def band_power(path: Path) -> np.ndarray:
    mne.set_log_level("error")
    raw = mne.io.read_raw_edf(path, exclude=["EEG A2-A1", "ECG ECG"], preload=True).filter(1, 40)
    windows = mne.make_fixed_length_epochs(raw, 4).get_data()
    power, hz = mne.time_frequency.psd_array_welch(
        windows, 500, 1, 39.9, n_fft=1000, n_overlap=500, window="hann"
    )
    bands = np.stack([power[..., (hz >= low) & (hz < high)].sum(-1) for low, high in BANDS], -1)
    return (bands / power.sum(-1, keepdims=True)).reshape(len(windows), -1)


def study(folder: Path, output: Path) -> None:
    parts = Parallel(CORES)(map(delayed(band_power), sorted(folder.glob("Subject*.edf"))))
    X = np.vstack(parts)
    recording = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    person, y = np.divmod(recording, 2)
    rng = np.random.default_rng(SEED)
    balanced = [rng.choice(np.flatnonzero(recording == r), 15, False) for r in range(len(parts))]

    scores = {}
    for subset, rows in (("all", np.arange(len(y))), ("balanced", np.concatenate(balanced))):
        for name, model in MODELS.items():
            for protocol, cv, groups in (
                ("random", SHUFFLES, None),
                ("held out", HELD_OUT, person[rows]),
            ):
                metrics = ["balanced_accuracy", "roc_auc"]
                result = cross_validate(
                    model, X[rows], y[rows], groups=groups, cv=cv, scoring=metrics, n_jobs=CORES
                )
                scores[f"{subset} {name} {protocol}"] = result["test_balanced_accuracy"]
        probe = cross_validate(MODELS["logistic"], X[rows], person[rows], cv=SHUFFLES, n_jobs=CORES)
        scores[f"{subset} identity"] = probe["test_score"]
    predicted = cross_val_predict(MODELS["logistic"], X, y, groups=person, cv=HELD_OUT)
    own = [balanced_accuracy_score(y[person == p], predicted[person == p]) for p in range(36)]
    scores["bootstrap"] = rng.choice(own, (10_000, 36)).mean(axis=1)

    output.mkdir(parents=True, exist_ok=True)
    figure = Figure(layout="constrained")
    figure.subplots().boxplot(scores.values(), tick_labels=list(scores), orientation="horizontal")
    figure.savefig(output / "scores.png")
    np.save(output / "features.npy", X)
    means = {name: values.mean() for name, values in scores.items()}
    (output / "scores.json").write_text(json.dumps(means, indent=1))


if __name__ == "__main__":
    study(*map(Path, sys.argv[1:]))
