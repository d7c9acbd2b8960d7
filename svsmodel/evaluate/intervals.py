"""Means with 95% confidence intervals."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtrit


@dataclass(frozen=True)
class Estimate:
    mean: float
    margin: float | None  # half the width of Student's 95% interval; one value gives none
    count: int

    @classmethod
    def of(cls, values: Iterable[float]) -> Self | None:
        """None if there are no values."""
        sample = np.fromiter(values, float)
        count = len(sample)
        if count < 2:
            return cls(float(sample[0]), None, 1) if count else None
        return cls(float(sample.mean()), float(stdtrit(count - 1, 0.975) * sample.std(ddof=1) / count**0.5), count)

    @property
    def excludes_zero(self) -> bool:
        return self.margin is not None and abs(self.mean) > self.margin

    def text(self, digits: int) -> str:
        return f"{self.mean:.{digits}f}" + ("" if self.margin is None else f" ± {self.margin:.{digits}f}")
