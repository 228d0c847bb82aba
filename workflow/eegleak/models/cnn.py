"""A compact convolutional network on raw windows, after EEGNet (Lawhern et al. 2018).

EEGNet filters each channel in time and then mixes channels. Both steps are linear, so here the
channels are mixed first, which needs a fraction of the work on a CPU.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from scipy.fft import next_fast_len
from sklearn.base import BaseEstimator, ClassifierMixin
from torch import nn

from eegleak.core.design import codes
from eegleak.core.errors import InputError, NotApplicable
from eegleak.core.folds import hold_out

WORKING_SFREQ = 128
VALIDATION_FOLDS = 6
ROWS_FOR_SCALE = 256
CLIP_SDS = 20


class _Mix(nn.Linear):
    """A pointwise convolution as a matrix product, which a CPU does many times faster."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.bmm(self.weight.expand(len(x), -1, -1), x)


class _Filter(nn.Linear):
    """One learned filter for each row, applied through the FFT for the same reason."""

    def __init__(self, rows: int, taps: int) -> None:
        super().__init__(taps, rows, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        samples, taps = x.shape[-1], self.in_features
        size = next_fast_len(samples + taps - 1, real=True)
        spectrum = torch.fft.rfft(x, size) * torch.fft.rfft(self.weight, size)
        return torch.fft.irfft(spectrum, size)[..., taps // 2 : taps // 2 + samples]


@dataclass(eq=False, repr=False)
class ConvNet(ClassifierMixin, BaseEstimator):
    """`X` is (windows, channels, samples), and is read one batch at a time."""

    reads_lazily = True
    predicts_most_probable = True

    filters: int = 16
    dropout: float = 0.25
    learning_rate: float = 0.003
    batch_size: int = 64
    max_epochs: int = 40
    patience: int = 8
    device: str = "auto"
    random_state: int | None = None

    def fit(self, X: Any, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        """Stop early by the loss on whole `groups` of these rows, held out from the gradient."""
        self.classes_, y = np.unique(y, return_inverse=True)
        rng = np.random.default_rng(self.random_state)
        units = np.arange(len(y)) if groups is None else codes(groups)
        inner = hold_out(units, y, VALIDATION_FOLDS, rng)
        if len(inner) < 2 or not inner.class_counts(y)[0].all():
            raise NotApplicable(
                "too few people or stretches are in training for the network to stop early on some"
            )
        train, validation = inner.rows()[0]
        self.validation_rows_ = validation

        sample = np.asarray(X[np.sort(rng.permutation(train)[:ROWS_FOR_SCALE])])
        self.scale_ = float(np.median(sample.std(axis=-1))) or 1.0
        self.pooling_ = max(1, round(getattr(X, "sfreq", WORKING_SFREQ) / WORKING_SFREQ))
        self.device_ = self._chosen_device()
        torch.manual_seed(int(rng.integers(2**31)))
        torch.backends.cudnn.deterministic = True
        self.network_ = self._network(X.shape[1]).to(self.device_)
        optimiser = torch.optim.AdamW(self.network_.parameters(), self.learning_rate)
        weights = torch.tensor(1 / np.bincount(y[train]), dtype=torch.float32, device=self.device_)
        targets = torch.as_tensor(y, device=self.device_)

        best_loss, best_state, self.best_epoch_ = np.inf, None, 0
        for epoch in range(self.max_epochs):
            self.network_.train()
            for rows, batch in self._batches(X, rng.permutation(train)):
                optimiser.zero_grad()
                nn.functional.cross_entropy(self.network_(batch), targets[rows], weights).backward()
                optimiser.step()
            logits = self._logits(X, validation)
            loss = nn.functional.cross_entropy(logits, targets[validation], weights).item()
            if loss < best_loss:
                best_loss, best_state = loss, copy.deepcopy(self.network_.state_dict())
                self.best_epoch_ = epoch
            elif epoch - self.best_epoch_ >= self.patience:
                break
        if best_state is None:
            raise ValueError("the loss was never finite")
        self.network_.load_state_dict(best_state)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._logits(X, np.arange(len(X))).double().softmax(dim=1).cpu().numpy()

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _chosen_device(self) -> str:
        if self.device == "cuda" and not torch.cuda.is_available():
            raise InputError("device: PyTorch finds no GPU on this machine. Set device: cpu.")
        return "cuda" if self.device != "cpu" and torch.cuda.is_available() else "cpu"

    def _network(self, channels: int) -> nn.Module:
        width = self.filters

        def condensed(factor: int) -> list[nn.Module]:
            pool = nn.AvgPool1d(factor, ceil_mode=True)
            return [nn.BatchNorm1d(width), nn.ELU(), pool, nn.Dropout(self.dropout)]

        return nn.Sequential(
            _Mix(channels, width),
            _Filter(width, WORKING_SFREQ // 2 + 1),
            *condensed(4),
            _Filter(width, 17),
            _Mix(width, width),
            *condensed(8),
            nn.Flatten(),
            nn.LazyLinear(len(self.classes_)),
        )

    def _batches(self, X: Any, rows: np.ndarray) -> Iterator[tuple[np.ndarray, torch.Tensor]]:
        for part in np.array_split(rows, -(-len(rows) // self.batch_size)):
            batch = torch.as_tensor(np.asarray(X[part]), dtype=torch.float32, device=self.device_)
            if self.pooling_ > 1:
                batch = batch.unfold(-1, self.pooling_, self.pooling_).mean(dim=-1)
            centred = batch - batch.mean(dim=-1, keepdim=True)
            yield part, (centred / self.scale_).clamp(-CLIP_SDS, CLIP_SDS)

    def _logits(self, X: Any, rows: np.ndarray) -> torch.Tensor:
        self.network_.eval()
        with torch.no_grad():
            return torch.cat([self.network_(batch) for _, batch in self._batches(X, rows)])
