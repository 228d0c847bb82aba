"""How often `drivers` finds a planted channel and band, and how often it finds what is not there.

Usage: python benchmarks/drivers.py [COHORTS]
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd
from scipy import fft
from threadpoolctl import threadpool_limits

from eegleak.analyses.drivers import Losses, losses, parts
from eegleak.analyses.drivers.fold_models import fold_models
from eegleak.analyses.drivers.removal import FromFeatures
from eegleak.config.schema import Settings
from eegleak.core.design import Design
from eegleak.features import power
from eegleak.features.batch import Batch, Options
from eegleak.fitting.learner import Learner
from eegleak.models.classic import logistic
from eegleak.signal.channels import scalp_positions
from eegleak.splits.held_out import subject_held_out

CHANNELS = ["F3", "F4", "C3", "C4", "P3", "P4", "O1", "O2"]
PEOPLE, WINDOWS, SECONDS, SFREQ = 24, 20, 4, 100
# The spread of a band's log amplitude between people, and the reach of a source on the scalp.
FINGERPRINT, REACH = 0.12, 0.35
DEFAULTS = Settings.model_validate({"name": "drivers", "dataset": {"kind": "simulated"}})
OPTIONS = Options(
    kinds=["relative_power"], bands=DEFAULTS.bands, passband=DEFAULTS.filter, erp_bin=1
)
# Whether each person has one label, and by what factor the label raises the planted amplitude.
CASES = [(has_one, factor) for has_one in (False, True) for factor in (1, 1.25, 1.5, 3)]


def recorded(gains: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A source of 1/f noise under each channel, which its neighbours pick up too.

    `gains` are amplitudes, as (windows, channels, bands).
    """
    hertz = fft.rfftfreq(SECONDS * SFREQ, 1 / SFREQ)
    noise = rng.standard_normal((*gains.shape[:2], SECONDS * SFREQ), np.float32)
    spectra = fft.rfft(noise) / np.sqrt(np.maximum(hertz, 1), dtype=np.float32)
    for band, (low, high) in enumerate(OPTIONS.bands.values()):
        spectra[..., (low <= hertz) & (hertz < high)] *= gains[..., [band]]
    places = np.array(list((scalp_positions(CHANNELS) or {}).values()), np.float32)
    return np.exp(-np.linalg.norm(places - places[:, None], axis=-1) / REACH) @ fft.irfft(spectra)


def cohort(seed: int, has_one_label: bool, factor: float) -> tuple[Losses, str, str]:
    """The losses of logistic regression, with the channel and band that were planted."""
    rng, bands = np.random.default_rng([seed, has_one_label]), list(OPTIONS.bands)
    person, window = np.divmod(np.arange(PEOPLE * WINDOWS), WINDOWS)
    label = person % 2 if has_one_label else 2 * window // WINDOWS
    gains = np.exp(FINGERPRINT * rng.standard_normal((PEOPLE, len(CHANNELS), len(bands))))[person]
    channel, band = rng.integers(len(CHANNELS)), rng.integers(len(bands))
    gains[label == 1, channel, band] *= factor
    features = dict(power.compute(Batch(recorded(gains, rng), CHANNELS, SFREQ, SECONDS), OPTIONS))
    design = Design.of(pd.DataFrame({"subject": person, "recording": label, "label": label}))
    learner = Learner("logistic", logistic(), np.column_stack([*features.values()]), design.y, seed)
    folds = subject_held_out(design, DEFAULTS.protocols.subject_held_out.folds, rng)
    removed = parts.of_features(list(features), CHANNELS, OPTIONS.bands)
    models, most = fold_models(learner, folds), losses.MOST_LINEAR_PREDICTIONS
    made = losses.tested(learner, models, design, folds, removed, FromFeatures, most)
    found = losses.losses(design, losses.label_scores(design, folds, made), removed, made)
    return found, CHANNELS[channel], bands[band]


def main(cohorts: int = 100) -> None:
    for has_one_label, factor in CASES:
        counts: Counter[str] = Counter()
        score = 0.0
        for seed in range(cohorts):
            found, channel, band = cohort(seed, has_one_label, factor)
            shown, score = {row.name for row in found.shown}, score + found.score / cohorts
            counts["any driver"] += bool(shown)
            if factor != 1:
                firsts = found.channels[0].name, found.bands[0].name
                counts["both first"] += firsts == (channel, band)
                counts["both shown"] += {channel, band} <= shown
                others = {*CHANNELS, *OPTIONS.bands} - {channel, band}
                counts["another channel or band shown"] += bool(shown & others)
        labels = "one label a person" if has_one_label else "both classes in each person"
        print(
            f"{labels}, amplitude times {factor:g}, mean score {score:.2f}, of {cohorts} cohorts:"
        )
        print("  " + ", ".join(f"{name} {count}" for name, count in counts.items()), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*map(int, sys.argv[1:]))
