"""A pretrained speech encoder as a second input to the acoustic network."""

from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray

from svsprep.core.audio import Audio
from svsprep.core.errors import SvsprepError
from svsprep.core.frames import FRAME_S

_RATE = 16000
_STEP_S = 0.02  # of Whisper's encoder and of the wav2vec 2.0 family
_CHUNK_S, _CONTEXT_S = 20.0, 2.0
_DEPTH = 2 / 3  # the top layers of a fine-tuned wav2vec 2.0 keep letters and lose their timing


class FrontEnd:
    def __init__(self, source: str) -> None:
        """`source` is a hub id or a folder."""
        try:
            import transformers
        except ImportError as error:
            raise SvsprepError("a front end needs transformers: install svsprep with its `hub` extra") from error
        try:
            self._extractor = transformers.AutoFeatureExtractor.from_pretrained(source, trust_remote_code=False)
            model = transformers.AutoModel.from_pretrained(source, trust_remote_code=False, dtype=torch.float32)
        except (OSError, ValueError) as error:
            raise SvsprepError(
                f"the front end {source!r} cannot be loaded: check the id or folder, and for a gated model accept "
                f"its terms and log in to the hub ({str(error).splitlines()[0]})"
            ) from error
        self._is_whisper = model.config.model_type == "whisper"
        if not self._is_whisper and getattr(model.config, "inputs_to_logits_ratio", 0) != _STEP_S * _RATE:
            raise SvsprepError(f"the front end {source!r} is neither Whisper nor of the wav2vec 2.0 family")
        self._encoder = (model.encoder if self._is_whisper else model).eval()
        self.width: int = model.config.hidden_size

    @torch.inference_mode()
    def __call__(self, audio: Audio, frames: int) -> NDArray[np.float16]:
        """Features for each of the aligner's frames, shape (frames, width)."""
        audio = audio.resampled(_RATE)
        times = (np.arange(frames) + 0.5) * FRAME_S
        features = np.empty((frames, self.width), dtype=np.float16)
        for start in np.arange(0, frames * FRAME_S, _CHUNK_S):
            heard_from = max(0.0, start - _CONTEXT_S)
            hidden = self._encode(audio.cut(heard_from, start + _CHUNK_S + _CONTEXT_S).samples)
            wanted = slice(*np.searchsorted(times, [start, start + _CHUNK_S]))
            features[wanted] = hidden[np.minimum((times[wanted] - heard_from) // _STEP_S, len(hidden) - 1).astype(int)]
        return features

    def _encode(self, samples: NDArray[np.float32]) -> NDArray[np.float32]:
        samples = np.pad(0.5 * samples / max(np.abs(samples).max(initial=0), 1e-9), (0, _RATE // 10))
        inputs = self._extractor(samples, sampling_rate=_RATE, return_tensors="pt")
        layers = self._encoder(inputs[self._extractor.model_input_names[0]], output_hidden_states=True).hidden_states
        hidden = layers[-1 if self._is_whisper else round(_DEPTH * (len(layers) - 1))][0]
        return torch.nn.functional.layer_norm(hidden, hidden.shape[-1:]).numpy()


load_front_end = lru_cache(maxsize=1)(FrontEnd)
