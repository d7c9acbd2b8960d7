"""Recordings on disk as one row for each frame, so that a training segment is a single read."""

import math
from typing import IO

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from svsmodel.data.features import Recording, UnusableClip
from svsmodel.melody import pitch_at
from svsmodel.scale import MEL_FLOOR
from svsmodel.vocoders.hifigan.settings import VocoderSettings
from svsmodel.vocoders.hifigan.source import TONE_COLUMNS, tone_table
from svsprep.core.audio import SILENT_SWING
from svsprep.core.f0 import padded_slice, praat_pitch
from svsprep.core.mel import MelSettings, mel_spectrogram

_USUAL_RMS = 0.07  # about what a voice with matched loudness sings at
_GAIN_MARGIN = 1.5
_PEAK = 0.98


def split_rows(rows: Tensor, mel: MelSettings) -> tuple[Tensor, Tensor, Tensor]:
    """A batch's log mels, tone tables and waveforms."""
    magnitudes, samples, tone = rows.split([mel.bins, mel.hop, TONE_COLUMNS], dim=2)
    return magnitudes.clamp_min(MEL_FLOOR).log(), tone, samples.flatten(1)


class SegmentStore:
    """Stores may share one `file`."""

    def __init__(self, file: IO[bytes], settings: VocoderSettings) -> None:
        self._file, self._settings = file, settings
        self._width = settings.mel.bins + settings.mel.hop + TONE_COLUMNS
        self._offsets: list[int] = []
        self._ends = [0]  # of each clip, in frames
        self._log_gains: list[tuple[float, float]] = []

    def __len__(self) -> int:
        return len(self._offsets)

    def add(self, recording: Recording) -> None:
        mel, generator = self._settings.mel, self._settings.generator
        audio = recording.audio.resampled(mel.rate)
        if len(audio.samples) < mel.window or np.ptp(audio.samples) < SILENT_SWING:
            raise UnusableClip("it is silent or empty")
        magnitudes = mel_spectrogram(audio, mel)
        count = len(magnitudes)
        samples = padded_slice(audio.samples, -(mel.hop // 2), count * mel.hop - mel.hop // 2)
        tone = np.zeros((count, TONE_COLUMNS), np.float32)
        if generator.source != "plain":
            pitch, voiced = pitch_at(recording.pitch or praat_pitch(audio), np.arange(count) * mel.frame_s)
            tone = tone_table(pitch, voiced, mel.frame_s, generator)
        self._offsets.append(self._file.seek(0, 2))
        self._file.write(np.hstack([magnitudes, samples.reshape(count, -1), tone], dtype=np.float32).tobytes())
        self._ends.append(self._ends[-1] + count)
        # A voice sings either at its recordings' level or at a matched one, so the gains span both.
        matching, most = _USUAL_RMS / float(samples.std()), _PEAK / float(np.abs(samples).max())
        low, high = min(1, matching, most) / _GAIN_MARGIN, min(max(1, matching) * _GAIN_MARGIN, most)
        self._log_gains.append((math.log(low), math.log(high)))

    def draw(self, count: int, seconds: float, random: np.random.Generator, *, vary_gain: bool) -> Tensor:
        """Shape (count, frames, row), for `split_rows`. Silence follows a clip that is too short."""
        frames = max(1, round(seconds / self._settings.mel.frame_s))
        batch = np.zeros((count, frames, self._width), np.float32)
        clips = np.searchsorted(self._ends, random.integers(self._ends[-1], size=count), side="right") - 1
        for segment, clip in zip(batch, clips, strict=True):
            length = self._ends[clip + 1] - self._ends[clip]
            start = int(random.integers(max(0, length - frames) + 1))
            segment[:length] = self._read(clip, start, min(frames, length))
            if vary_gain:
                segment[:, :-TONE_COLUMNS] *= math.exp(random.uniform(*self._log_gains[clip]))
        return torch.from_numpy(batch)

    def _read(self, clip: int, start: int, count: int) -> NDArray[np.float32]:
        row_bytes = self._width * np.float32().itemsize
        self._file.seek(self._offsets[clip] + start * row_bytes)
        return np.frombuffer(self._file.read(count * row_bytes), np.float32).reshape(count, -1)
