"""Comparing voices with their singer, and scoring a listening test."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from svsmodel.devices import choose_device
from svsmodel.evaluate.audiobox import Audiobox
from svsmodel.evaluate.folder import EvaluationFolder
from svsmodel.evaluate.judges import Judges, Vector
from svsmodel.evaluate.listening import SCALE, Key, OpinionScores, Rating, opinion_scores, write_listening_test
from svsmodel.evaluate.plan import Boundary, Clip, Plan, System
from svsmodel.evaluate.results import OTHER_SINGER, RECORDING, Evaluation
from svsmodel.evaluate.run import evenly, run_evaluation
from svsmodel.evaluate.tables import PARTS, summary
from svsmodel.folder import VoiceFolder
from svsmodel.voice import SingOptions
from svsprep.api.training import built_in_phone_sets, read_clip
from svsprep.api.voices import load_voice
from svsprep.core.audio import Audio, read_recording
from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.f0 import praat_pitch
from svsprep.core.files import write_text
from svsprep.core.hub import ModelUnavailable
from svsprep.core.progress import SILENT, Reporter
from svsprep.core.speech_encoder import SpeechEncoder
from svsprep.demo.songs import sing_song
from svsprep.demo.verses import SUNG_LINES
from svsprep.formats import tables
from svsprep.formats.dataset import SPLITS, Dataset, read_dataset
from svsprep.pitch import PitchMethod, track_pitch
from svsprep.singers import VOXCELEB, Embedder, load_embedder
from svsprep.work.reopening import apply_corrections

CONTENT_MODEL = "ai4bharat/indicwav2vec-hindi"
AUDIOBOX_MODEL = "facebook/audiobox-aesthetics"
SKIPPABLE = (*(part for part in PARTS if part != "audiobox"), "page", "listening")
_OTHER_SINGER_S = 60
_CONTENT_STEP_S = 0.02


@dataclass(frozen=True)
class EvaluationResult:
    evaluation: Evaluation
    json: str
    summary: str  # every table, in Markdown
    page: Path | None


def _systems(
    voices: Sequence[Path], options: SingOptions, sweep: Sequence[Boundary], device: str, vocoder: Path | None
) -> list[System]:
    """A voice is named after its folder, or by its whole path where that would be ambiguous."""
    paths = list(dict.fromkeys(path.absolute() for path in voices))
    names = [RECORDING, OTHER_SINGER, *(path.resolve().name for path in paths)]
    systems = [
        System(
            name if names.count(name) == 1 else str(path),
            VoiceFolder(path).read_card(),
            partial(load_voice, path, device, vocoder and vocoder.absolute()),
            options,
        )
        for path, name in zip(paths, names[2:], strict=True)
    ]
    first = systems[0]
    for k in dict.fromkeys(sweep):
        swept = replace(options, boundary=k)
        systems.append(replace(first, name=f"{first.name} k={k}", options=swept, swept_from=first.name))
    return systems


def _clips(dataset: Dataset, split: str, count: int | None) -> list[Clip]:
    if split not in (*SPLITS, "all"):
        raise SvsprepError(f"there is no split {split!r}; choose from {', '.join(SPLITS)}, all")
    clips = [clip for clip in dataset.clips if split in (clip.split, "all")]
    if not clips:
        raise InputError(dataset.folder, f"has no {split} clips; choose others with --split valid or --split all")
    return [Clip(clip.phrase.id, partial(read_clip, clip)) for clip in evenly(clips, count or len(clips))]


def _read_other_singer(path: Path) -> Audio:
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


def _load_judges(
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


def evaluate(
    voices: Sequence[Path],
    data: Path,
    output: Path,
    *,
    split: str = "test",
    clips: int | None = None,
    examples: int = 6,
    predict_durations: bool = False,
    given_f0: bool = False,
    pitch: PitchMethod = PitchMethod.GUIDED,
    steps: int | None = None,
    boundary: Boundary | None = None,
    sweep: Sequence[Boundary] = (),
    vocoder: Path | None = None,
    speaker_model: str | None = None,
    other_singer: Path | None = None,
    content_model: str | None = None,
    audiobox: bool = False,
    audiobox_model: str | None = None,
    skip: Collection[str] = (),
    seed: int = 0,
    jobs: int | None = None,
    device: str = "auto",
    overwrite: bool = False,
    reporter: Reporter = SILENT,
) -> EvaluationResult:
    """Sing a data set's clips with each voice, compare them with the recordings, and write the results in `output`.

    The first voice is the baseline, and the one that `sweep` samples from each boundary. `skip` names any of
    `SKIPPABLE`. A model is a hub id or a folder, and one that cannot be loaded leaves its measure out.
    """
    if unknown := sorted(set(skip).difference(SKIPPABLE)):
        raise SvsprepError(f"there is no part {unknown[0]!r} to skip; choose from {', '.join(SKIPPABLE)}")
    if not voices or examples < 1:
        raise SvsprepError("an evaluation needs at least one voice and one example")
    folder, chosen_device = EvaluationFolder(output), choose_device(device)
    folder.check_free(overwrite)
    options = SingOptions(predict_durations=predict_durations, steps=steps, seed=seed, boundary=boundary)
    systems = _systems(voices, options, sweep, device, vocoder)
    other = (other_singer.name, _read_other_singer(other_singer)) if other_singer else None
    apply_corrections(data, reporter)
    dataset = read_dataset(data.absolute(), built_in_phone_sets())
    plan = Plan(
        dataset.phone_set,
        praat_pitch if pitch == PitchMethod.PRAAT else partial(track_pitch, method=pitch),
        pitch,
        given_f0=given_f0,
        griffin_lim="griffin-lim" not in skip,
        suite="suite" not in skip,
        beyond_range="range" not in skip,
        examples=examples,
        jobs=jobs,
    )
    audiobox_source = audiobox_model or (AUDIOBOX_MODEL if audiobox else None)
    sources = {"speaker": speaker_model, "content": content_model, "audiobox": audiobox_source}
    load_judges = partial(_load_judges, sources, other, skip, chosen_device, reporter)
    evaluation, shown, judges = run_evaluation(systems, _clips(dataset, split, clips), plan, load_judges, reporter)
    if vocoder:
        evaluation = replace(evaluation, models=evaluation.models | {"vocoder": vocoder.resolve().name})

    as_json, text = json.dumps(asdict(evaluation), ensure_ascii=False), summary(evaluation)
    folder.clear()
    write_text(folder.results, as_json + "\n")
    write_text(folder.tables, text + "\n")
    if "listening" not in skip:
        write_listening_test(folder, shown, evaluation.conditions)
    if "page" in skip:
        return EvaluationResult(evaluation, as_json, text, None)
    from svsmodel.evaluate.page import write_page  # matplotlib takes a second to load

    write_page(folder, evaluation, shown, judges)
    return EvaluationResult(evaluation, as_json, text, folder.page)


def _rating(cell: str) -> int:
    if (value := tables.number(cell)) not in SCALE:
        raise ValueError(cell)
    return int(value)


def _filled(cell: str) -> str:
    if not cell.strip():
        raise ValueError(cell)
    return tables.text(" ".join(cell.split()))


def _read_ratings(paths: Sequence[Path]) -> Iterator[Rating]:
    for path in paths:
        files = sorted(file for file in path.iterdir() if file.suffix.lower() == ".csv") if path.is_dir() else [path]
        for file in files:
            rows = tables.read_table(file, {"listener": _filled, "sample": _filled, "rating": _rating})
            yield from (Rating(file, listener, sample.lower(), value) for listener, sample, value in rows)


def mean_opinion_scores(evaluation: Path, ratings: Sequence[Path]) -> OpinionScores:
    """From the CSV files, or folders of them, that the listening page of the folder `evaluation` saved."""
    return opinion_scores(Key.read(EvaluationFolder(evaluation)), _read_ratings(ratings))
