"""The job that simulates one recording.

Each channel is 1/f noise with an alpha peak. Its log amplitude in each of four bands is moved by
the person's fingerprint, by slow drift and, in the second class, by the effect. Strengths are in
units of about the spread of a band's power from one 4 s window to the next.
"""

from pathlib import Path

import mne
import numpy as np
from scipy import ndimage

from eegleak.config.datasets import Simulated
from eegleak.core.seeds import stream
from eegleak.sources.simulated import EPISODE_SECONDS, RECORDINGS, SFREQ

SITES = "F3 F4 C3 C4 P3 P4 O1 O2 Fz Cz Pz Fp1 Fp2 F7 F8 T7 T8 P7 P8"
BAND_EDGES = (4, 8, 13, 30, 45)
LOG_AMPLITUDE_UNIT = 0.12
DRIFT_SECONDS = 6
SD_VOLTS = 15e-6


def run(dataset: Simulated, seed: int, subject: str, label: str, file: Path) -> None:
    shape = (len(BAND_EDGES) - 1, dataset.channels, 1)
    shared = stream(seed, "effect").standard_normal(shape)
    fingerprint, personal = stream(seed, "person", subject).standard_normal((2, *shape))
    effect = (
        dataset.effect * shared / np.linalg.norm(shared)
        + dataset.effect_spread * personal / 2  # so that a spread of 1 leaves room for the effect
    )
    info = mne.create_info(SITES.split()[: dataset.channels], SFREQ, "eeg")
    info["description"] = "Simulated by eegleak"
    samples = dataset.seconds * SFREQ
    rng = stream(seed, "recording", subject, label)
    gain = dataset.identity * fingerprint + dataset.drift * _drift(rng, shape, dataset.seconds)
    annotations = None
    if dataset.events:
        onsets = np.arange(0, dataset.seconds, EPISODE_SECONDS)
        is_episode = rng.permutation(len(onsets)) % 2
        lengths = np.minimum(EPISODE_SECONDS, dataset.seconds - onsets)
        annotations = mne.Annotations(onsets, lengths, np.array(list(dataset.events))[is_episode])
        gain = gain + effect * np.repeat(is_episode, lengths * SFREQ)
    elif label == RECORDINGS[dataset.label_level][1]:
        gain = gain + effect
    freqs = np.fft.rfftfreq(samples, 1 / SFREQ)
    background = (1 + np.exp(-(((freqs - 10) / 1.5) ** 2))) / np.sqrt(np.maximum(freqs, 0.5))
    spectrum = np.fft.rfft(rng.standard_normal((dataset.channels, samples))) * background
    signal = np.fft.irfft(spectrum, samples)
    scale = SD_VOLTS / signal.std()
    for band, band_gain in enumerate(gain):
        inside = (freqs >= BAND_EDGES[band]) & (freqs < BAND_EDGES[band + 1])
        change = np.expm1(LOG_AMPLITUDE_UNIT * band_gain)
        signal += np.fft.irfft(spectrum * inside, samples) * change
    mne.io.RawArray(signal * scale, info).set_annotations(annotations).save(file)


def _drift(rng: np.random.Generator, shape: tuple[int, ...], seconds: int) -> np.ndarray:
    """Smooth noise of unit variance, one value a sample."""
    margin = 4 * DRIFT_SECONDS
    noise = rng.standard_normal((*shape[:-1], seconds + 2 * margin))
    smooth = ndimage.gaussian_filter1d(noise, DRIFT_SECONDS)[..., margin:-margin]
    return np.repeat(smooth * np.sqrt(2 * np.sqrt(np.pi) * DRIFT_SECONDS), SFREQ, axis=-1)
