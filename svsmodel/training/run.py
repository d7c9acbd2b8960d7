"""From clips to a VOICE folder."""

import math
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from svsmodel.acoustic.model import DiffSinger
from svsmodel.data.features import measure
from svsmodel.data.store import ExampleStore
from svsmodel.folder import VoiceCard, VoiceFolder, write_tensors
from svsmodel.pretrained.encoders import BuiltInEncoders, Encoders
from svsmodel.settings import VoiceSettings
from svsmodel.singer import Singer, sung_pronunciations
from svsmodel.training.calibration import clip_priors
from svsmodel.training.clips import Clip, TrainingData, read_clips
from svsmodel.training.critic_training import new_critics
from svsmodel.training.fine_tuning import inherit
from svsmodel.training.team import Team
from svsmodel.training.trainer import Trainer
from svsmodel.vocoders import Vocoder
from svsmodel.voice import SingOptions, Voice, fitting_vocoder
from svsprep.core.audio import Audio
from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.files import write_text
from svsprep.core.progress import SILENT, Reporter

_READING_SHARE = 0.4  # of the time, at most
_EXIT_S = 1.0  # Python takes about this long to unload torch
_PREVIEW_WORDS, _PREVIEW_STEPS = 6, 6


@dataclass(frozen=True)
class _Stored:
    clip: Clip
    store: ExampleStore
    index: int

    def audio(self) -> Audio:
        return self.clip.load().audio


class IfExists(Enum):
    """What to do with a voice that is already in the folder."""

    FINISH = auto()  # only if it was interrupted, on the same data
    RESUME = auto()
    OVERWRITE = auto()


@dataclass(frozen=True)
class TrainingResult:
    voice: Path
    steps: int
    clips: int
    skipped: dict[str, str]  # the reason for each clip that could not be used
    validation: dict[str, float]  # the losses of the weights that were kept


def _earlier_card(
    folder: VoiceFolder, data: TrainingData, settings: VoiceSettings, if_exists: IfExists
) -> VoiceCard | None:
    """The voice to carry on from, if any. Refuses whatever would lose something unasked."""
    if not folder.card.is_file():
        if any(not path.name.startswith(".") for path in folder.path.iterdir()):
            raise InputError(folder.path, "has other files in it; name a new folder for the voice")
        return None
    if if_exists is IfExists.OVERWRITE:
        return None
    card = folder.read_card()
    if not folder.weights.is_file():
        return None
    if if_exists is IfExists.FINISH and not (folder.checkpoint.is_file() and card.data == data.digest):
        state = "an unfinished voice from other data" if folder.checkpoint.is_file() else "a finished voice"
        raise InputError(folder.path, f"holds {state}; use --resume to train it further, or --overwrite")
    differing = card.settings.differences(settings)
    if list(card.singer.phones) != list(data.phone_set.labels):
        differing.append("phone table")
    if differing:
        raise InputError(folder.path, f"was trained with other settings ({', '.join(differing)}); use --overwrite")
    return card


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path / ".lock", timeout=0):
            yield
    except Timeout:
        raise InputError(path, "is being trained by another process") from None


def _fill(
    stores: tuple[ExampleStore, ExampleStore],
    data: TrainingData,
    settings: VoiceSettings,
    encoders: Encoders,
    deadline: float,
    reporter: Reporter,
) -> tuple[list[_Stored], dict[str, str]]:
    stored = []

    def add(store: ExampleStore, clip: Clip) -> None:
        store.add(measure(clip.load(), data.phone_set, settings, encoders))
        stored.append(_Stored(clip, store, len(store) - 1))

    return stored, read_clips(data, stores, add, deadline, reporter)


def _set_up(
    folder: VoiceFolder, card: VoiceCard, lexicon: str | None, parent: VoiceFolder | None, *, fresh: bool
) -> None:
    """In an order that leaves a folder which the same command can finish, wherever it is killed."""
    if fresh:
        for path in (folder.weights, folder.checkpoint, folder.log, folder.lexicon, folder.critics):
            path.unlink(missing_ok=True)
        shutil.rmtree(folder.curves, ignore_errors=True)
    folder.write_card(card)
    if lexicon is not None:
        write_text(folder.lexicon, lexicon)
    if fresh:
        write_tensors(folder.checkpoint, {}, note="{}")
        torch.manual_seed(card.settings.training.seed)
        model = DiffSinger(card.settings, card.singer)
        if parent:
            parent_card = parent.read_card()
            inherit(model, card, parent.read_model(parent_card), parent_card)
        write_tensors(folder.weights, model.state_dict())


def _check_parent(parent: VoiceFolder, folder: VoiceFolder, settings: VoiceSettings) -> None:
    if parent.path.resolve() == folder.path.resolve():
        raise InputError(folder.path, "is the voice to start from; name a new folder, or use --resume")
    card = parent.read_card()
    if differing := card.settings.without_denoiser().differences(settings.without_denoiser()):
        raise InputError(parent.path, f"was trained with other settings ({', '.join(differing)})")
    parent.read_model(card)


def _trainer(
    folder: VoiceFolder,
    card: VoiceCard,
    stores: tuple[ExampleStore, ExampleStore],
    stored: Sequence[_Stored],
    as_voice: Callable[[DiffSinger], Voice],
    team: Team,
    reporter: Reporter,
) -> Trainer:
    def add_priors(model: DiffSinger) -> None:
        voice = as_voice(model)
        if voice.encoders.audio:
            for one in reporter.track("Embedding the priors", stored, len(stored)):
                one.store.add_priors(one.index, partial(clip_priors, voice, recording=one.audio))

    phrase = next(one.clip.phrase for one in stored if one.store is stores[1])
    words = phrase.words[:_PREVIEW_WORDS]
    opening = phrase.cut(phrase.id, words[0].start, words[-1].end)
    options = SingOptions(steps=min(_PREVIEW_STEPS, card.settings.model.diffusion.sampling_steps))

    def preview(model: DiffSinger) -> Audio:
        return as_voice(model).sing(opening, options)

    return Trainer(folder, card, stores, team, reporter, add_priors=add_priors, preview=preview)


def train_voice(
    data: TrainingData,
    path: Path,
    settings: VoiceSettings,
    team: Team,
    *,
    if_exists: IfExists = IfExists.FINISH,
    parent: Path | None = None,
    vocoder: Vocoder | None = None,
    built_in: BuiltInEncoders | None = None,
    started: float | None = None,
    reporter: Reporter = SILENT,
) -> TrainingResult:
    """`settings.training.minutes` counts from `started`, on the monotonic clock.

    A new voice starts from the weights of `parent`. `vocoder` makes the audio for the priors and the curves.
    """
    now, folder = time.monotonic(), VoiceFolder(path)
    deadline = (now if started is None else started) + 60 * (settings.training.minutes or math.inf) - _EXIT_S
    # Whatever can be refused is loaded before an earlier voice is touched.
    vocoder, encoders = fitting_vocoder(vocoder, settings.mel), Encoders.load(settings, team.device, built_in)
    settings, parent_folder = encoders.described(settings), VoiceFolder(parent) if parent else None
    new_critics(settings)
    if parent_folder:
        _check_parent(parent_folder, folder, settings)
    with locked(path):
        earlier = _earlier_card(folder, data, settings, if_exists)
        # Beside the voice, since the system's temporary folder may be held in memory.
        with tempfile.TemporaryFile(dir=path, prefix=".features") as file:
            training, validation = ExampleStore(file, settings), ExampleStore(file, settings)
            read_by = now + _READING_SHARE * (deadline - now)
            stored, skipped = _fill((training, validation), data, settings, encoders, read_by, reporter)
            if not len(training):
                raise SvsprepError("there is no clip to train on")
            if not len(validation):
                reporter.message("No clip is held out, so validation uses the training clips.")
            singer = Singer.of(training, data.phone_set, settings.mel.frame_s)
            if earlier:  # its weights were learnt against its own range
                singer = earlier.singer.model_copy(update={"heard": earlier.singer.heard | singer.heard})
            sung = singer.pronunciations | sung_pronunciations(clip.phrase for clip in data.training)
            singer = singer.model_copy(update={"pronunciations": sung})
            card = VoiceCard(settings=settings, singer=singer, data=data.digest)
            _set_up(folder, card, data.lexicon, parent_folder, fresh=earlier is None)
            as_voice = partial(Voice, card, vocoder=vocoder, encoders=encoders)
            trainer = _trainer(folder, card, (training, validation or training), stored, as_voice, team, reporter)
            if settings.training.steps:
                trainer.run(deadline)
            folder.checkpoint.unlink(missing_ok=True)
    losses = {name: loss for stage in trainer.best.values() for name, loss in stage.items()}
    return TrainingResult(path, trainer.state.steps, len(training), skipped, losses)
