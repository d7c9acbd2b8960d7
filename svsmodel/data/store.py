"""Examples that lie on disk, so that memory does not grow with the hours of singing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import IO

import numpy as np
from numpy.typing import NDArray

from svsmodel.data.examples import Example
from svsmodel.settings import VoiceSettings


@dataclass(frozen=True)
class _Table:
    offset: int
    rows: int
    row_shape: tuple[int, ...]
    dtype: np.dtype


@dataclass(frozen=True)
class _Entry:
    tokens: _Table
    text: _Table
    frames: _Table
    priors: _Table
    sung: tuple[int, int]  # the frames from its first phone to its last


class ExampleStore:
    """Stores may share one `file`."""

    def __init__(self, file: IO[bytes], settings: VoiceSettings) -> None:
        self._file = file
        stacks = (settings.model.encoder, settings.model.duration)
        self._context = None if any(stack.heads for stack in stacks) else sum(stack.reach for stack in stacks)
        self._entries: list[_Entry] = []

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Example]:
        return map(self._whole, self._entries)

    @property
    def frames(self) -> int:
        return sum(entry.frames.rows for entry in self._entries)

    def add(self, example: Example) -> None:
        sung = np.flatnonzero(example.tokens["note"][example.frames["token"]])
        span = (int(sung[0]), int(sung[-1]) + 1) if len(sung) else (0, len(example.frames))
        tokens, text, frames, priors = map(self._write, (example.tokens, example.text, example.frames, example.priors))
        self._entries.append(_Entry(tokens, text, frames, priors, span))

    def add_priors(self, index: int, measure: Callable[[Example], NDArray[np.float16]]) -> None:
        entry = self._entries[index]
        self._entries[index] = replace(entry, priors=self._write(measure(self._whole(entry))))

    def draw(self, count: int, random: np.random.Generator, crop: int) -> list[Example]:
        """Whole clips if `crop` is 0, or else crops that favour no sung frame and waste few on long silences."""
        if not crop:
            return [self._whole(self._entries[index]) for index in random.permutation(len(self))[:count]]
        lengths = np.array([entry.sung[1] - entry.sung[0] for entry in self._entries])
        chosen = (self._entries[index] for index in random.choice(len(self), count, p=lengths / lengths.sum()))
        return [self._cropped(entry, int(random.integers(*entry.sung)), crop) for entry in chosen]

    def _whole(self, entry: _Entry) -> Example:
        return Example(*map(self._read, (entry.tokens, entry.text, entry.frames, entry.priors)))

    def _cropped(self, entry: _Entry, centre: int, crop: int) -> Example:
        """With the neighbouring tokens that the encoder would see in the whole clip."""
        start = max(0, min(centre - crop // 2, entry.frames.rows - crop))
        frames, priors = (self._read(table, start, start + crop) for table in (entry.frames, entry.priors))
        context = entry.tokens.rows if self._context is None else self._context
        first, stop = max(0, frames["token"][0] - context), frames["token"][-1] + context + 1
        frames["token"] -= first
        return Example(self._read(entry.tokens, first, stop), self._read(entry.text, first, stop), frames, priors)

    def _write(self, rows: NDArray) -> _Table:
        offset = self._file.seek(0, 2)
        self._file.write(rows.tobytes())
        return _Table(offset, len(rows), rows.shape[1:], rows.dtype)

    def _read(self, table: _Table, start: int = 0, stop: int | None = None) -> NDArray:
        rows = np.empty((len(range(table.rows)[start:stop]), *table.row_shape), table.dtype)
        if rows.size:
            self._file.seek(table.offset + start * rows[:1].nbytes)
            self._file.readinto(rows.reshape(-1).view(np.uint8))  # type: ignore[attr-defined]
        return rows
