"""From frame scores and a sheet to timed words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from svsprep.align.confidence import word_confidence
from svsprep.align.durations import duration_costs
from svsprep.align.graph import GraphCosts, build_graph, line_starts
from svsprep.align.model import FrameScores
from svsprep.align.search import best_path
from svsprep.align.states import SILENCE_STATE
from svsprep.core.frames import FRAME_S, to_frames
from svsprep.core.phones import PhoneSet, syllabify
from svsprep.core.records import SILENCE, UNWRITTEN, Phone, Phrase, Span, Word
from svsprep.core.settings import Settings
from svsprep.core.sheet import Sheet

_REGION_MARGIN_S = 0.3  # a soft consonant may lie just outside a sung region


class DecodeSettings(Settings):
    state_weight: float = 0.3  # under 1, because neighbouring frames repeat the same evidence
    worst_frame: float = 10.0  # the most that one frame can count against a state, in nats
    start_weight: float = 0.8
    unwritten_frame: float = 2.5  # how much worse than its best state a frame must fit the sheet to be unwritten
    beam: float = 120.0
    costs: GraphCosts = GraphCosts()


@dataclass(frozen=True)
class Decoded:
    phrase: Phrase
    sheet_words: tuple[int, ...]  # for each word of the phrase, its index in the sheet


def decode(
    whole: Phrase,
    scores: FrameScores,
    sheet: Sheet,
    regions: Sequence[Span],
    phone_set: PhoneSet,
    settings: DecodeSettings,
) -> Decoded:
    """The words sung in `whole`, an empty phrase that gives the song's name and length."""
    graph = build_graph(sheet, phone_set, settings.costs)
    states = np.maximum(scores.states, -settings.worst_frame)
    silent = ~_near(regions, len(states))
    states[silent] = -settings.worst_frame
    states[silent, SILENCE_STATE] = 0
    filler = states[:, SILENCE_STATE + 1 :].max(axis=1) - settings.unwritten_frame
    states *= settings.state_weight
    starts = settings.start_weight * np.maximum(scores.starts + 1, -5)
    path = best_path(graph.arrays, states, settings.state_weight * filler, starts, *duration_costs(), settings.beam)
    edges = [0.0, *_refine(path[:-1, 1], scores.starts).tolist(), whole.end]

    sheet_words, starts_of_lines = sheet.words, line_starts(sheet)
    words: list[Word] = []
    indexes: list[int] = []
    unwritten, phones, line = [], [], -1
    for node, (start, end) in zip((graph.nodes[index] for index in path[:, 0]), pairwise(edges), strict=False):
        if node.label == UNWRITTEN:
            unwritten.append(Span(start, end))
        elif node.label != SILENCE:
            phones.append(Phone(start, end, node.label))
        if node.closes:
            line += not indexes or _starts_line(indexes[-1], node.word, starts_of_lines)
            confidence = word_confidence(phones, scores, phone_set)
            words.append(Word(sheet_words[node.word].text, syllabify(phones, phone_set), line, confidence))
            indexes.append(node.word)
            phones = []
    if phones:
        unwritten.append(Span(phones[0].start, phones[-1].end))
    return Decoded(Phrase(whole.start, whole.end, whole.id, tuple(words), unwritten=tuple(unwritten)), tuple(indexes))


def _near(regions: Sequence[Span], frames: int) -> NDArray[np.bool_]:
    near = np.zeros(frames, dtype=bool)
    for region in regions:
        first, stop = to_frames([max(0, region.start - _REGION_MARGIN_S), region.end + _REGION_MARGIN_S])
        near[first:stop] = True
    return near


def _refine(frames: NDArray[np.int32], start_logits: NDArray[np.float32]) -> NDArray[np.float64]:
    """Boundaries in seconds, each moved by under half a frame towards the network's peak."""
    offsets = np.array([-1, 0, 1])
    weights = expit(start_logits[np.clip(frames[:, None] + offsets, 0, len(start_logits) - 1)]) + 1e-6
    return np.round((frames + np.clip(weights @ offsets / weights.sum(axis=1), -0.4, 0.4)) * FRAME_S, 4)


def _starts_line(previous_word: int, word: int, starts_of_lines: list[int]) -> bool:
    previous_line, line = np.searchsorted(starts_of_lines, [previous_word, word], side="right")
    return bool(line != previous_line or word <= previous_word)
