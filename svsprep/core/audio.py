"""Mono audio with its sample rate, and the files that hold it."""

from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from svsprep.core.errors import InputError
from svsprep.core.files import replacing
from svsprep.core.frames import to_frames


@dataclass(frozen=True, eq=False)
class Audio:
    samples: NDArray[np.float32]
    rate: int

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    def resampled(self, rate: int) -> "Audio":
        return self if rate == self.rate else Audio(soxr.resample(self.samples, self.rate, rate), rate)

    def cut(self, start: float, end: float) -> "Audio":
        first, stop = to_frames([start, end], 1 / self.rate)
        return Audio(self.samples[max(first, 0) : stop], self.rate)


def read_audio(path: Path) -> Audio:
    """A recording, mixed down to mono, at its own rate."""
    try:
        channels, rate = soundfile.read(path, dtype="float32", always_2d=True)
    except (soundfile.LibsndfileError, av.FFmpegError) as error:
        raise InputError(path, "is not audio that can be read") from error
    return Audio(channels.mean(axis=1), rate)


def write_audio(path: Path, audio: Audio) -> None:
    """16-bit WAV or FLAC, by the path's suffix."""
    with replacing(path) as scratch:
        soundfile.write(scratch, np.clip(audio.samples, -1, 1), audio.rate, subtype="PCM_16")
