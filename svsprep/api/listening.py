"""Scoring a listening test."""

import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from svsmodel.evaluate.folder import EvaluationFolder
from svsmodel.evaluate.opinions import SCALE, Key, OpinionScores, Rating, opinion_scores
from svsprep.api.arguments import takes_paths
from svsprep.formats import tables


def _rating(cell: str) -> int:
    if (value := tables.number(cell)) not in SCALE:
        raise ValueError(cell)
    return int(value)


def _filled(cell: str) -> str:
    if not cell.strip():
        raise ValueError(cell)
    return tables.text(" ".join(unicodedata.normalize("NFC", cell).split()))


def _read_ratings(paths: Sequence[Path]) -> Iterator[Rating]:
    for path in paths:
        # macOS and Office leave files of their own beside a table, with a dot or a tilde before its name.
        files = sorted(path.glob("[!.~]*.[cC][sS][vV]")) if path.is_dir() else [path]
        for file in files:
            rows = tables.read_table(file, {"listener": _filled, "sample": _filled, "rating": _rating})
            yield from (Rating(file, listener, sample.lower(), value) for listener, sample, value in rows)


@takes_paths
def mean_opinion_scores(evaluation: Path, ratings: Sequence[Path]) -> OpinionScores:
    """From the CSV files, or folders of them, that the listening page of the folder `evaluation` saved."""
    return opinion_scores(Key.read(EvaluationFolder(evaluation)), _read_ratings(ratings))
