"""A global-variance filter (Toda and Tokuda 2007). A network averages what it cannot foresee, which dulls formants."""

import scipy.fft
import torch
from torch import Tensor, nn

from svsmodel.envelope import log_envelope
from svsmodel.scale import NEPERS_PER_UNIT, to_nepers
from svsmodel.settings import VoiceSettings

_ORDERS = 40  # finer ripples than these are harmonics
_MOST_GAIN = 2.5


class Contrast(nn.Module):
    """Widens the swing of each cepstral coefficient of the envelope. Until it is fitted it changes nothing."""

    basis: Tensor
    mean: Tensor
    shortfall: Tensor  # the singer's spread over the voice's

    def __init__(self, settings: VoiceSettings) -> None:
        super().__init__()
        self.mel = settings.mel
        basis = torch.from_numpy(scipy.fft.dct(torch.eye(self.mel.bins).numpy(), norm="ortho"))[:, 1 : _ORDERS + 1]
        self.register_buffer("basis", basis.contiguous(), persistent=False)
        self.register_buffer("mean", torch.zeros(basis.shape[1]))
        self.register_buffer("shortfall", torch.ones(basis.shape[1]))

    def cepstra(self, mel: Tensor, pitch: Tensor, voiced: Tensor) -> Tensor:
        return log_envelope(to_nepers(mel), pitch, voiced, self.mel) @ self.basis

    def fit(self, real: Tensor, generated: Tensor) -> None:
        """From the cepstra of the same sung frames."""
        self.mean.copy_(generated.mean(0))
        self.shortfall.copy_((real.std(0) / generated.std(0)).nan_to_num(1).clamp(1, _MOST_GAIN))

    def forward(self, mel: Tensor, pitch: Tensor, voiced: Tensor, strength: float) -> Tensor:
        """A `strength` of 1 gives the singer's own spread."""
        swing = self.cepstra(mel, pitch, voiced) - self.mean
        return mel + (swing * (self.shortfall**strength - 1)) @ self.basis.T / NEPERS_PER_UNIT
