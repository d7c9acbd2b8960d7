"""i-vectors (Dehak et al. 2011): MFCCs with CMVN, a universal background model, and a total variability matrix."""

from collections.abc import Sequence

import numpy as np
import scipy.fft
import torch
from torch import Tensor, nn

_CEPSTRA = 20
_UBM_ROUNDS, _VARIABILITY_ROUNDS = 12, 6
_MOST_UBM_FRAMES, _CLIPS_AT_ONCE = 200_000, 128


class IVector(nn.Module):
    dct: Tensor
    log_weights: Tensor
    means: Tensor
    variances: Tensor
    variability: Tensor  # (components, features, size), for whitened features

    def __init__(self, bands: int, components: int, size: int) -> None:
        super().__init__()
        dct = scipy.fft.dct(np.eye(bands), norm="ortho")[:, :_CEPSTRA]
        self.register_buffer("dct", torch.tensor(dct).float(), persistent=False)
        self.register_buffer("log_weights", torch.zeros(components))
        self.register_buffer("means", torch.zeros(components, 3 * _CEPSTRA))
        self.register_buffer("variances", torch.ones(components, 3 * _CEPSTRA))
        self.register_buffer("variability", 0.02 * torch.randn(components, 3 * _CEPSTRA, size))

    def forward(self, bands: Tensor) -> Tensor:
        return self._posterior(*self._statistics(self._mfccs(bands)))[0]

    def fit(self, batches: Sequence[Tensor]) -> int:
        """Expectation-maximisation on batches of filterbanks. Returns the number of rounds."""
        clips = [self._mfccs(batch) for batch in batches]
        frames = torch.cat([batch.flatten(0, 1) for batch in clips])
        frames = frames[torch.randperm(len(frames))[:_MOST_UBM_FRAMES]]
        self.means = frames[torch.arange(len(self.means)) % len(frames)]
        for _ in range(_UBM_ROUNDS):
            shares = self._shares(frames)
            counts = shares.sum(0)[:, None] + 1e-3
            self.log_weights, self.means = counts[:, 0].log(), shares.T @ frames / counts
            self.variances = (shares.T @ frames.square() / counts - self.means.square()).clamp(min=0.02)
        counts, sums = (torch.cat(part) for part in zip(*map(self._statistics, clips), strict=True))
        for _ in range(_VARIABILITY_ROUNDS):
            seconds = torch.eye(self.variability.shape[2], device=frames.device).repeat(len(self.means), 1, 1)
            firsts = torch.zeros_like(self.variability)
            for count, total in zip(counts.split(_CLIPS_AT_ONCE), sums.split(_CLIPS_AT_ONCE), strict=True):
                vectors, covariances = self._posterior(count, total)
                seconds += torch.einsum("bc,brs->crs", count, covariances + vectors[:, :, None] * vectors[:, None])
                firsts += torch.einsum("bcf,br->cfr", total, vectors)
            self.variability = torch.linalg.solve(seconds, firsts.mT).mT
        return _UBM_ROUNDS + _VARIABILITY_ROUNDS

    def _mfccs(self, bands: Tensor) -> Tensor:
        """With first and second differences, at zero mean and unit variance over each clip."""
        orders = [bands.mT @ self.dct]
        for _ in range(2):
            orders.append(orders[-1].roll(-2, 1) - orders[-1].roll(2, 1))
        features = torch.cat(orders, dim=2)
        return (features - features.mean(1, keepdim=True)) / (features.std(1, keepdim=True) + 1e-6)

    def _shares(self, frames: Tensor) -> Tensor:
        constants = self.log_weights - (self.means.square() / self.variances + self.variances.log()).sum(1) / 2
        fits = frames @ (self.means / self.variances).T - frames.square() @ (0.5 / self.variances).T
        return (constants + fits).softmax(-1)

    def _statistics(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        shares = self._shares(frames)
        counts = shares.sum(1)
        return counts, (shares.mT @ frames - counts[..., None] * self.means) / self.variances.sqrt()

    def _posterior(self, counts: Tensor, sums: Tensor) -> tuple[Tensor, Tensor]:
        precisions = torch.einsum("bc,crs->brs", counts, self.variability.mT @ self.variability)
        covariances = torch.linalg.inv(precisions + torch.eye(precisions.shape[1], device=counts.device))
        return torch.einsum("brs,bs->br", covariances, sums.flatten(1) @ self.variability.flatten(0, 1)), covariances
