"""Beam search for the best path through a graph, in time and memory proportional to the audio."""

import numba
import numpy as np
from numpy.typing import NDArray

from svsprep.align.graph import FILLER_STATE, JUNCTION, GraphArrays
from svsprep.align.states import SILENCE_STATE

_NONE = -1e30
_HINT_COST = 6.0  # for starting a line far from its time stamp
_HINT_FRAMES = 500
_MOST_ACTIVE = 2000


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


@numba.njit(cache=True, nogil=True)
def best_path(
    graph: GraphArrays,
    states: NDArray[np.float32],
    filler: NDArray[np.float32],
    starts: NDArray[np.float32],
    too_short: NDArray[np.float64],
    too_long: NDArray[np.float64],
    beam: float,
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """The (node, end frame) of each sound, in order, and the best score so far at each frame.

    A phone has three parts, of which it may skip the middle; silence and filler have the last only.
    Each part keeps its best hypothesis, whose row in `history` (node, end frame, previous row) gives its age.
    """
    node_states, kinds, hints, first_arcs, targets, costs = graph
    frames, nodes, oldest = len(states), len(node_states), too_short.shape[1] - 1
    score, origin = np.full((nodes, 3), _NONE), np.zeros((nodes, 3), np.int64)
    arrival, arrival_origin, arrived_at = np.zeros(nodes), np.zeros(nodes, np.int64), np.full(nodes, -1)
    active, is_active, count = np.zeros(nodes, np.int64), np.zeros(nodes, np.bool_), 0
    history, size = np.zeros((64 * nodes, 3), np.int32), 1
    # Nodes to leave in this frame: first the sounds that may end, then the junctions that they reach.
    queue, is_queued, head, tail = np.zeros(2 * nodes, np.int64), np.zeros(nodes, np.bool_), 0, 1
    progress, floor, width = np.zeros(frames + 1), -beam, beam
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
            if score[node, 2] > floor:
                queue[tail] = node
                tail += 1
        while head != tail:
            source, head = queue[head], head + 1 if head + 1 < len(queue) else 0
            is_queued[source] = False
            if node_states[source] == JUNCTION:
                leaving, row = arrival[source], arrival_origin[source]
            else:
                age = min(frame - history[origin[source, 2], 1], oldest)
                leaving, row = score[source, 2] - too_short[kinds[source], age], size
                history[size, 0], history[size, 1], history[size, 2] = source, frame, origin[source, 2]
                size += 1
            for arc in range(first_arcs[source], first_arcs[source + 1]):
                node, value = targets[arc], leaving - costs[arc]
                if hints[node] >= 0:
                    value -= _HINT_COST * min(abs(frame - hints[node]) / _HINT_FRAMES, 1.0)
                if value <= floor or (arrived_at[node] == frame and value <= arrival[node]):
                    continue
                arrival[node], arrival_origin[node], arrived_at[node] = value, row, frame
                if node_states[node] == JUNCTION:
                    if not is_queued[node]:
                        queue[tail], is_queued[node] = node, True
                        tail = tail + 1 if tail + 1 < len(queue) else 0
                elif not is_active[node]:
                    active[count], is_active[node] = node, True
                    count += 1
        head = tail = 0
        if frame == frames:
            break

        best = _NONE
        for node in active[:count]:
            state, kind = node_states[node], kinds[node]
            entering = arrival[node] + starts[frame] if arrived_at[node] == frame else _NONE
            if state <= SILENCE_STATE:
                score[node, 2] -= too_long[kind, min(frame - history[origin[node, 2], 1], oldest)]
                if entering > score[node, 2]:
                    score[node, 2], origin[node, 2] = entering, arrival_origin[node]
                score[node, 2] += filler[frame] if state == FILLER_STATE else states[frame, state]
                best = max(best, score[node, 2])
                continue
            held, row = _NONE, 0  # the best of this part and the ones before it
            for part in range(3):
                if score[node, part] > held:
                    held, row = score[node, part], origin[node, part]
                value = held - too_long[kind, min(frame - history[row, 1], oldest)]
                entered = part == 0 and entering > value
                score[node, part] = (entering if entered else value) + states[frame, state + part]
                origin[node, part] = arrival_origin[node] if entered else row
                best = max(best, score[node, part])

        width = width * 0.9 if count > _MOST_ACTIVE else min(beam, width * 1.02)
        progress[frame + 1], floor, kept = best, best - width, 0
        for node in active[:count]:
            if max(score[node, 0], score[node, 1], score[node, 2]) > floor:
                active[kept] = node
                kept += 1
            else:
                is_active[node] = False
                for part in range(3):
                    score[node, part], origin[node, part] = _NONE, 0
        count = kept

    # If no hypothesis reached the end of the graph, the recording stops inside a word.
    row = arrival_origin[1] if arrived_at[1] == frames else size - 1
    rows = []
    while row:
        rows.append(row)
        row = history[row, 2]
    return history[np.array(rows[::-1], dtype=np.int64), :2], progress
