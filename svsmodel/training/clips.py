"""The clips that a voice or a vocoder is trained on."""

import hashlib
import time
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from svsmodel.data.features import Recording
from svsprep.core.errors import SvsprepError
from svsprep.core.phones import PhoneSet
from svsprep.core.progress import Reporter
from svsprep.core.records import Phrase

Store = TypeVar("Store", bound=Sized)


@dataclass(frozen=True)
class Clip:
    phrase: Phrase
    load: Callable[[], Recording]


@dataclass(frozen=True)
class TrainingData:
    training: Sequence[Clip]
    validation: Sequence[Clip]
    phone_set: PhoneSet
    lexicon: str | None = None  # the text of the user's own

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr([clip.phrase for clip in self.training]).encode()).hexdigest()


def read_clips(
    data: TrainingData,
    stores: tuple[Store, Store],
    add: Callable[[Store, Clip], None],
    deadline: float,
    reporter: Reporter,
) -> dict[str, str]:
    """Fill the training and the validation store, and give the reason for each clip that could not be used.

    The order is random, so that if time runs out those that were read are a fair sample.
    """
    jobs = [(stores[0], clip) for clip in data.training] + [(stores[1], clip) for clip in data.validation]
    skipped = {}
    order = np.random.default_rng(0).permutation(len(jobs))
    for done, index in enumerate(reporter.track("Reading clips", order, len(jobs))):
        if len(stores[0]) and time.monotonic() > deadline:
            reporter.message(f"There was time to read only {done} of {len(jobs)} clips. Give more --minutes.")
            break
        store, clip = jobs[index]
        try:
            add(store, clip)
        except SvsprepError as error:
            skipped[clip.phrase.id] = str(error)
            reporter.message(f"Left out {clip.phrase.id}: {error}")
    return skipped
