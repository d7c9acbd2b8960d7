"""The interface of every separator, and how a long recording goes through one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from svsprep.core.audio import Audio
from svsprep.core.f0 import padded_slice

_CHUNK_S, _OVERLAP_S = 30, 2


@dataclass(frozen=True)
class Stems:
    """They have the mix's rate and length, and add up to it."""

    vocals: Audio
    backing: Audio

    @classmethod
    def of(cls, mix: Audio, vocals: NDArray[np.float32]) -> "Stems":
        """Where one stem would pass full scale, and so be clipped in a file, the other takes the excess."""
        top = max(1.0, mix.samples.max(), -mix.samples.min())
        backing = mix.samples - vocals.clip(-top, top, out=vocals)
        np.subtract(mix.samples, backing.clip(-top, top, out=backing), out=vocals)
        return cls(Audio(vocals, mix.rate), Audio(backing, mix.rate))


@dataclass(frozen=True)
class Separator:
    name: str
    rate: int | None  # what `vocals_of` needs, if it minds
    vocals_of: Callable[[Audio], NDArray[np.float32]]

    def __call__(self, mix: Audio) -> Stems:
        """In overlapping chunks, each fading into the next."""
        chunk, overlap = _CHUNK_S * mix.rate, _OVERLAP_S * mix.rate
        fade = np.sin(np.linspace(0, np.pi / 2, overlap, dtype=np.float32)) ** 2
        vocals = np.zeros_like(mix.samples)
        for first in range(0, max(1, len(vocals) - overlap), chunk - overlap):
            part = self._chunk(Audio(mix.samples[first : first + chunk], mix.rate))
            if first:
                part[:overlap] = fade * part[:overlap] + (1 - fade) * vocals[first : first + overlap]
            vocals[first : first + chunk] = part
        return Stems.of(mix, vocals)

    def _chunk(self, mix: Audio) -> NDArray[np.float32]:
        heard = mix.resampled(self.rate or mix.rate)
        if not heard.samples.any():
            return np.zeros_like(mix.samples)
        return padded_slice(Audio(self.vocals_of(heard), heard.rate).resampled(mix.rate).samples, 0, len(mix.samples))
