"""Losses and audio for TensorBoard."""

from collections.abc import Mapping
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from svsprep.core.audio import Audio


class Curves:
    def __init__(self, folder: Path) -> None:
        self._writer = SummaryWriter(str(folder), flush_secs=10)

    def scalars(self, prefix: str, values: Mapping[str, float], step: int) -> None:
        for name, value in values.items():
            self._writer.add_scalar(f"{prefix}/{name}", value, step)

    def audio(self, tag: str, audio: Audio, step: int) -> None:
        self._writer.add_audio(tag, audio.samples.clip(-1, 1), step, audio.rate)

    def close(self) -> None:
        self._writer.close()
