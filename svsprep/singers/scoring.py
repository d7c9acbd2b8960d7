"""How alike two voices are: cosine, LDA and then cosine, or PLDA; and calibration of any of them."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import scipy.linalg
from numpy.typing import ArrayLike, NDArray
from pydantic import FiniteFloat

from svsprep.core.settings import Settings

ScorerName = Literal["cosine", "lda", "plda"]
SCORERS: tuple[ScorerName, ...] = get_args(ScorerName)
Floats = NDArray[np.floating]

_SHRINKAGE = 0.2  # a collection has few clips, and far fewer singers, for the size of its vectors
_SHRINKAGE_BETWEEN = 0.7


def unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def class_means(vectors: Floats, classes: NDArray[np.intp]) -> Floats:
    sums = np.zeros((classes.max() + 1, vectors.shape[1]))
    np.add.at(sums, classes, vectors)
    return sums / np.bincount(classes)[:, None]


def shrunk_covariance(deviations: Floats, shrinkage: float = _SHRINKAGE) -> Floats:
    covariance = deviations.T @ deviations / len(deviations)
    return (1 - shrinkage) * covariance + (shrinkage * covariance.diagonal().mean() + 1e-12) * np.eye(len(covariance))


@dataclass(frozen=True)
class Scorer:
    name: ScorerName
    mean: Floats
    axes: Floats  # along which one singer's clips have unit variance, and singers differ independently
    spread: Floats  # the variance between singers along each

    @classmethod
    def fit(cls, name: ScorerName, vectors: Floats, singers: ArrayLike) -> "Scorer":
        classes = np.unique_inverse(singers)[1]
        means = class_means(vectors, classes)
        between = shrunk_covariance(means - means.mean(0), _SHRINKAGE_BETWEEN)
        spread, axes = scipy.linalg.eigh(between, shrunk_covariance(vectors - means[classes]))
        return cls(name, means.mean(0), axes, spread)

    def __call__(self, tests: Floats, enrolled: Floats) -> Floats:
        """Shape (tests, enrolled). Higher is more alike."""
        tests, enrolled = tests - self.mean, enrolled - self.mean
        if self.name == "cosine":
            return unit(tests) @ unit(enrolled).T
        tests, enrolled, spread = tests @ self.axes, enrolled @ self.axes, self.spread
        if self.name == "lda":
            weights = np.sqrt(spread / (1 + spread))  # for LDA's cut-off, which few singers would make far too early
            return unit(tests * weights) @ unit(enrolled * weights).T
        # Two-covariance PLDA: the log likelihood ratio of one singer against two.
        shared = spread / (1 + 2 * spread)
        own = shared * spread / (1 + spread) / 2
        constant = (np.log1p(spread) - np.log1p(2 * spread) / 2).sum()
        return (tests * shared) @ enrolled.T - (tests**2 @ own)[:, None] - enrolled**2 @ own + constant


class Calibration(Settings):
    """Turns scores into log likelihood ratios."""

    slope: FiniteFloat
    intercept: FiniteFloat

    @classmethod
    def fit(cls, scores: Floats, same: NDArray[np.bool_]) -> "Calibration":
        from sklearn.linear_model import LogisticRegression

        spread = scores.std() + 1e-12
        line = LogisticRegression(class_weight="balanced").fit(scores.reshape(-1, 1) / spread, same.ravel())
        return cls(slope=line.coef_[0, 0] / spread, intercept=line.intercept_[0])

    def __call__(self, scores: Floats) -> Floats:
        return self.slope * scores + self.intercept
