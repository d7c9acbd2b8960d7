"""Checkpoints from the original HiFi-GAN and from OpenVPI: a pickle of tensors, with a config.json beside it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import torch
from pydantic import BaseModel, Field, PositiveInt, ValidationError
from torch import Tensor

from svsmodel.vocoders.hifigan.generator import Generator
from svsmodel.vocoders.hifigan.settings import GeneratorSettings, VocoderSettings
from svsprep.core.errors import InputError
from svsprep.core.mel import MelSettings
from svsprep.core.settings import describe_faults, read_config

CONFIG = "config.json"
_CHECKPOINT_NAME = re.compile(r"g_\d+|generator(_v\d+)?|model|[^.].*\.(ckpt|pth?)", re.IGNORECASE)
_NORM_PARTS = (("weight_g", "weight_v"), ("parametrizations.weight.original0", "parametrizations.weight.original1"))
_NAMES = {
    r"conv_pre": "first",
    r"conv_post": "last",
    r"m_source\.l_linear": "harmonics",
    r"source_conv": "stages.1.source",
    r"noise_convs\.(\d+)": r"stages.\1.source",
    r"ups\.(\d+)": r"stages.\1.upsample",
}


class _Config(BaseModel):
    """The keys that shape the generator. Those for training are ignored."""

    sampling_rate: PositiveInt
    n_fft: PositiveInt
    win_size: PositiveInt
    hop_size: PositiveInt
    num_mels: Annotated[int, Field(gt=0, le=1024)]
    fmin: float
    fmax: float | None
    upsample_initial_channel: int
    upsample_rates: tuple[int, ...]
    upsample_kernel_sizes: tuple[int, ...]
    resblock: Literal["1", "2"]
    resblock_kernel_sizes: tuple[int, ...]
    resblock_dilation_sizes: tuple[tuple[int, ...], ...]
    mini_nsf: bool | None = None
    noise_sigma: float | None = None

    def settings(self, has_harmonics: bool) -> VocoderSettings:
        """No key tells NSF from plain, so the weights do."""
        mel = MelSettings(
            rate=self.sampling_rate,
            fft_size=self.n_fft,
            window=self.win_size,
            hop=self.hop_size,
            bins=self.num_mels,
            low_hz=self.fmin,
            high_hz=self.fmax or self.sampling_rate / 2,
        )
        generator = GeneratorSettings(
            source="mini-nsf" if self.mini_nsf else "nsf" if has_harmonics else "plain",
            channels=self.upsample_initial_channel,
            upsample_rates=self.upsample_rates,
            upsample_kernels=self.upsample_kernel_sizes,
            block=1 if self.resblock == "1" else 2,
            block_kernels=self.resblock_kernel_sizes,
            block_dilations=self.resblock_dilation_sizes,
            latent_noise=self.noise_sigma or 0,
            published_input=True,
        )
        return VocoderSettings(mel=mel, generator=generator)


def _only_checkpoint(folder: Path) -> Path:
    names = sorted(path.name for path in folder.iterdir() if path.is_file() and _CHECKPOINT_NAME.fullmatch(path.name))
    if len(names) != 1:
        found = f"several checkpoints ({', '.join(names)})" if names else "no checkpoint with a usual name"
        raise InputError(folder, f"has {found}; name the generator's file")
    return folder / names[0]


def _read_weights(path: Path) -> dict[str, Tensor]:
    try:
        content = torch.load(path, map_location="cpu", weights_only=True)
    except Exception:  # a damaged pickle can raise anything
        raise InputError(path, "is damaged, or holds more than tensors, which is not safe to load") from None
    weights = content.get("generator") if isinstance(content, dict) else None
    if not isinstance(weights, dict) or not all(isinstance(tensor, Tensor) for tensor in weights.values()):
        raise InputError(path, "has no `generator` weights; it may be a discriminator's or a trainer's checkpoint")
    return {str(name): tensor.float() for name, tensor in weights.items()}


def _without_weight_norm(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    plain = dict(weights)
    for length, direction in _NORM_PARTS:
        for layer in [name.removesuffix(length) for name in weights if name.endswith(length)]:
            vector = plain.pop(layer + direction)
            norm = torch.linalg.vector_norm(vector.flatten(1), dim=1)[:, None, None]
            plain[f"{layer}weight"] = plain.pop(layer + length) * vector / norm
    return plain


def _our_name(name: str, blocks_per_stage: int) -> str:
    if match := re.fullmatch(r"resblocks\.(\d+)\.convs([12]?)\.(.+)", name):
        stage, block = divmod(int(match[1]), blocks_per_stage)
        return f"stages.{stage}.blocks.{block}.{'plain' if match[2] == '2' else 'dilated'}.{match[3]}"
    for theirs, ours in _NAMES.items():
        name = re.sub(f"^{theirs}", ours, name)
    return name


def read_published(path: Path) -> tuple[Generator, MelSettings]:
    """`path` is the checkpoint, or the folder or config.json of a single one."""
    folder = path if path.is_dir() else path.parent
    if not (folder / CONFIG).is_file():
        raise InputError(path, f"is not a vocoder: it needs a vocoder.json, or a checkpoint with its {CONFIG}")
    checkpoint = _only_checkpoint(folder) if path in (folder, folder / CONFIG) else path
    weights = _read_weights(checkpoint)
    try:
        settings = _Config.model_validate(read_config(folder / CONFIG)).settings("m_source.l_linear.weight" in weights)
    except ValidationError as error:
        raise InputError(folder / CONFIG, describe_faults(error)) from None
    network, blocks = Generator(settings.generator, settings.mel.bins), len(settings.generator.block_kernels)
    try:
        plain = _without_weight_norm(weights)
        network.load_state_dict(
            {_our_name(name, blocks): t[:, :, None] if t.ndim == 3 else t for name, t in plain.items()}
        )
    except (RuntimeError, KeyError):
        raise InputError(checkpoint, f"does not fit the generator that {CONFIG} describes") from None
    return network, settings.mel
