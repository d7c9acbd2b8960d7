"""The same recording twice, however it was encoded, trimmed or scaled. After Haitsma and Kalker 2002."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from svsprep.core.audio import Audio
from svsprep.core.mel import MelSettings, mel_spectrogram

Fingerprint = NDArray[np.uint32]  # one word every 32 ms, and 0 where it is quiet

_MEL = MelSettings(rate=8000, fft_size=2048, window=2048, hop=256, bins=33, low_hz=150, high_hz=3500)
_LAG = 4
_FLOOR = 1e-3  # of a frame's power: a codec rewrites what is weaker
_QUIET_DB = 20
_NEIGHBOURS = 4  # each word is paired with this many equal ones, so that a common word costs little
_FEWEST_VOTES = 3
_BLOCK_FRAMES, _MOST_WRONG_BITS = 32, 0.22 * 32
_ENOUGH_SHARE, _LEAST_S = 0.7, 1.0


@dataclass(frozen=True)
class Duplicate:
    first: str
    second: str
    offset_s: float  # how much later the same sound comes in the second
    shared_s: float  # not counting pauses


def fingerprint(audio: Audio) -> Fingerprint:
    """Each bit says whether one band gained on the next."""
    power = mel_spectrogram(audio, _MEL, power=2)
    loudness = power.sum(1)
    slopes = np.diff(np.log(power + _FLOOR * loudness[:, None] + 1e-20), axis=1)
    words = np.packbits(slopes[_LAG:] > slopes[:-_LAG], axis=1).view("<u4")[:, 0]
    return words * (loudness[_LAG:] > np.percentile(loudness, 95) * 10 ** (-_QUIET_DB / 10))


def find_duplicates(prints: Mapping[str, Fingerprint], enough_s: float = 10) -> list[Duplicate]:
    """The pairs that share `enough_s` of sound, or most of the shorter one."""
    names, words = list(prints), list(prints.values())
    sounding = [np.count_nonzero(each) * _MEL.frame_s for each in words]
    found: dict[tuple[int, int], Duplicate] = {}
    for first, second, offset in _candidates(words):
        if (first, second) not in found:
            shared = _shared_s(words[first][max(0, -offset) :], words[second][max(0, offset) :])
            if shared >= np.clip(_ENOUGH_SHARE * min(sounding[first], sounding[second]), _LEAST_S, enough_s):
                found[first, second] = Duplicate(names[first], names[second], offset * _MEL.frame_s, shared)
    return [found[pair] for pair in sorted(found)]


def _candidates(prints: list[Fingerprint]) -> Iterator[list[int]]:
    """Pairs of recordings with an offset at which several of their words are equal, likeliest first."""
    if len(prints) < 2:
        return
    joined, starts = np.concatenate(prints), np.cumsum([0, *map(len, prints)])
    places = np.flatnonzero(joined)
    keys = np.sort(joined[places].astype(np.uint64) << 32 | places.astype(np.uint64))
    words, places = (keys >> 32).astype(np.uint32), keys.astype(np.uint32)
    longest, votes = max(map(len, prints)), []
    shape = (len(prints), len(prints), 2 * longest + 1)
    for step in range(1, _NEIGHBOURS + 1):
        equal = np.flatnonzero(words[step:] == words[:-step])
        pairs = np.stack([places[equal], places[equal + step]])
        songs = np.searchsorted(starts, pairs, side="right") - 1
        times = pairs - starts[songs]
        votes.append(np.ravel_multi_index((*songs, times[1] - times[0] + longest), shape)[songs[0] != songs[1]])
    choices, counts = np.unique_counts(np.concatenate(votes))
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= _FEWEST_VOTES)]
    yield from (np.transpose(np.unravel_index(choices[ranked], shape)) - [0, 0, longest]).tolist()


def _shared_s(first: Fingerprint, second: Fingerprint) -> float:
    first, second = first[: len(second)], second[: len(first)]
    wrong = np.bitwise_count(first ^ second)[(first > 0) & (second > 0)]
    blocks = np.arange(len(wrong)) // _BLOCK_FRAMES
    sizes = np.bincount(blocks)
    return float(sizes[np.bincount(blocks, wrong) < _MOST_WRONG_BITS * sizes].sum() * _MEL.frame_s)
