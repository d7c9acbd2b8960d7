"""Self-training on one singer: align, learn from the words that fit, and align again."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from svsprep.align.augment import Augmentation
from svsprep.align.decoder import DecodeSettings, decode
from svsprep.align.examples import Example, make_example
from svsprep.align.features import mel_power
from svsprep.align.model import AcousticModel
from svsprep.align.training import Corpus, TrainingSettings, train_steps
from svsprep.core.audio import read_audio
from svsprep.core.frames import FRAME_S
from svsprep.core.phones import PhoneSet
from svsprep.core.progress import SILENT, Reporter
from svsprep.core.records import Phrase, Span
from svsprep.core.settings import Settings
from svsprep.core.sheet import Sheet


class AdaptSettings(Settings):
    front_end: str | None = None
    rounds: int = 4
    steps: int = 150  # in each round
    crops: int = 12
    learning_rate: float = 7e-4
    trusted_share: float = 0.85
    seed: int = 0
    augmentation: Augmentation = Augmentation(
        formant_shift=0.05, reverb_share=0.1, loudest_background_db=-15, colour_db=2
    )


@dataclass(frozen=True)
class AdaptationSong:
    audio: Path
    sheet: Sheet
    regions: Sequence[Span]
    corrected: tuple[Phrase, ...] = ()


@dataclass(frozen=True, eq=False)
class HeardSong:
    song: AdaptationSong
    power: NDArray[np.float32]


def trusted_phrases(
    model: AcousticModel, songs: Sequence[HeardSong], phone_set: PhoneSet, share: float, settings: DecodeSettings
) -> list[Phrase]:
    """Each song aligned, with all but the best `share` of the words marked as unwritten so that they teach nothing."""
    phrases = [
        decode(
            Phrase(0.0, len(heard.power) * FRAME_S, ""),
            model.score(heard.power, phone_set),
            heard.song.sheet,
            heard.song.regions,
            phone_set,
            settings,
        ).phrase
        for heard in songs
    ]
    lowest = np.quantile([word.confidence for phrase in phrases for word in phrase.words] or [1], 1 - share)
    return [
        replace(
            phrase,
            words=tuple(word for word in phrase.words if word.confidence >= lowest),
            unwritten=(*phrase.unwritten, *(Span(w.start, w.end) for w in phrase.words if w.confidence < lowest)),
        )
        for phrase in phrases
    ]


def adapt(
    model: AcousticModel,
    songs: Sequence[AdaptationSong],
    phone_set: PhoneSet,
    settings: AdaptSettings,
    reporter: Reporter = SILENT,
) -> AcousticModel:
    heard = [HeardSong(song, mel_power(read_audio(song.audio))) for song in songs]
    return adapt_to_heard(model, heard, phone_set, settings, reporter)


def adapt_to_heard(
    model: AcousticModel, songs: Sequence[HeardSong], phone_set: PhoneSet, settings: AdaptSettings, reporter: Reporter
) -> AcousticModel:
    model = copy.deepcopy(model)
    rng = np.random.default_rng(settings.seed)
    training = TrainingSettings(
        steps=settings.steps, learning_rate=settings.learning_rate, augmentation=settings.augmentation
    )
    for done in range(settings.rounds):
        phrases = trusted_phrases(model, songs, phone_set, settings.trusted_share, DecodeSettings())
        examples: list[Example] = [
            make_example(s.power, p.phones, phone_set) for s, p in zip(songs, phrases, strict=True)
        ]
        for step, _ in enumerate(
            train_steps(model.network, [Corpus(examples, phone_set, settings.crops)], training, rng), 1
        ):
            reporter.progress("Adapting the aligner", done * settings.steps + step, settings.rounds * settings.steps)
    return model
