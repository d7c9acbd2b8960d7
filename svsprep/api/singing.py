"""Singing a score with a voice."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from svsmodel.folder import VoiceFolder
from svsmodel.voice import SingOptions, Voice
from svsprep.api.voices import load_voice
from svsprep.core.audio import write_audio
from svsprep.core.errors import InputError
from svsprep.core.progress import SILENT, Reporter
from svsprep.core.records import Phrase
from svsprep.formats.dataset import TRANSCRIPTIONS
from svsprep.formats.note_names import note_name
from svsprep.formats.opencpop import read_transcriptions

_AUDIO_SUFFIXES = (".wav", ".flac")
_RANGE_MARGIN = 3  # semitones that a tune may stray from the singer's range without a remark


@dataclass(frozen=True)
class SynthResult:
    files: tuple[Path, ...]
    seconds: float  # of audio, in all
    substitutes: dict[str, str]  # what was sung in place of each phone that the voice never heard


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
    singer = load_voice(voice, device)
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
