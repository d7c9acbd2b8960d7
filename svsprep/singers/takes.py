"""A folder of singers: who sings each recording, which are the same song, and their clips."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from svsprep.core.audio import Audio
from svsprep.core.errors import InputError
from svsprep.core.progress import SILENT, Reporter
from svsprep.core.songs import find_songs
from svsprep.singers.duplicates import Fingerprint, find_duplicates

CLIP_S = 10.0
MOST_TAKES, MOST_SINGERS = 50_000, 1000
_SAME_BACKING_S = 5


@dataclass(frozen=True)
class Take:
    name: str
    singer: str
    title: str
    path: Path


def find_takes(folder: Path, named: bool = True, reporter: Reporter = SILENT) -> list[Take]:
    """Recordings named SINGER/SONG or SINGER_SONG. Without `named`, any name will do."""
    songs, remarks = find_songs(folder)
    for remark in remarks:
        reporter.message(remark)
    separated = {song.name.removesuffix(".vocals") for song in songs if song.name.endswith(".vocals")}
    takes, spellings = [], dict[str, str]()
    for song in songs:
        if song.name in separated or song.name.endswith(".backing"):  # of what `separate` leaves, only vocals count
            continue
        singer, _, title = song.name.removesuffix(".vocals").partition("/" if "/" in song.name else "_")
        if named and not (singer.strip() and title):
            raise InputError(song.audio, "names no singer: put it in a folder SINGER, or call it SINGER_SONG")
        singer = spellings.setdefault(singer_key(singer), singer.strip())
        takes.append(Take(song.name, singer, title.rpartition("/")[2].strip().casefold(), song.audio))
    if not takes:
        raise InputError(folder, "holds only backing tracks")
    if len(takes) > MOST_TAKES or (named and len(spellings) > MOST_SINGERS):
        raise InputError(folder, f"is past the limit of {MOST_TAKES:,} recordings or {MOST_SINGERS:,} singers")
    return takes


def singer_key(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def number_songs(takes: Sequence[Take], prints: Mapping[str, Fingerprint]) -> list[int]:
    """One number for the takes that share a title (a bare number is none), a recording or a backing track."""
    songs, by_title = DisjointSet(take.name for take in takes), dict[str, str]()
    for take in takes:
        if any(map(str.isalpha, take.title)):
            songs.merge(take.name, by_title.setdefault(take.title, take.name))
    for pair in find_duplicates(prints, _SAME_BACKING_S):
        songs.merge(pair.first, pair.second)
    numbers = {name: number for number, names in enumerate(sorted(songs.subsets(), key=min)) for name in names}
    return [numbers[take.name] for take in takes]


def clips_of(audio: Audio, seconds: float = CLIP_S) -> list[Audio]:
    """Whole clips, one after another. Shorter audio repeats to fill one."""
    length = round(seconds * audio.rate)
    rows = np.resize(audio.samples, (max(1, len(audio.samples) // length), length))
    return [Audio(row, audio.rate) for row in rows]


def song_folds(singers: NDArray, songs: NDArray, count: int) -> list[NDArray[np.bool_]]:
    """Masks of test clips. A song and its covers stay together, and each singer's songs are spread over the folds."""
    people, casts, fold_of = np.unique_inverse(singers)[1], defaultdict[int, list[int]](list), {}
    for song, person in np.unique(np.stack([songs, people], axis=1), axis=0).tolist():
        casts[song].append(person)
    taken = np.zeros((count, people.max() + 1))
    for song, cast in sorted(casts.items(), key=lambda item: -len(item[1])):
        fold_of[song] = fold = np.lexsort((taken.sum(1), taken[:, cast].sum(1)))[0]
        taken[fold, cast] += 1
    folds = np.array([fold_of[song] for song in songs.tolist()])
    return [folds == fold for fold in np.unique(folds)]


def singer_folds(singers: NDArray) -> list[NDArray[np.bool_]]:
    """Masks of test clips: every other singer, and the rest."""
    odd = np.unique_inverse(singers)[1] % 2 == 1
    return [~odd, odd]


def unrelated(songs: NDArray, tests: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """What a fold may learn from: no test song, and no cover of one."""
    return ~np.isin(songs, songs[tests])
