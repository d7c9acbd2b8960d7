"""A frozen audio encoder: Whisper's, MERT, or one of the wav2vec 2.0 family (HuBERT, WavLM, IndicWav2Vec)."""

from types import ModuleType
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from svsprep.core.audio import Audio
from svsprep.core.errors import SvsprepError
from svsprep.core.hub import frozen_model, loading

_WHISPER_STRIDE, _FIRST_FRAME_SAMPLES = 320, 400
_CHUNK_S, _CONTEXT_S = 20.0, 2.0
_DEPTH = 2 / 3  # the top layers of a fine-tuned wav2vec 2.0 keep letters and lose their timing
_CPU = torch.device("cpu")


def _load(transformers: ModuleType, source: str) -> Any:
    config, _ = transformers.PretrainedConfig.get_config_dict(source)
    if config.get("model_type") != "mert_model":
        return frozen_model(transformers.AutoModel, source)
    # MERT's own class is remote code, and gives no hidden states. With these two off it is plain HuBERT.
    if config.get("deepnorm") or config.get("feature_extractor_cqt") or config.get("attention_relax", -1) > 0:
        raise ValueError("it is a MERT with deepnorm, CQT input or relaxed attention, which stock HuBERT cannot run")
    plain = {key: value for key, value in config.items() if key not in ("model_type", "auto_map", "architectures")}
    return frozen_model(transformers.HubertModel, source, config=transformers.HubertConfig(**plain))


class SpeechEncoder:
    def __init__(self, source: str, device: torch.device = _CPU) -> None:
        """`source` is a hub id or a folder."""
        with loading(source) as transformers:
            model = _load(transformers, source)
            self._is_whisper = model.config.model_type == "whisper"
            if not self._is_whisper and not hasattr(model.config, "conv_stride"):
                raise ValueError("it is neither Whisper, MERT nor of the wav2vec 2.0 family")
            extractor = (
                transformers.WhisperFeatureExtractor if self._is_whisper else transformers.Wav2Vec2FeatureExtractor
            )
            self._extractor = extractor.from_pretrained(source)
        self._encoder = (model.encoder if self._is_whisper else model).to(device)
        self.source, self.device = source, device
        self.rate: int = self._extractor.sampling_rate
        self.width: int = model.config.hidden_size
        self.depth: int = model.config.encoder_layers if self._is_whisper else model.config.num_hidden_layers
        self.step_s: float = (_WHISPER_STRIDE if self._is_whisper else model.config.inputs_to_logits_ratio) / self.rate
        self._first_s = 0.0 if self._is_whisper else _FIRST_FRAME_SAMPLES / 2 / self.rate

    @torch.no_grad()
    def layers(self, audio: Audio) -> Tensor:
        """Every layer's frames for a clip of up to 30 s, shape (depth + 1, frames, width).

        Clips go in one at a time, because padding changes what a group norm gives for the real frames.
        """
        samples = audio.resampled(self.rate).samples
        samples = np.pad(0.5 * samples / max(np.abs(samples).max(initial=0), 1e-9), (0, _FIRST_FRAME_SAMPLES))
        inputs = self._extractor(samples, sampling_rate=self.rate, return_tensors="pt")
        hidden = self._encoder(inputs[self._extractor.model_input_names[0]].to(self.device), output_hidden_states=True)
        return torch.cat(hidden.hidden_states)[:, : int(audio.duration / self.step_s) + 1]

    def at(self, audio: Audio, times: NDArray[np.floating], layer: int | None = None) -> NDArray[np.float16]:
        """One layer, normalised and interpolated at ascending `times`, shape (times, width). Any length will do."""
        if layer is None:
            layer = self.depth if self._is_whisper else round(_DEPTH * self.depth)
        if not 0 <= layer <= self.depth:
            raise SvsprepError(f"{self.source!r} has layers 0 to {self.depth}, and no layer {layer}")
        features = np.empty((len(times), self.width), np.float16)
        for start in np.arange(0, times[-1] + self.step_s, _CHUNK_S):
            heard_from = max(0.0, start - _CONTEXT_S)
            hidden = self.layers(audio.cut(heard_from, start + _CHUNK_S + _CONTEXT_S))[layer]
            hidden = torch.nn.functional.layer_norm(hidden.float(), hidden.shape[-1:])
            wanted = slice(*np.searchsorted(times, [start, start + _CHUNK_S]))
            rows = torch.from_numpy((times[wanted] - heard_from - self._first_s) / self.step_s).to(hidden)
            rows = rows.clamp(0, len(hidden) - 1)
            between = torch.lerp(hidden[rows.floor().long()], hidden[rows.ceil().long()], rows.frac()[:, None])
            features[wanted] = between.half().cpu().numpy()
        return features
