"""The sine waves that tell a neural source-filter generator its pitch (Wang et al. 2019)."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from svsmodel.vocoders.hifigan.settings import GeneratorSettings
from svsprep.core.f0 import to_hz

HARMONICS = 9
TONE_COLUMNS = 4

_AMPLITUDE = 0.1
_VOICED_NOISE, _UNVOICED_NOISE = 0.003, _AMPLITUDE / 3


def tone_table(
    pitch: NDArray[np.floating], voiced: NDArray[np.bool_], frame_s: float, settings: GeneratorSettings
) -> NDArray[np.float32]:
    """For each frame: F0 at its start in cycles a frame, the change by its end, the phase at its start, and voicing.

    `pitch` is fractional MIDI at the frames' centres. Any run of rows can be sounded alone, and joins its neighbours.
    """
    cycles = to_hz(pitch) * frame_s
    glide = np.zeros_like(cycles)
    if not (settings.published_input and settings.source == "nsf"):  # which holds F0 through each frame
        cycles = (cycles + np.append(cycles[0], cycles[:-1])) / 2
        glide = np.diff(cycles, append=cycles[-1])
    advance = cycles + glide * (1 - 1 / settings.source_hop) / 2
    phase = (advance.cumsum() - advance) % 1
    return np.stack([cycles, glide, phase, voiced | settings.published_input], axis=1).astype(np.float32)


def _phase(tone: Tensor, hop: int) -> Tensor:
    """In cycles, shape (batch, frames, hop)."""
    cycles, glide, start = tone[..., :3, None].unbind(2)
    elapsed = torch.arange(1, hop + 1, device=tone.device) / hop
    return start + elapsed * (cycles + glide * (elapsed - 1 / hop) / 2)


def fundamental(tone: Tensor, hop: int) -> Tensor:
    """mini-nsf's source, shape (batch, samples)."""
    return torch.sin(2 * torch.pi * _phase(tone, hop)).flatten(1)


class HarmonicSource(nn.Linear):
    """A learnt mix of the first harmonics, or noise where the frame is unvoiced."""

    def __init__(self) -> None:
        super().__init__(HARMONICS, 1)
        self.weight.detach().copy_(torch.arange(1, HARMONICS + 1).rsqrt())  # starts out rather like a voice

    def sound(self, tone: Tensor, offsets: Tensor, noise: Tensor) -> Tensor:
        """`offsets` (batch, HARMONICS) are phases, `noise` is (batch, frames, hop), and the result (batch, samples)."""
        multiples = torch.arange(1, HARMONICS + 1, device=tone.device)
        phases = _phase(tone, noise.shape[2])[..., None] * multiples + (offsets * (multiples > 1))[:, None, None]
        voiced = tone[..., 3:]
        sines = (torch.sin(2 * torch.pi * phases) * self.weight[0]).sum(-1) * _AMPLITUDE * voiced
        # A mix of separate noises, one for each harmonic, is one noise scaled by the norm of the weights.
        level = (_UNVOICED_NOISE + (_VOICED_NOISE - _UNVOICED_NOISE) * voiced) * self.weight.norm()
        return torch.tanh(sines + level * noise + self.bias).flatten(1)
