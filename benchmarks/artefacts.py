"""How often the analysis `artefacts` raises its threat, on recordings simulated in memory.

Usage: python benchmarks/artefacts.py [COHORTS [FACTOR]]

Everyone blinks, and has muscle, mains, drift and a heartbeat, in amounts that differ from one
recording to the next. In COHORTS cohorts each (40), blinks, muscle or mains are FACTOR times (3) as
frequent or as large at the high end of the label. In 2.5 times as many, only the brain differs.
"""

import sys
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
from scipy import fft
from threadpoolctl import threadpool_limits

from eegleak.analyses.artefacts import Results
from eegleak.analyses.artefacts.compute import Scoring, artefacts
from eegleak.analyses.artefacts.measures import Samples, Windows, described
from eegleak.config.schema import Settings
from eegleak.core.design import Design
from eegleak.core.seeds import stream
from eegleak.features import power
from eegleak.features.batch import Batch, Options
from eegleak.validation.simulation import of_recordings

PEOPLE, WINDOWS_EACH, SECONDS, SFREQ, FOLDS, DRAWS = 24, 16, 4, 160, 5, 2
SITES = ["Fp1", "Fp2", "F7", "F8", "Fz", "T7", "T8", "O1"]
BLINK_REACH = np.array([1, 1, 0.4, 0.4, 0.35, 0.1, 0.1, 0.02])
MUSCLE_REACH = np.array([0.5, 0.5, 0.7, 0.7, 0.2, 1, 1, 0.4])
FRONT, SIDES = SITES[:5], ["T7", "T8"]
# Each is in a band, or at a place, that could be taken for an artefact.
EFFECTS = {
    "frontal delta": (0.5, 4, FRONT),
    "frontal theta": (4, 8, FRONT),
    "occipital alpha": (8, 13, ["O1"]),
    "temporal beta": (13, 30, SIDES),
    "beta everywhere": (13, 30, SITES),
    "gamma everywhere": (30, 45, SITES),
    "temporal broadband": (0, SFREQ, SIDES),
    "broadband everywhere": (0, SFREQ, SITES),
}
BRAIN_FACTORS = (1.2, 2)  # the least and the most by which an effect multiplies the amplitude
SPREAD = 0.3  # of the logarithm of each artefact's amount, between recordings
LABELS = ("between people", "within people", "a number")
TIME = np.arange(SECONDS * SFREQ) / SFREQ
FREQS = fft.rfftfreq(len(TIME), 1 / SFREQ)


def design_for(labels: str, rng: np.random.Generator) -> Design:
    if labels == "within people":
        halves = product(range(PEOPLE), (0, 1))
        return of_recordings([(p, np.full(WINDOWS_EACH // 2, y)) for p, y in halves], 2)
    is_number = labels == "a number"
    values = rng.permutation(np.linspace(-0.3, 1.3, PEOPLE)) if is_number else np.arange(PEOPLE) % 2
    people = [(p, np.full(WINDOWS_EACH, y)) for p, y in enumerate(values)]
    return of_recordings(people, 1 if is_number else 2)


def simulated(
    design: Design, planted: str, factor: float, has_channels: bool, rng: np.random.Generator
) -> Windows:
    count = len(design)

    def amount(name: str, spread: float = SPREAD, channels: int = 1) -> np.ndarray:
        own = np.exp(spread * rng.standard_normal((design.recording.max() + 1, channels)))
        follows = factor ** design.truth[:, None] if name == planted else 1
        return (own[design.recording] * follows)[..., None]

    def noise(shape: np.ndarray, channels: int) -> np.ndarray:
        """`shape` is the root of the density, in µV/√Hz."""
        white = rng.standard_normal((count, channels, len(TIME)), np.float32)
        return fft.irfft(fft.rfft(white) * (shape * np.sqrt(SFREQ / 2)).astype(np.float32))

    shape = 6 * (1 + 2 * np.exp(-(((FREQS - 10) / 1.5) ** 2))) / np.maximum(FREQS, 0.5) ** 0.7
    shape = shape * amount("gain", 0.1) * amount("contact", 0.1, len(SITES))
    if planted in EFFECTS:
        low, high, sites = EFFECTS[planted]
        where = np.isin(SITES, sites)[:, None] & (low <= FREQS) & (high > FREQS)
        shape = shape * np.where(where, factor ** design.truth[:, None, None], 1)
    brain = noise(shape, len(SITES))

    starts = rng.random((count, 1, len(TIME))) < amount("blinks") / 6 / SFREQ  # ten a minute
    pulse = np.exp(-0.5 * ((TIME - 0.5) / 0.07) ** 2)
    blinks = 120 * amount("blink size", 0.15) * fft.irfft(fft.rfft(starts * 1.0) * fft.rfft(pulse))
    tension = amount("muscle") * np.exp(0.3 * rng.standard_normal((count, 1, 1)))
    muscle = 0.6 * tension * noise((FREQS / 30) ** 2 / (1 + (FREQS / 30) ** 2), len(SITES))
    mains = 3 * amount("mains") * np.sin(2 * np.pi * (50 * TIME + rng.random((count, 1, 1))))
    drift = 10 * amount("drift") * rng.standard_normal((count, len(SITES), 1)) * (TIME - 1)
    eeg = brain + BLINK_REACH[:, None] * blinks + MUSCLE_REACH[:, None] * muscle + mains + drift
    others = {}
    if has_channels:
        phase = 1.2 * amount("heart", 0.1) * TIME + rng.random((count, 1, 1))
        others = {
            "EOG": 2 * blinks + 0.6 * brain[:, :1] + noise(np.full(1, 0.5), 1),
            "EMG": 5 * tension * noise(np.ones(1), 1) + noise(np.full(1, 0.5), 1),
            "ECG": 800 * np.exp(-(((phase % 1 - 0.5) / 0.02) ** 2)) + noise(np.ones(1), 1),
        }
    return Windows(Samples(eeg, SFREQ), SITES, {k: Samples(v, SFREQ) for k, v in others.items()})


def one_cohort(planted: str, factor: float, index: int) -> tuple[Results, bool]:
    """The result, and whether the model itself is above chance."""
    rng = stream(index, planted)
    design = design_for(LABELS[index % 3], rng)
    factor = rng.uniform(*BRAIN_FACTORS) if planted in EFFECTS else factor
    windows = simulated(design, planted, factor, bool(index % 2), rng)
    usual = Settings.model_construct()
    kinds = ["relative_power", "log_power"]
    options = Options(kinds=kinds, bands=usual.bands, passband=usual.filter, erp_bin=1)
    features = dict(power.compute(Batch(windows.eeg.values, SITES, SFREQ, SECONDS), options))
    decision, made = Scoring(design, FOLDS, index, DRAWS)(pd.DataFrame(features).to_numpy())
    result = artefacts(design, described(windows), {"model": made}, FOLDS, index)
    return result, bool(decision.above_chance)


def main(cohorts: int = 40, factor: float = 3) -> None:
    each_effect = -(-cohorts * 5 // (2 * len(EFFECTS)))
    for planted in ("blinks", "muscle", "mains", *EFFECTS):
        count = each_effect if planted in EFFECTS else cohorts
        seen: Counter[str] = Counter()
        for index in range(count):
            result, is_shown = one_cohort(planted, factor, index)
            seen["model above chance"] += is_shown
            seen["threat"] += bool(result.findings)
            if planted not in EFFECTS and not result.findings:
                seen[f"missed, {LABELS[index % 3]}, {'own' if index % 2 else 'EEG'} channels"] += 1
            for row in result.artefacts:
                seen[f"{row.source} above chance"] += bool(row.above_chance)
                seen[f"{row.source} in doubt"] += bool(row.measured_from and row.why)
        others = ", ".join(f"{name}: {n}" for name, n in seen.items() if n and name != "threat")
        print(f"{planted}: threat in {seen['threat']} of {count} ({others})", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*(kind(text) for kind, text in zip((int, float), sys.argv[1:], strict=False)))
