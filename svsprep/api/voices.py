"""Training a voice, and singing with it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from svsmodel.data.features import Recording
from svsmodel.devices import choose_device
from svsmodel.folder import VoiceFolder
from svsmodel.presets import DEFAULT_PRESET, changed, preset_settings, read_config
from svsmodel.settings import VoiceSettings
from svsmodel.training.run import Clip, IfExists, TrainingData, TrainingResult, train_voice
from svsmodel.voice import SingOptions, Voice
from svsprep.core.audio import read_audio, write_audio
from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.files import read_text
from svsprep.core.phones import PhoneSet
from svsprep.core.progress import SILENT, Reporter
from svsprep.core.records import Phrase
from svsprep.formats.dataset import TRANSCRIPTIONS, Dataset, DatasetClip, read_dataset
from svsprep.formats.note_names import note_name
from svsprep.formats.opencpop import read_transcriptions
from svsprep.formats.tables import read_pitch
from svsprep.text.language import load_language

_AUDIO_SUFFIXES = (".wav", ".flac")
_HOLD_OUT_EVERY = 20
_FEWEST_CLIPS_TO_HOLD_OUT = 10
_RANGE_MARGIN = 3  # semitones that a tune may stray from the singer's range without a remark


@dataclass(frozen=True)
class SynthResult:
    files: tuple[Path, ...]
    seconds: float  # of audio, in all
    substitutes: dict[str, str]  # what was sung in place of each phone that the voice never heard


def _recording(clip: DatasetClip) -> Recording:
    return Recording(clip.phrase, read_audio(clip.audio), read_pitch(clip.pitch) if clip.pitch else None)


def _training_data(dataset: Dataset) -> TrainingData:
    """Test clips are never read. A set with no validation split gives up a few of its training clips."""

    def clips(*splits: str | None) -> list[Clip]:
        return [Clip(clip.phrase, partial(_recording, clip)) for clip in dataset.clips if clip.split in splits]

    training, validation = clips("train", None), clips("valid")
    if not validation and len(training) >= _FEWEST_CLIPS_TO_HOLD_OUT:
        validation = training[::_HOLD_OUT_EVERY]
        del training[::_HOLD_OUT_EVERY]
    return TrainingData(
        training, validation, dataset.phone_set, read_text(dataset.lexicon) if dataset.lexicon else None
    )


def _settings(folder: VoiceFolder, preset: str | None, overwrite: bool) -> VoiceSettings:
    if preset is None and not overwrite and folder.card.is_file():
        return folder.read_card().settings
    return preset_settings(preset or DEFAULT_PRESET)


def train(
    data: Path,
    voice: Path,
    *,
    preset: str | None = None,
    minutes: float | None = None,
    config: Path | None = None,
    device: str = "auto",
    seed: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    started: float | None = None,
    reporter: Reporter = SILENT,
) -> TrainingResult:
    """Train a voice on a work folder or an Opencpop-style set, or finish one that was interrupted.

    `minutes` counts from `started`, a reading of `time.monotonic`, or else from this call. With no `preset`, a new
    voice is `laptop` and an earlier one keeps its settings.
    """
    started = time.monotonic() if started is None else started
    if resume and overwrite:
        raise SvsprepError("choose either --resume or --overwrite")
    settings = _settings(VoiceFolder(voice), preset, overwrite)
    if config is not None:
        settings = changed(settings, read_config(config), config)
    for name, value in (("minutes", minutes), ("seed", seed)):
        if value is not None:
            settings = changed(settings, {"training": {name: value}}, f"--{name}")
    chosen_device = choose_device(device)
    dataset = read_dataset(data, _built_in_phone_sets())
    if not dataset.has_words:
        reporter.message("This set has no word spans, so the voice is trained without word features.")
    if dataset.phones_guessed:
        reporter.message("This set has no phones.tsv, so each phone's sound is guessed from its spelling.")
    if_exists = IfExists.OVERWRITE if overwrite else IfExists.RESUME if resume else IfExists.FINISH
    return train_voice(
        _training_data(dataset), voice, settings, chosen_device, if_exists=if_exists, started=started, reporter=reporter
    )


def _built_in_phone_sets() -> Iterator[PhoneSet]:
    """Loaded only for a set that has no phone table."""
    yield load_language().phone_set


def _output_paths(phrases: Sequence[Phrase], score: Path, output: Path) -> list[Path]:
    if output.suffix.lower() in _AUDIO_SUFFIXES and not output.is_dir():
        if len(phrases) > 1:
            raise InputError(score, f"has {len(phrases)} lines; give -o a folder, for one file each")
        paths = [output]
    elif output.is_file() or output.suffix.lower() in (".mp3", ".ogg", ".opus", ".m4a"):
        raise InputError(output, "must be a .wav or .flac file, or a folder")
    else:
        paths = [output / f"{phrase.id}.wav" for phrase in phrases]
    folder = paths[0].resolve().parent
    if folder.name == "wavs" and (folder.parent / TRANSCRIPTIONS).is_file():
        raise InputError(output, "would overwrite a data set's recordings; name another place")
    return paths


def _remark_on_range(voice: Voice, phrases: Sequence[Phrase], transpose: float, reporter: Reporter) -> None:
    pitches = [note.midi for phrase in phrases for note in phrase.notes]
    low, high = voice.singer.low, voice.singer.high
    if (
        not pitches
        or low - _RANGE_MARGIN <= min(pitches) + transpose <= max(pitches) + transpose <= high + _RANGE_MARGIN
    ):
        return
    shift = round((low + high - min(pitches) - max(pitches)) / 2)
    advice = f"; --transpose {shift} would centre it" if abs(shift - transpose) > 1 else ""
    reporter.message(
        f"The tune leaves this singer's range, {note_name(round(low))} to {note_name(round(high))}{advice}."
    )


def synth(
    voice: Path,
    score: Path,
    output: Path,
    *,
    predict_durations: bool = False,
    transpose: float = 0.0,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    reporter: Reporter = SILENT,
) -> SynthResult:
    """Sing Opencpop transcription lines, to one audio file or to `ID.wav` for each line in a folder."""
    singer = Voice.load(voice, device)
    options = SingOptions(predict_durations, transpose, steps, seed)
    phrases = read_transcriptions(score, singer.phone_set)
    paths = _output_paths(phrases, score, output)
    for phrase in phrases:
        singer.check(phrase, options)
    if VoiceFolder(voice).checkpoint.is_file():
        reporter.message("This voice's training is unfinished, so it sings with its best weights so far.")
    substitutes = {label: other for phrase in phrases for label, other in singer.substitutes(phrase).items()}
    for label, other in substitutes.items():
        reporter.message(f"This voice never heard {label!r}, and sings {other!r} in its place.")
    _remark_on_range(singer, phrases, transpose, reporter)
    for phrase, path in reporter.track("Singing", zip(phrases, paths, strict=True), len(paths)):
        write_audio(path, singer.sing(phrase, options))
    return SynthResult(tuple(paths), sum(phrase.duration for phrase in phrases), substitutes)
