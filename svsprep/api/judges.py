"""Loading the pretrained models that an evaluation asks."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from svsmodel.evaluate.audiobox import Audiobox
from svsmodel.evaluate.judges import Judges, Vector
from svsmodel.evaluate.results import OTHER_SINGER
from svsmodel.evaluate.tables import PARTS
from svsprep.core.audio import Audio, read_recording
from svsprep.core.errors import SvsprepError
from svsprep.core.hub import ModelUnavailable
from svsprep.core.progress import Reporter
from svsprep.core.speech_encoder import SpeechEncoder
from svsprep.demo.songs import sing_song
from svsprep.demo.verses import SUNG_LINES
from svsprep.singers import VOXCELEB, Embedder, load_embedder

CONTENT_MODEL = "ai4bharat/indicwav2vec-hindi"
AUDIOBOX_MODEL = "facebook/audiobox-aesthetics"
_OTHER_SINGER_S = 60
_CONTENT_STEP_S = 0.02


def read_other_singer(path: Path) -> Audio:
    """The middle of it, where a song is likeliest to have singing."""
    audio = read_recording(path)
    return audio.cut((audio.duration - _OTHER_SINGER_S) / 2, (audio.duration + _OTHER_SINGER_S) / 2)


def _content(encoder: SpeechEncoder, audio: Audio) -> Vector:
    return encoder.at(audio, np.arange(0, audio.duration, _CONTENT_STEP_S)).mean(axis=0, dtype=np.float32)


def _embedder(source: str | None, device: torch.device, reporter: Reporter) -> Embedder:
    """A model that the user named is never swapped for another."""
    if source:
        return load_embedder(source, device)
    try:
        return load_embedder(VOXCELEB, device)
    except ModelUnavailable as error:
        reporter.message(f"The speaker cosine uses the shipped singer model, because {error}.")
        return replace(load_embedder(None, device), name="svsprep's shipped singer model")


def load_judges(
    sources: dict[str, str | None],
    other_singer: tuple[str, Audio] | None,
    skip: Collection[str],
    device: torch.device,
    reporter: Reporter,
) -> Judges:
    judges = Judges(missing={part: "it was skipped" for part in PARTS if part in skip})

    @contextmanager
    def optional(part: str) -> Iterator[None]:
        try:
            yield
        except SvsprepError as error:
            judges.missing[part] = str(error)

    if "speaker" not in skip:
        with optional("speaker"):
            embedder = _embedder(sources["speaker"], device, reporter)
            name, audio = other_singer or ("svsprep's generated demo singer", sing_song("demo", SUNG_LINES[:2])[0])
            judges.speaker, judges.other_singer = embedder, audio
            judges.models |= {"speaker": embedder.name, OTHER_SINGER: name}
    if source := sources["audiobox"]:
        with optional("audiobox"):
            judges.aesthetics, judges.models["audiobox"] = Audiobox(source, device), source
    else:
        judges.missing["audiobox"] = "it is optional; add --audiobox"
    if "content" not in skip and "page" not in skip:
        with optional("content"):
            source = sources["content"] or CONTENT_MODEL
            judges.content, judges.models["content"] = partial(_content, SpeechEncoder(source, device)), source
    return judges
