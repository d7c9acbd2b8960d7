"""A folder of singers as 10 s clips, in each condition of the papers' comparison."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from svsprep.core.audio import Audio, read_audio
from svsprep.core.errors import InputError
from svsprep.separate import Separator
from svsprep.singers import fingerprint
from svsprep.singers.front_ends import RATE
from svsprep.singers.takes import Take, clips_of, find_takes, number_songs

_RMS = 0.05


@dataclass(frozen=True)
class ClipSet:
    takes: np.ndarray
    singers: np.ndarray
    songs: np.ndarray  # covers share a number
    waves: dict[str, np.ndarray]  # by condition, shape (clips, samples)

    def audio(self, condition: str, which: np.ndarray | slice = slice(None)) -> list[Audio]:
        return [Audio(np.array(row), RATE) for row in self.waves[condition][which]]

    def separated(self, separator: Separator, which: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.stack([separator(mix).vocals.samples for mix in self.audio("mix", which)])


def _read(takes: list[Take]) -> dict[str, Audio]:
    audio = Parallel(-1, prefer="threads")(delayed(read_audio)(take.path, RATE) for take in takes)
    return {take.name: each for take, each in zip(takes, audio, strict=True)}


def _rows(clips: list[Audio]) -> np.ndarray:
    rows = np.stack([clip.samples for clip in clips])
    return _RMS * rows / (rows.std(1, keepdims=True) + 1e-9)


def read_clip_set(folder: Path) -> ClipSet:
    """From voice/ and backing/, mixed at equal RMS in every clip; or from mixes, where there are no such folders."""
    has_stems = (folder / "voice").is_dir() and (folder / "backing").is_dir()
    takes = find_takes(folder / "voice" if has_stems else folder)
    first = _read(takes)
    backings = _read(find_takes(folder / "backing")) if has_stems else first
    if unpaired := first.keys() ^ backings.keys():
        raise InputError(folder, f"has only one stem of {min(unpaired)}")
    songs = number_songs(takes, {name: fingerprint(audio) for name, audio in backings.items()})
    rows = [
        (take.name, take.singer, song, *pair)
        for take, song in zip(takes, songs, strict=True)
        for pair in zip(clips_of(first[take.name]), clips_of(backings[take.name]), strict=False)
    ]
    *labels, voice, backing = zip(*rows, strict=True)
    waves = {"clean": _rows(voice), "backing": _rows(backing)} if has_stems else {}
    return ClipSet(*map(np.array, labels), waves | {"mix": sum(waves.values()) if waves else _rows(voice)})
