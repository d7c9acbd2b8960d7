"""Labelled recordings, and the re-timed crops of them that the network trains on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from svsprep.align.features import noise_floor
from svsprep.align.states import PARTS, SILENCE_STATE, first_states
from svsprep.core.frames import FRAME_S
from svsprep.core.phones import PhoneSet
from svsprep.core.records import PAUSES, Phone

IGNORED = -100
_EDGE_FRAMES = 4  # a phone's start and end are each a third of it, up to this long
_MARGIN_FRAMES = 3 * _EDGE_FRAMES  # so that a phone which the crop cuts has the parts that it would have whole


@dataclass(frozen=True, eq=False)
class Example:
    power: NDArray[np.float32]  # (frames, bins)
    edges: NDArray[np.float64]  # (phones + 1,), in frames
    states: NDArray[np.int64]  # (phones,): each phone's first state, or IGNORED
    vowels: NDArray[np.bool_]  # (phones,)
    front_end: NDArray[np.float16] | None = None  # (frames, width)

    @cached_property
    def floor(self) -> NDArray[np.float32]:
        return noise_floor(self.power)


@dataclass(frozen=True, eq=False)
class Crop:
    sources: NDArray[np.float64]  # where each frame is in the example
    states: NDArray[np.int64]
    starts: NDArray[np.float32]  # how far a phone starts at each frame, from 0 to 1


def make_example(
    power: NDArray[np.float32],
    phones: Sequence[Phone],
    phone_set: PhoneSet,
    front_end: NDArray[np.float16] | None = None,
) -> Example:
    """From phones with no gaps between them. A label that is neither a pause nor in the set teaches nothing."""
    states = first_states(phone_set) | dict.fromkeys(PAUSES, SILENCE_STATE)
    return Example(
        power,
        np.array([0, *(phone.end for phone in phones)]) / FRAME_S,
        np.array([states.get(phone.label, IGNORED) for phone in phones]),
        np.array([phone.label in phone_set and phone_set.is_vowel(phone.label) for phone in phones]),
        front_end,
    )


def _targets(edges: NDArray[np.float64], states: NDArray[np.int64], frames: int) -> NDArray[np.int64]:
    centres = np.arange(frames) + 0.5
    phone = np.clip(np.searchsorted(edges, centres, side="right") - 1, 0, len(states) - 1)
    start, end = edges[phone], edges[phone + 1]
    edge = np.minimum((end - start) / PARTS, _EDGE_FRAMES)
    part = (centres - start > edge).astype(int) + (end - centres < edge)
    return np.where(states[phone] > SILENCE_STATE, states[phone] + part, states[phone])


def frame_states(example: Example) -> NDArray[np.int64]:
    return _targets(example.edges, example.states, len(example.power))


def random_crop(example: Example, frames: int, longest_stretch: float, rng: np.random.Generator) -> Crop:
    """A crop around a random phone, at a random tempo, with each vowel held up to `longest_stretch` times as long."""
    span = frames + 2 * _MARGIN_FRAMES
    first = example.edges[rng.integers(len(example.edges))] - rng.uniform(0, 0.6 * span)
    grid = first + np.arange(2 * span)
    phone = np.clip(np.searchsorted(example.edges, grid + 0.5) - 1, 0, len(example.states) - 1)
    inside = np.minimum(grid - example.edges[phone], example.edges[phone + 1] - grid) > 1
    stretches = longest_stretch ** rng.uniform(-0.2, 1, phone[-1] - phone[0] + 1)
    stretch = np.where(example.vowels[phone] & inside, stretches[phone - phone[0]], 1) * np.exp(rng.uniform(-0.3, 0.3))
    clock = np.cumsum(stretch) - stretch[0]
    edges = np.interp(example.edges[phone[0] : phone[-1] + 2], grid, clock)
    states = example.states[phone[0] : phone[-1] + 1]
    changes = edges[1:-1][(states[1:] != SILENCE_STATE) | (states[:-1] != SILENCE_STATE)]
    kept = np.arange(frames) + _MARGIN_FRAMES
    distance = np.abs(kept[:, None] - changes).min(axis=1, initial=span)
    return Crop(
        np.clip(np.interp(kept + 0.5, clock, grid) - 0.5, 0, len(example.power) - 1),
        _targets(edges, states, span)[kept],
        np.exp(-0.5 * (distance / 0.8) ** 2).astype(np.float32),
    )
