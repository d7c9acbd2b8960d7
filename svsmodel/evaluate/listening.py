"""A blind listening test, and the mean opinion scores from its ratings."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Self

from svsmodel.evaluate.folder import EvaluationFolder, playable, write_html
from svsmodel.evaluate.intervals import Estimate
from svsmodel.evaluate.results import FORMAT_VERSION, RECORDING
from svsmodel.evaluate.run import Examples
from svsmodel.evaluate.tables import Table, markdown
from svsmodel.storage import read_card
from svsprep.core.audio import write_audio
from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.files import write_text
from svsprep.core.settings import Settings

SCALE = {1: "Bad", 2: "Poor", 3: "Fair", 4: "Good", 5: "Excellent"}


class Key(Settings):
    """Who sang each sample. It is kept from the listeners."""

    version: int = FORMAT_VERSION
    conditions: str
    rows: dict[str, str]  # by the sample's name

    @classmethod
    def read(cls, folder: EvaluationFolder) -> Self:
        path = folder.listening_key
        if not path.is_file():
            raise InputError(folder.path, f"has no {path.name}; `svsprep evaluate` writes one")
        return read_card(path, cls)


@dataclass(frozen=True)
class Rating:
    file: Path
    listener: str
    sample: str
    value: int


@dataclass(frozen=True)
class OpinionScores:
    conditions: str
    listeners: int
    ratings: int
    scores: dict[str, Estimate]  # over the listeners' means

    @property
    def summary(self) -> str:
        rows = [[name, score.text(2), str(score.count)] for name, score in self.scores.items()]
        note = f"{self.ratings} ratings. The 95% intervals are over the listeners, and need at least two."
        return markdown(Table(f"Mean opinion scores ({self.conditions})", ["", "MOS ↑", "Listeners"], rows, [note]))


def _name(*parts: bytes) -> str:
    """Starts with a letter, or a spreadsheet might take it for a number."""
    return "s" + hashlib.sha256(b"\0".join(parts)).hexdigest()[:11]


def write_listening_test(folder: EvaluationFolder, examples: Examples, conditions: str) -> None:
    """A sample is named after its sound, so ratings of other audio can never be counted for it."""
    rate = max(takes[0].audio.rate for name, takes in examples.takes.items() if name != RECORDING)
    samples = {
        _name(row.encode(), take.id.encode(), take.audio.samples.tobytes()): (row, take)
        for row, takes in examples.takes.items()
        for take in takes
    }
    names = sorted(samples)  # neither the page's order nor the files' times may give the rows away
    for name in names:
        write_audio(folder.listening / "audio" / f"{name}.flac", playable(samples[name][1].audio.resampled(rate)))
    sets = [[name for name in names if samples[name][1].id == phrase.id] for phrase in examples.phrases]
    test = _name(*map(str.encode, names))
    write_html(folder.listening / "index.html", "listening.html", sets=sets, test=test, scale=SCALE)
    key = Key(conditions=conditions, rows={name: row for name, (row, _) in samples.items()})
    write_text(folder.listening_key, key.model_dump_json(indent=2) + "\n")


def opinion_scores(key: Key, ratings: Iterable[Rating]) -> OpinionScores:
    """One listener's ratings are not independent, so each listener counts once. So does a rating saved twice."""
    given: dict[tuple[str, str], Rating] = {}
    for rating in ratings:
        if rating.sample not in key.rows:
            raise InputError(rating.file, f"rates {rating.sample!r}, which is not in this listening test")
        earlier = given.setdefault((rating.listener.casefold(), rating.sample), rating)
        if earlier.value != rating.value:
            raise InputError(
                rating.file,
                f"has {rating.value} from {rating.listener} for {rating.sample}, and {earlier.file} has "
                f"{earlier.value}; keep each listener's last file, and give each listener another name",
            )
    if not given:
        raise SvsprepError("there are no ratings yet, and so no MOS")
    by_row: dict[str, dict[str, list[int]]] = {row: defaultdict(list) for row in key.rows.values()}
    for (listener, sample), rating in given.items():
        by_row[key.rows[sample]][listener].append(rating.value)
    scores = {row: score for row, values in by_row.items() if (score := Estimate.of(map(fmean, values.values())))}
    return OpinionScores(key.conditions, len({listener for listener, _ in given}), len(given), scores)
