"""Opening a voice, with whatever else it needs to sing."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from svsmodel.devices import choose_device
from svsmodel.pretrained.encoders import BuiltInEncoders
from svsmodel.vocoders import Vocoder
from svsmodel.voice import Voice
from svsprep.align import SHIPPED_MODEL
from svsprep.align.features import FLOOR_FRAMES, mel_power, noise_floor
from svsprep.align.network import network_input
from svsprep.core.audio import Audio
from svsprep.core.frames import FRAME_S


class AlignerEncoder:
    """The shipped aligner's embeddings, as a content prior that needs no download."""

    def __init__(self) -> None:
        from svsprep.align.model import AcousticModel

        model = AcousticModel.load(SHIPPED_MODEL)
        self._network, self.width = model.network, model.info.shape.embedding

    @torch.no_grad()
    def at(self, audio: Audio, times: NDArray[np.floating], layer: int | None = None) -> NDArray[np.float16]:
        power = mel_power(audio)
        floor = noise_floor(power)[np.arange(len(power)) // FLOOR_FRAMES]
        embeddings, _ = self._network(network_input(torch.from_numpy(power), torch.from_numpy(floor))[None])
        normalised = torch.nn.functional.layer_norm(embeddings[0], [self.width]).half().numpy()
        return normalised[np.minimum(times // FRAME_S, len(power) - 1).astype(int)]


BUILT_IN_ENCODERS: BuiltInEncoders = {"aligner": AlignerEncoder}


def load_vocoder(path: Path | None, device: str = "auto") -> Vocoder | None:
    if path is None:
        return None
    from svsmodel.vocoders.hifigan import load_hifigan

    return load_hifigan(path, choose_device(device))


def load_voice(path: Path, device: str = "auto", vocoder: Path | None = None) -> Voice:
    """`vocoder` is a HiFi-GAN folder or checkpoint, in place of the voice's own vocoder."""
    return Voice.load(path, device, load_vocoder(vocoder, device), BUILT_IN_ENCODERS)
