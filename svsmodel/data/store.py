"""Examples whose frames lie on disk, so that memory does not grow with the hours of singing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray

from svsmodel.data.examples import Example, frame_type
from svsmodel.settings import VoiceSettings


@dataclass(frozen=True, eq=False)
class _Entry:
    tokens: NDArray[np.void]
    offset: int
    frames: int
    sung: tuple[int, int]  # the frames from its first phone to its last


class ExampleStore:
    """Stores may share one `file`."""

    def __init__(self, file: IO[bytes], settings: VoiceSettings) -> None:
        self._file = file
        self._type = frame_type(settings.mel.bins)
        self._crop = settings.training.crop_frames
        self._context = settings.model.encoder.reach + settings.model.duration.reach
        self._entries: list[_Entry] = []

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Example]:
        return (Example(entry.tokens, self._read(entry, 0, entry.frames)) for entry in self._entries)

    @property
    def frames(self) -> int:
        return sum(entry.frames for entry in self._entries)

    def add(self, example: Example) -> None:
        sung = np.flatnonzero(example.tokens["note"][example.frames["token"]])
        span = (int(sung[0]), int(sung[-1]) + 1) if len(sung) else (0, len(example.frames))
        self._entries.append(_Entry(example.tokens, self._file.seek(0, 2), len(example.frames), span))
        self._file.write(example.frames.tobytes())

    def draw(self, count: int, random: np.random.Generator) -> list[Example]:
        """Whole clips, or crops that favour no sung frame and waste few on long silences."""
        if not self._crop:
            chosen = (self._entries[index] for index in random.permutation(len(self))[:count])
            return [Example(entry.tokens, self._read(entry, 0, entry.frames)) for entry in chosen]
        lengths = np.array([entry.sung[1] - entry.sung[0] for entry in self._entries])
        chosen = (self._entries[index] for index in random.choice(len(self), count, p=lengths / lengths.sum()))
        return [self._cropped(entry, int(random.integers(*entry.sung))) for entry in chosen]

    def _cropped(self, entry: _Entry, centre: int) -> Example:
        """With the neighbouring tokens that the encoder's convolutions would see in the whole clip."""
        start = max(0, min(centre - self._crop // 2, entry.frames - self._crop))
        frames = self._read(entry, start, min(self._crop, entry.frames))
        first, stop = max(0, frames["token"][0] - self._context), frames["token"][-1] + self._context + 1
        frames["token"] -= first
        return Example(entry.tokens[first:stop], frames)

    def _read(self, entry: _Entry, start: int, count: int) -> NDArray[np.void]:
        self._file.seek(entry.offset + start * self._type.itemsize)
        return np.frombuffer(bytearray(self._file.read(count * self._type.itemsize)), self._type)
