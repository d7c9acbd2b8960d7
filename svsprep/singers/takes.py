"""A folder of singers: who sings each recording, which are the same song, and their clips."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from svsprep.core.audio import Audio
from svsprep.core.errors import InputError
from svsprep.singers.duplicates import Fingerprint, find_duplicates
from svsprep.work.songs import find_songs

CLIP_S = 10.0
_SAME_BACKING_S = 5


@dataclass(frozen=True)
class Take:
    name: str
    singer: str
    title: str
    path: Path


def find_takes(folder: Path, named: bool = True) -> list[Take]:
    """Recordings named SINGER/SONG or SINGER_SONG. Without `named`, any name will do."""
    takes, spellings = [], dict[str, str]()
    for song in find_songs(folder)[0]:
        singer, _, title = song.name.partition("/" if "/" in song.name else "_")
        if named and not (singer.strip() and title):
            raise InputError(song.audio, "names no singer: put it in a folder SINGER, or call it SINGER_SONG")
        singer = spellings.setdefault(singer.strip().casefold(), singer.strip())
        takes.append(Take(song.name, singer, title.rpartition("/")[2].strip().casefold(), song.audio))
    return takes


def number_songs(takes: Sequence[Take], prints: Mapping[str, Fingerprint]) -> list[int]:
    """One number for the takes that share a title (a bare number is none), a recording or a backing track."""
    songs, by_title = DisjointSet(take.name for take in takes), dict[str, str]()
    for take in takes:
        if any(map(str.isalpha, take.title)):
            songs.merge(take.name, by_title.setdefault(take.title, take.name))
    for pair in find_duplicates(prints, _SAME_BACKING_S):
        songs.merge(pair.first, pair.second)
    return np.unique_inverse([min(songs.subset(take.name)) for take in takes])[1].tolist()


def clips_of(audio: Audio, seconds: float = CLIP_S) -> list[Audio]:
    """Whole clips, one after another. Shorter audio repeats to fill one."""
    length = round(seconds * audio.rate)
    rows = np.resize(audio.samples, (max(1, len(audio.samples) // length), length))
    return [Audio(row, audio.rate) for row in rows]


def song_folds(singers: NDArray, songs: NDArray, count: int) -> list[NDArray[np.bool_]]:
    """Masks of test clips. A song and its covers stay together, and each singer's songs are spread over the folds."""
    people = np.unique_inverse(singers)[1]
    taken, folds = np.zeros((count, people.max() + 1)), np.zeros(len(songs), int)
    cast = {song: np.unique(people[songs == song]) for song in np.unique(songs)}
    for song in sorted(cast, key=lambda song: -len(cast[song])):
        folds[songs == song] = fold = np.lexsort((taken.sum(1), taken[:, cast[song]].sum(1)))[0]
        taken[fold, cast[song]] += 1
    return [folds == fold for fold in np.unique(folds)]


def singer_folds(singers: NDArray) -> list[NDArray[np.bool_]]:
    """Masks of test clips: every other singer, and the rest."""
    odd = np.unique_inverse(singers)[1] % 2 == 1
    return [~odd, odd]


def unrelated(songs: NDArray, tests: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """What a fold may learn from: no test song, and no cover of one."""
    return ~np.isin(songs, songs[tests])
