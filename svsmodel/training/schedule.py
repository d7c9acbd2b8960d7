"""How far training has come, whether steps or the clock will end it."""

import time
from dataclasses import dataclass

STOPPED = "Stopped at step {}. The same command, without any --overwrite, carries on from there."
_WARMUP = 0.04
_LOWEST_RATE = 0.02


def rate_factor(progress: float) -> float:
    """Of the learning rate, over one stage: a short rise, then a straight fall."""
    return max(_LOWEST_RATE, min(progress / _WARMUP, (1 - progress) / (1 - _WARMUP)))


@dataclass(frozen=True)
class Schedule:
    """Takes progress from `resumed_at` to 1, in the steps or the time that is left, whichever runs out first."""

    resumed_at: float
    total_steps: int
    started: float  # on the monotonic clock
    deadline: float  # may be infinite

    def progress(self, steps_since_start: int, reserve_s: float) -> float:
        """`reserve_s` is kept back for the last validation and save."""
        span = self.deadline - reserve_s - self.started
        by_time = (time.monotonic() - self.started) / span if span > 0 else 1.0
        by_steps = steps_since_start / self.total_steps
        return min(1.0, self.resumed_at + max(by_time * (1 - self.resumed_at), by_steps) + 1e-12)
