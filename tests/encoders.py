"""Tiny random models of the true architectures of the pretrained encoders."""

import torch
import transformers


def save_tiny_encoder(kind, folder):
    torch.manual_seed(0)
    if kind == "whisper":
        sizes = {f"{side}_{name}": 2 for side in ("encoder", "decoder") for name in ("layers", "attention_heads")}
        config = transformers.WhisperConfig(d_model=16, encoder_ffn_dim=8, decoder_ffn_dim=8, **sizes)
        parts = transformers.WhisperModel(config), transformers.WhisperFeatureExtractor()
    else:
        config = transformers.Wav2Vec2Config(
            hidden_size=16, num_hidden_layers=2, num_attention_heads=2, intermediate_size=8, conv_dim=(4,) * 7
        )
        parts = transformers.Wav2Vec2Model(config), transformers.Wav2Vec2FeatureExtractor()
    for part in parts:
        part.save_pretrained(folder)
