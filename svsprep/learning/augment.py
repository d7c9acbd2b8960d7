"""Other levels, rooms and microphones, for batches of waveforms of shape (batch, samples)."""

import math

import torch
from torch import Tensor

SPEEDS = (0.88, 0.94, 1.0, 1.06, 1.12)


def uniform(waves: Tensor, low: float, high: float) -> Tensor:
    """One random number for each waveform."""
    return low + (high - low) * torch.rand(len(waves), 1, device=waves.device)


def gain(decibels: Tensor) -> Tensor:
    return torch.exp(decibels * math.log(10) / 20)


def level(waves: Tensor) -> Tensor:
    return waves.square().mean(-1, keepdim=True).sqrt() + 1e-8


def at_level(waves: Tensor, low_db: float = 0, high_db: float = 0, share: float = 1) -> Tensor:
    """At a random RMS between the two, and silent in all but `share` of the batch."""
    return waves / level(waves) * gain(uniform(waves, low_db, high_db)) * (uniform(waves, 0, 1) < share)


def coloured(waves: Tensor, spread_db: float) -> Tensor:
    """Through a random smooth equaliser."""
    spectra = torch.fft.rfft(waves)
    place = torch.linspace(0, 1, spectra.shape[1], device=waves.device).sqrt()
    orders = torch.arange(1, 6, device=waves.device)[:, None]
    ripples = torch.randn(len(waves), len(orders), device=waves.device) @ (
        torch.cos(torch.pi * orders * place) / orders
    )
    return torch.fft.irfft(spectra * gain(spread_db * ripples.float()), waves.shape[1])


def noise(waves: Tensor) -> Tensor:
    """From white to brown."""
    spectra = torch.fft.rfft(torch.randn_like(waves))
    slopes = torch.linspace(1, 200, spectra.shape[1], device=waves.device) ** -uniform(waves, 0, 1.2)
    return torch.fft.irfft(spectra * slopes, waves.shape[1])


def in_room(waves: Tensor, rate: int, share: float) -> Tensor:
    """With reverb on `share` of the batch. The tail wraps round, as if from what was sung just before."""
    times = torch.arange(waves.shape[1], device=waves.device) / rate
    envelopes = gain(-60 * times / (0.15 + 2.5 * uniform(waves, 0, 1) ** 2)) * (times > uniform(waves, 0.003, 0.06))
    tails = at_level(coloured(torch.randn_like(waves), 4) * envelopes, -22, 0, share) / waves.shape[1] ** 0.5
    return torch.fft.irfft(torch.fft.rfft(waves) * (1 + torch.fft.rfft(tails)), waves.shape[1])
