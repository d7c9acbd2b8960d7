"""The measures that need a pretrained model. Any of them may be missing, and then says why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from svsmodel.evaluate.measures import Scores, cosine
from svsmodel.evaluate.takes import Take
from svsprep.core.audio import Audio

Vector = NDArray[np.floating]
Embed = Callable[[Audio], Vector]


@dataclass
class Judges:
    """`models` and `missing` are keyed by speaker, audiobox and content, and hold a name and a reason."""

    speaker: Embed | None = None
    other_singer: Audio | None = None
    aesthetics: Callable[[Audio], dict[str, float]] | None = None
    content: Embed | None = None
    models: dict[str, str] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)


class Panel:
    """Judges that have heard the real clips."""

    def __init__(self, judges: Judges, real: Sequence[Take]) -> None:
        self.judges = judges
        self._speakers = {take.id: judges.speaker(take.audio) for take in real} if judges.speaker else {}

    def score_sung(self, take: Take) -> Scores:
        scores = self._aesthetics(take)
        if self.judges.speaker:
            scores["speaker_cosine"] = cosine(self._speakers[take.id], self.judges.speaker(take.audio))
        return scores

    def score_real(self, take: Take) -> Scores:
        """Its cosine is with the singer's other clips."""
        scores = self._aesthetics(take)
        if others := [vector for id, vector in self._speakers.items() if id != take.id]:
            scores["speaker_cosine"] = float(np.mean([cosine(self._speakers[take.id], other) for other in others]))
        return scores

    def score_other_singer(self) -> dict[str, Scores]:
        """The floor: each real clip's cosine with somebody else."""
        if not (self.judges.speaker and self.judges.other_singer):
            return {}
        other = self.judges.speaker(self.judges.other_singer)
        return {id: {"speaker_cosine": cosine(vector, other)} for id, vector in self._speakers.items()}

    def _aesthetics(self, take: Take) -> Scores:
        found = self.judges.aesthetics(take.audio) if self.judges.aesthetics else {}
        return {f"audiobox_{axis.lower()}": value for axis, value in found.items()}
