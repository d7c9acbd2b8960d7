"""A pretrained speech encoder as a second input to the acoustic network."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from svsprep.core.audio import Audio
from svsprep.core.frames import FRAME_S
from svsprep.core.speech_encoder import SpeechEncoder


class FrontEnd(SpeechEncoder):
    def __call__(self, audio: Audio, frames: int) -> NDArray[np.float16]:
        """Features for each of the aligner's frames, shape (frames, width)."""
        return self.at(audio, (np.arange(frames) + 0.5) * FRAME_S)


load_front_end = lru_cache(maxsize=1)(FrontEnd)
