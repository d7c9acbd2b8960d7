"""From a mel spectrogram and F0 to a waveform."""

from typing import Protocol

import torch
from torch import Tensor

from svsprep.core.audio import Audio
from svsprep.core.mel import MelSettings


class Vocoder(Protocol):
    @property
    def mel(self) -> MelSettings: ...

    def __call__(self, log_mel: Tensor, pitch: Tensor, voiced: Tensor, generator: torch.Generator) -> Audio: ...
