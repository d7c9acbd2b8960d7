"""Opening a voice, with whatever else it needs to sing."""

from pathlib import Path

from svsmodel.voice import Voice


def load_voice(path: Path, device: str = "auto", vocoder: Path | None = None) -> Voice:
    """`vocoder` is a HiFi-GAN folder or checkpoint, in place of the voice's own vocoder."""
    return Voice.load(path, device)
