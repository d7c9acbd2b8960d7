"""The classes that the network tells apart: silence, and the start, middle and end of each phone."""

import numpy as np
from numpy.typing import NDArray

from svsprep.core.ipa import FEATURES
from svsprep.core.phones import PhoneSet

PARTS = 3
SILENCE_STATE = 0
DESCRIPTION_SIZE = (PARTS + 1) * (len(FEATURES) + 1)


def first_states(phone_set: PhoneSet) -> dict[str, int]:
    return {label: 1 + PARTS * index for index, label in enumerate(phone_set.labels)}


def describe_states(phone_set: PhoneSet) -> NDArray[np.float32]:
    """Each state's features, once in a slot that all parts share and once in its own part's. Silence has none."""
    rows = np.zeros((1 + PARTS * len(phone_set.labels), PARTS + 1, len(FEATURES) + 1), dtype=np.float32)
    for label, first in first_states(phone_set).items():
        for part, features in enumerate(phone_set.features(label)):
            rows[first + part, [part, PARTS]] = [*features, 1]
    return rows.reshape(len(rows), -1)
