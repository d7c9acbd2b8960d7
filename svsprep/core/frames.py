"""The one place where seconds become frames."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

FRAME_S = 0.01  # the step of pitch tracks and of the aligner


def to_frames(seconds: ArrayLike, frame_s: float = FRAME_S) -> NDArray[np.int64]:
    """The nearest frame. Convert boundaries and then subtract, so that rounding never accumulates."""
    return np.floor(np.asarray(seconds) / frame_s + 0.5).astype(np.int64)


def runs(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The (start, stop) frames of each stretch where `mask` holds, shape (runs, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
