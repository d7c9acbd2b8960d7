"""Identification and verification trials, and their measures. No trial pairs a song with itself or its cover."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from svsprep.singers.scoring import Calibration, Floats, Scorer, ScorerName, class_means

TARGET_PRIOR = 0.01
_MOST_CLIPS = 2000  # of a fold, which make two million trials


@dataclass(frozen=True)
class Clips:
    vectors: Floats
    singers: NDArray[np.str_]
    songs: NDArray[np.integer]

    def __getitem__(self, which: NDArray | slice) -> "Clips":
        return Clips(self.vectors[which], self.singers[which], self.songs[which])

    def thinned(self) -> "Clips":
        return self[:: max(1, -(-len(self.songs) // _MOST_CLIPS))]

    @property
    def can_be_tested(self) -> bool:
        """Whether two singers have two songs each, to show what a match looks like and what does not."""
        songs = Counter(singer for singer, _ in set(zip(self.singers.tolist(), self.songs.tolist(), strict=True)))
        return sum(count > 1 for count in songs.values()) > 1

    def scores(self, tests: Floats, scorer: ScorerName) -> tuple[NDArray[np.str_], Floats]:
        """The singers, and each test's score against the mean of each one's clips."""
        names, classes = np.unique_inverse(self.singers)
        return names, Scorer.fit(scorer, self.vectors, classes)(tests, class_means(self.vectors, classes))


@dataclass(frozen=True)
class Trials:
    scores: Floats
    same: NDArray[np.bool_]

    @classmethod
    def pooled(cls, folds: Sequence["Trials"]) -> "Trials":
        return cls(np.concatenate([f.scores.ravel() for f in folds]), np.concatenate([f.same.ravel() for f in folds]))

    def error_rates(self) -> tuple[Floats, Floats]:
        """False alarms and misses, at every threshold."""
        order = np.argsort(self.scores, axis=None)
        same, edges = self.same.ravel()[order], np.diff(self.scores.ravel()[order], append=np.inf) > 0
        alarms, misses = 1 - np.cumsum(~same) / (~same).sum(), np.cumsum(same) / same.sum()
        return np.r_[1, alarms[edges]], np.r_[0, misses[edges]]

    @property
    def eer(self) -> float:
        alarms, misses = self.error_rates()
        return float(np.interp(0, misses - alarms, misses))

    @property
    def min_dcf(self) -> float:
        alarms, misses = self.error_rates()
        return float((misses + alarms * (1 - TARGET_PRIOR) / TARGET_PRIOR).min())

    @property
    def cllr(self) -> float:
        """The cost, in bits, of taking the scores for log likelihood ratios. Knowing nothing costs 1."""
        costs = np.logaddexp(0, np.where(self.same, -self.scores, self.scores)) / np.log(2)
        return float(costs[self.same].mean() + costs[~self.same].mean()) / 2


def identification(enrolled: Clips, tests: Clips, scorer: ScorerName) -> Trials:
    """A row for each test clip whose singer is enrolled, and a column for each singer."""
    tests = tests[np.isin(tests.singers, enrolled.singers) & ~np.isin(tests.songs, enrolled.songs)].thinned()
    names, scores = enrolled.scores(tests.vectors, scorer)
    return Trials(scores, tests.singers[:, None] == names)


def verification(others: Clips, tests: Clips, scorer: ScorerName) -> Trials:
    """Every pair of test clips from different songs. The scorer learns from `others`."""
    tests = tests.thinned()
    pairs = tests.songs[:, None] < tests.songs
    scores = Scorer.fit(scorer, others.vectors, others.singers)(tests.vectors, tests.vectors)
    return Trials(scores[pairs], (tests.singers[:, None] == tests.singers)[pairs])


@dataclass(frozen=True)
class Measures:
    accuracy: float
    eer: float
    min_dcf: float
    cllr: float  # with each fold calibrated on the other

    @classmethod
    def of(cls, identified: Sequence[Trials], verified: Sequence[Trials]) -> "Measures":
        right = np.concatenate([fold.same[np.arange(len(fold.same)), fold.scores.argmax(1)] for fold in identified])
        calibrated = [
            Trials(Calibration.fit(other.scores, other.same)(fold.scores), fold.same)
            for fold, other in zip(verified, reversed(verified), strict=True)
        ]
        pooled = Trials.pooled(verified)
        return cls(float(right.mean()), pooled.eer, pooled.min_dcf, Trials.pooled(calibrated).cllr)
