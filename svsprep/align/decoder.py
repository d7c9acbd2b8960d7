"""From frame scores and a sheet to timed words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from svsprep.align.confidence import word_confidence
from svsprep.align.durations import duration_costs
from svsprep.align.evidence import EvidenceWeights, weigh
from svsprep.align.graph import GraphCosts, build_graph, line_starts
from svsprep.align.model import FrameScores
from svsprep.align.search import best_path
from svsprep.core.frames import FRAME_S
from svsprep.core.phones import PhoneSet, syllabify
from svsprep.core.records import SILENCE, UNWRITTEN, Phone, Phrase, Span, Word
from svsprep.core.settings import Settings
from svsprep.core.sheet import Sheet


class DecodeSettings(Settings):
    weights: EvidenceWeights = EvidenceWeights()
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
    evidence = weigh(scores, regions, phone_set, settings.weights)
    path = best_path(graph.arrays, *evidence, *duration_costs(), settings.beam)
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


def _refine(frames: NDArray[np.int32], start_logits: NDArray[np.float32]) -> NDArray[np.float64]:
    """Boundaries in seconds, each moved by under half a frame towards the network's peak."""
    offsets = np.array([-1, 0, 1])
    weights = expit(start_logits[np.clip(frames[:, None] + offsets, 0, len(start_logits) - 1)]) + 1e-6
    return np.round((frames + np.clip(weights @ offsets / weights.sum(axis=1), -0.4, 0.4)) * FRAME_S, 4)


def _starts_line(previous_word: int, word: int, starts_of_lines: list[int]) -> bool:
    previous_line, line = np.searchsorted(starts_of_lines, [previous_word, word], side="right")
    return bool(line != previous_line or word <= previous_word)
