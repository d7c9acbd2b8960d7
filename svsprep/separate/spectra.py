"""A short-time Fourier transform and its exact inverse. torch's own inverse cannot be part of a CUDA graph."""

import math

import torch
from torch import Tensor
from torch.nn import functional

OVERLAPS = 4
_WINDOW_S = 0.064
_SUMMED_SQUARES = 1.5  # of four overlapping Hann windows


def window_size(rate: int) -> int:
    return 2 ** round(math.log2(_WINDOW_S * rate))


def to_spectra(waves: Tensor, size: int) -> Tensor:
    """From (batch, samples) to (batch, frames, bins)."""
    hop = size // OVERLAPS
    frames = functional.pad(waves, (size - hop, size - hop + -waves.shape[1] % hop)).unfold(1, size, hop)
    return torch.fft.rfft(frames * torch.hann_window(size, device=waves.device))


def to_waves(spectra: Tensor, length: int) -> Tensor:
    frames = torch.fft.irfft(spectra)
    parts = (frames * torch.hann_window(frames.shape[2], device=frames.device)).chunk(OVERLAPS, dim=2)
    count = frames.shape[1] - OVERLAPS + 1
    added = torch.stack([part[:, OVERLAPS - 1 - index :][:, :count] for index, part in enumerate(parts)]).sum(0)
    return added.flatten(1)[:, :length] / _SUMMED_SQUARES
