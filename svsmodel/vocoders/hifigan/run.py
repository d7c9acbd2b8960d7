"""From clips to a VOCODER folder."""

import math
import shutil
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import torch

from svsmodel.training.clips import TrainingData, read_clips
from svsmodel.training.curves import Curves
from svsmodel.training.run import IfExists, locked
from svsmodel.vocoders.hifigan.folder import VocoderCard, VocoderFolder
from svsmodel.vocoders.hifigan.segments import SegmentStore
from svsmodel.vocoders.hifigan.settings import VocoderSettings
from svsmodel.vocoders.hifigan.trainer import VocoderTrainer
from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.files import write_text
from svsprep.core.progress import SILENT, Reporter

_READING_SHARE = 0.4  # of the time, at most


@dataclass(frozen=True)
class VocoderResult:
    vocoder: Path
    steps: int
    seconds_per_step: dict[str, float]  # in each stage of this run
    mel_error: float  # of the weights that were kept, on the validation clips, in nepers
    clips: int
    skipped: dict[str, str]  # the reason for each clip that could not be used


def _carries_on(folder: VocoderFolder, card: VocoderCard, if_exists: IfExists) -> bool:
    """Refuses whatever would lose something unasked."""
    if not folder.card.is_file():
        if any(not path.name.startswith(".") for path in folder.path.iterdir()):
            raise InputError(folder.path, "has other files in it; name a new folder for the vocoder")
        return False
    if if_exists is IfExists.OVERWRITE:
        return False
    earlier = folder.read_card()
    if not folder.weights.is_file():
        return False
    if if_exists is IfExists.FINISH and not folder.checkpoint.is_file():
        raise InputError(folder.path, "holds a finished vocoder; use --resume to train it further, or --overwrite")
    if if_exists is IfExists.FINISH and earlier.data != card.data:
        raise InputError(folder.path, "holds an unfinished vocoder from other data; use --resume or --overwrite")
    parts = ("mel", "generator", "discriminator")
    if differing := [part for part in parts if getattr(earlier.settings, part) != getattr(card.settings, part)]:
        raise InputError(folder.path, f"was trained with other settings ({', '.join(differing)}); use --overwrite")
    return True


def _set_up(folder: VocoderFolder, card: VocoderCard, *, fresh: bool) -> None:
    for torn in folder.path.glob(".*.partial.safetensors"):  # a kill can leave a gigabyte
        torn.unlink()
    if fresh:
        folder.weights.unlink(missing_ok=True)
        folder.checkpoint.unlink(missing_ok=True)
        shutil.rmtree(folder.curves, ignore_errors=True)
    write_text(folder.card, card.model_dump_json(indent=2) + "\n")


def train_hifigan(
    data: TrainingData,
    path: Path,
    settings: VocoderSettings,
    device: torch.device,
    *,
    if_exists: IfExists = IfExists.FINISH,
    started: float | None = None,
    reporter: Reporter = SILENT,
) -> VocoderResult:
    """`settings.training.minutes` counts from `started`, on the monotonic clock."""
    now, folder, card = time.monotonic(), VocoderFolder(path), VocoderCard(settings=settings, data=data.digest)
    deadline = (now if started is None else started) + 60 * (settings.training.minutes or math.inf)
    with locked(path), tempfile.TemporaryFile(dir=path, prefix=".segments") as file:
        carries_on = _carries_on(folder, card, if_exists)
        training, validation = SegmentStore(file, settings), SegmentStore(file, settings)
        skipped = read_clips(
            data,
            (training, validation),
            lambda store, clip: store.add(clip.load()),
            now + _READING_SHARE * (deadline - now),
            reporter,
        )
        if not len(training):
            raise SvsprepError("there is no clip to train on")
        if not len(validation):
            reporter.message("No clip is held out, so validation uses the training clips.")
        _set_up(folder, card, fresh=not carries_on)
        with closing(Curves(folder.curves)) as curves:
            trainer = VocoderTrainer(folder, settings, (training, validation or training), device, curves, reporter)
            trainer.run(deadline)
    return VocoderResult(path, trainer.state.steps, trainer.seconds_per_step, trainer.best, len(training), skipped)
