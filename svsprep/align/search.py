"""Beam search for the best path through a graph, in time and memory proportional to the audio."""

import numba
import numpy as np
from numpy.typing import NDArray

from svsprep.align.graph import FILLER_STATE, JUNCTION, GraphArrays
from svsprep.align.states import SILENCE_STATE

_NONE = -1e30
_HINT_COST = 6.0  # for starting a line far from its time stamp
_HINT_FRAMES = 500
_MOST_ACTIVE = 6000


@numba.njit(cache=True)
def _forget_dead_ends(history: NDArray[np.int32], size: int, origins: NDArray[np.int64]) -> NDArray[np.int64]:
    """Packs the rows of `history` that `origins` descend from to its top. Returns where each row went."""
    alive = np.zeros(size, np.bool_)
    alive[0] = True
    for row in origins:
        alive[row] = True
    for row in range(size - 1, 0, -1):
        if alive[row]:
            alive[history[row, 2]] = True
    moved = np.cumsum(alive) - 1
    for row in range(size):
        if alive[row]:
            history[moved[row], 0], history[moved[row], 1] = history[row, 0], history[row, 1]
            history[moved[row], 2] = moved[history[row, 2]]
    return moved


@numba.njit(cache=True)
def best_path(
    graph: GraphArrays,
    states: NDArray[np.float32],
    filler: NDArray[np.float32],
    starts: NDArray[np.float32],
    too_short: NDArray[np.float64],
    too_long: NDArray[np.float64],
    beam: float,
) -> NDArray[np.int32]:
    """The (node, end frame) of each sound, in order, given scores for each frame.

    A phone has three parts, of which it may skip the middle; silence and filler have the last only.
    Each part keeps its best hypothesis, whose row in `history` (node, end frame, previous row) gives its age.
    """
    frames, nodes, oldest = len(states), len(graph.states), too_short.shape[1] - 1
    score, origin = np.full((nodes, 3), _NONE), np.zeros((nodes, 3), np.int64)
    arrival, arrival_origin, arrived_at = np.zeros(nodes), np.zeros(nodes, np.int64), np.full(nodes, -1)
    active, is_active, count = np.zeros(nodes, np.int64), np.zeros(nodes, np.bool_), 0
    history, size = np.zeros((1 << 16, 3), np.int32), 1
    pending = [(0, 0.0, 0)]
    floor, width = -beam, beam
    for frame in range(frames + 1):
        if size + count > len(history):
            moved = _forget_dead_ends(history, size, origin[active[:count]].ravel())
            for node in active[:count]:
                for part in range(3):
                    origin[node, part] = moved[origin[node, part]]
            size = moved[-1] + 1
            if 2 * (size + count) > len(history):
                history = np.concatenate((history, np.zeros((len(history) + 2 * count, 3), np.int32)))
        if frame == frames:
            floor = _NONE / 2

        for node in active[:count]:
            age = min(frame - history[origin[node, 2], 1], oldest)
            leaving = score[node, 2] - too_short[graph.kinds[node], age]
            if leaving > floor:
                history[size, 0], history[size, 1], history[size, 2] = node, frame, origin[node, 2]
                pending.append((node, leaving, size))
                size += 1
        while pending:
            source, leaving, row = pending.pop()
            for arc in range(graph.first_arcs[source], graph.first_arcs[source + 1]):
                node, value = graph.targets[arc], leaving - graph.costs[arc]
                if graph.hints[node] >= 0:
                    value -= _HINT_COST * min(abs(frame - graph.hints[node]) / _HINT_FRAMES, 1.0)
                if value <= floor or (arrived_at[node] == frame and value <= arrival[node]):
                    continue
                arrival[node], arrival_origin[node], arrived_at[node] = value, row, frame
                if graph.states[node] == JUNCTION:
                    pending.append((node, value, row))
                elif not is_active[node]:
                    active[count], is_active[node] = node, True
                    count += 1
        if frame == frames:
            break

        best = _NONE
        for node in active[:count]:
            state, kind = graph.states[node], graph.kinds[node]
            first_part = 0 if state > SILENCE_STATE else 2
            for part in range(2, first_part - 1, -1):
                value, row = score[node, part], origin[node, part]
                for earlier in range(first_part, part):
                    if score[node, earlier] > value:
                        value, row = score[node, earlier], origin[node, earlier]
                value -= too_long[kind, min(frame - history[row, 1], oldest)]
                if part == first_part and arrived_at[node] == frame and arrival[node] + starts[frame] > value:
                    value, row = arrival[node] + starts[frame], arrival_origin[node]
                value += filler[frame] if state == FILLER_STATE else states[frame, state + part - first_part]
                score[node, part], origin[node, part] = value, row
                best = max(best, value)

        width = width * 0.9 if count > _MOST_ACTIVE else min(beam, width * 1.02)
        floor, kept = best - width, 0
        for node in active[:count]:
            if max(score[node, 0], score[node, 1], score[node, 2]) > floor:
                active[kept] = node
                kept += 1
            else:
                score[node], origin[node], is_active[node] = _NONE, 0, False
        count = kept

    # If no hypothesis reached the end of the graph, the recording stops inside a word.
    row = arrival_origin[1] if arrived_at[1] == frames else size - 1
    rows = []
    while row:
        rows.append(row)
        row = history[row, 2]
    return history[np.array(rows[::-1], dtype=np.int64), :2]
