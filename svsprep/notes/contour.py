"""Splitting a sung pitch curve into the notes that it aims at."""

from itertools import pairwise

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, median_filter

from svsprep.core.frames import runs
from svsprep.notes.slots import Change

Curve = NDArray[np.float64]

_HALF_CYCLE_FRAMES = (5, 13)  # vibrato runs at 4 to 10 Hz
_WIDEST_VIBRATO = 3.2  # semitones from crest to trough
_FEWEST_HALF_CYCLES = 4
_SMALLEST_TURN = 0.15  # semitones: a smaller wiggle is jitter
_GRID = 0.2  # semitones between the pitches that a note may take
_FAR = 2.0  # semitones: a frame further than this from its note costs little more
_MOVING_SLOPE = 0.3  # semitones a frame at which a frame counts half
_PLATEAU = 0.3  # a step in a run slows to this share of its mean slope; a glide does not


def split_contour(semitones: Curve, weights: Curve, costs: Curve, shortest: int, aim: float = 0.5) -> list[Change]:
    """The notes that fit best, where one that starts at frame i costs `costs[i]` semitone-frames.

    `weights` says how far each frame can be trusted. A note of negative cost may repeat the pitch before it.
    A note lasts at least `shortest` frames, and its pitch is the `aim` quantile of theirs.
    """
    centre = without_vibrato(semitones)
    slope = gaussian_filter1d(centre, 1.5, order=1, mode="nearest")
    weights = weights / (1 + (slope / _MOVING_SLOPE) ** 2) + 1e-6
    grid = np.arange(centre.min(), centre.max() + _GRID, _GRID)
    starts = _cheapest_starts(centre, weights, grid, costs, min(shortest, len(centre)))
    notes = [(a, _quantile(centre[a:b], weights[a:b], aim)) for a, b in pairwise([*starts, len(centre)])]
    return _without_glide_steps(notes, centre, slope, costs)


def without_vibrato(semitones: Curve) -> Curve:
    """The curve with each stretch of regular swings replaced by the line through their middles."""
    centre = semitones.copy()
    turns = np.array(_turning_points(semitones, _SMALLEST_TURN), dtype=int)
    turns = turns[1:]  # the first is only where the curve sets out from
    lengths, swings = np.diff(turns), np.abs(np.diff(semitones[turns]))
    regular = (lengths >= _HALF_CYCLE_FRAMES[0]) & (lengths <= _HALF_CYCLE_FRAMES[1]) & (swings < _WIDEST_VIBRATO)
    regular &= swings < 2 * median_filter(swings, 5, mode="mirror")  # an outsize swing is a change of note
    for first, stop in runs(regular):
        if stop - first >= _FEWEST_HALF_CYCLES:
            at = turns[first : stop + 1]
            middles = (semitones[at[1:]] + semitones[at[:-1]]) / 2
            frames = np.arange(at[0], at[-1] + 1)
            centre[frames] = np.interp(frames, (at[1:] + at[:-1]) / 2, middles)
            # The swings into and out of the stretch belong to it for as long as they stay within its reach.
            for turn, step, edge in ((at[0], -1, 0), (at[-1], 1, -1)):
                reach = swings[first:stop][edge] / 2 + _SMALLEST_TURN
                for frame in range(turn + step, turn + step * _HALF_CYCLE_FRAMES[1], step):
                    if not 0 <= frame < len(centre) or abs(semitones[frame] - middles[edge]) > reach:
                        break
                    centre[frame] = middles[edge]
    return centre


def _without_glide_steps(notes: list[Change], centre: Curve, slope: Curve, costs: Curve) -> list[Change]:
    """Drops the notes that the voice only passes through. The next one then starts halfway along the glide."""
    kept, glide_start = notes[:1], None
    for index, (start, pitch) in enumerate(notes[1:], 1):
        if index + 1 < len(notes) and costs[start] > 0:
            stop, following = notes[index + 1]
            direction = np.sign(following - pitch)
            speed = direction * slope[start:stop]
            if direction * (pitch - kept[-1][1]) > 0 and speed.min() > _PLATEAU * abs(speed.mean()):
                glide_start = glide_start or start
                continue
        if glide_start and costs[start] > 0:
            start = glide_start + int(np.abs(centre[glide_start : start + 1] - (kept[-1][1] + pitch) / 2).argmin())
        kept.append((start, pitch))
        glide_start = None
    return kept


def _quantile(values: Curve, weights: Curve, share: float) -> float:
    order = np.argsort(values)
    shares = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(shares, shares[-1] * share)]])


@numba.njit(cache=True)
def _turning_points(curve: Curve, smallest: float) -> list[int]:
    turns = []
    high = low = direction = 0
    for frame in range(len(curve)):
        high = frame if curve[frame] > curve[high] else high
        low = frame if curve[frame] < curve[low] else low
        if direction >= 0 and curve[high] - curve[frame] > smallest:
            turns.append(high)
            direction, low = -1, frame
        elif direction <= 0 and curve[frame] - curve[low] > smallest:
            turns.append(low)
            direction, high = 1, frame
    return turns


@numba.njit(cache=True)
def _miss(semitones: float) -> float:
    return min(abs(semitones), _FAR + 0.1 * (abs(semitones) - _FAR))


@numba.njit(cache=True)
def _cheapest_starts(curve: Curve, weights: Curve, grid: Curve, costs: Curve, shortest: int) -> list[int]:
    """Viterbi over the grid's pitches, in which a note lasts at least `shortest` frames."""
    frames = len(curve)
    best, last_start = np.full(frames + 1, np.inf), np.zeros(frames + 1, np.int64)
    best[0] = 0.0
    held, since = np.full(len(grid), np.inf), np.zeros(len(grid), np.int64)
    recent = np.zeros(len(grid))  # each pitch's misses over the last `shortest` frames
    for frame in range(frames):
        start = frame + 1 - shortest
        for step, pitch in enumerate(grid):
            miss = weights[frame] * _miss(curve[frame] - pitch)
            held[step] += miss
            recent[step] += miss
            if start > 0:
                recent[step] -= weights[start - 1] * _miss(curve[start - 1] - pitch)
            if start >= 0 and best[start] + costs[start] + recent[step] < held[step]:
                held[step], since[step] = best[start] + costs[start] + recent[step], start
            if held[step] < best[frame + 1]:
                best[frame + 1], last_start[frame + 1] = held[step], since[step]
    starts = [last_start[frames]]
    while starts[-1] > 0:
        starts.append(last_start[starts[-1]])
    return starts[::-1]
