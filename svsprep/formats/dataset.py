"""The training set: Opencpop's files, and beside them what Opencpop loses."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from svsprep.core.audio import Audio, write_audio
from svsprep.core.errors import InputError
from svsprep.core.f0 import PitchTrack
from svsprep.core.files import read_text, write_text
from svsprep.core.frames import to_frames
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Phrase
from svsprep.formats import tables
from svsprep.formats.opencpop import find_phone_set, format_line, read_transcriptions, write_transcriptions
from svsprep.formats.records import read_phrase, write_phrase
from svsprep.text.lexicon import read_phone_set, write_phone_set

TRANSCRIPTIONS = "transcriptions.txt"
SPLITS = ("train", "valid", "test")
_SPLITS_FILE, _PHONES_FILE, _LEXICON_FILE = "splits.csv", "phones.tsv", "lexicon.tsv"


@dataclass(frozen=True)
class ClipEntry:
    id: str
    song: str
    split: str


@dataclass(frozen=True)
class DatasetClip:
    phrase: Phrase  # starts at 0, like its audio
    audio: Path
    pitch: Path | None  # for `tables.read_pitch`
    song: str | None
    split: str | None  # one of SPLITS, or None if the set does not say


@dataclass(frozen=True)
class Dataset:
    folder: Path
    clips: tuple[DatasetClip, ...]
    phone_set: PhoneSet
    phones_guessed: bool  # the set has no phone table, so the IPA is only a guess from each label's spelling
    lexicon: Path | None  # the user's own, if the set was prepared with one

    @property
    def has_words(self) -> bool:
        return any(word.text for clip in self.clips for word in clip.phrase.words)


def clip_files(folder: Path, id: str) -> tuple[Path, Path, Path]:
    """A clip's audio, F0 and record."""
    return folder / "wavs" / f"{id}.wav", folder / "f0" / f"{id}.csv", folder / "records" / f"{id}.json"


def write_clip(folder: Path, phrase: Phrase, song_audio: Audio, song_pitch: PitchTrack) -> None:
    """Cut one clip, given on its song's clock, into the set. Workers may write different clips at once."""
    audio_path, pitch_path, record_path = clip_files(folder, phrase.id)
    samples = song_audio.cut(phrase.start, phrase.end).samples
    missing = max(0, int(to_frames(phrase.duration, 1 / song_audio.rate)) - len(samples))  # labels end on a whole frame
    write_audio(audio_path, Audio(np.pad(samples, (0, missing)), song_audio.rate))
    tables.write_pitch(pitch_path, song_pitch.cut(phrase.start, phrase.end))
    write_phrase(record_path, phrase.shifted(-phrase.start))


def _file_key(name: str) -> str:
    """Windows and macOS may list a file's name in another case or Unicode form than it was given."""
    return unicodedata.normalize("NFC", name).casefold()


def write_index(folder: Path, entries: Sequence[ClipEntry], phone_set: PhoneSet, lexicon: Path | None = None) -> None:
    """Make the set hold exactly these clips, all written earlier. Any other that `write_clip` wrote is removed."""
    write_phone_set(folder / _PHONES_FILE, phone_set)
    if lexicon is None:
        (folder / _LEXICON_FILE).unlink(missing_ok=True)
    else:
        write_text(folder / _LEXICON_FILE, read_text(lexicon))
    tables.write_table(folder / _SPLITS_FILE, ("id", "song", "split"), ((e.id, e.song, e.split) for e in entries))
    write_transcriptions(folder / TRANSCRIPTIONS, (read_phrase(clip_files(folder, e.id)[2]) for e in entries))
    listed = {_file_key(entry.id) for entry in entries}
    for record in list(folder.glob("records/*.json")):
        if _file_key(record.stem) not in listed:
            for path in clip_files(folder, record.stem):
                path.unlink(missing_ok=True)


def _find_transcriptions(path: Path) -> Path:
    """`segments` is where the Opencpop corpus keeps them."""
    for candidate in (path, *(path / inner / TRANSCRIPTIONS for inner in (".", "dataset", "segments"))):
        if candidate.is_file():
            return candidate
    if not path.exists():
        raise InputError(path, "does not exist")
    raise InputError(path, f"is not a data set: it has no {TRANSCRIPTIONS}. `svsprep prepare` makes one")


def _split(cell: str) -> str:
    return SPLITS[SPLITS.index(cell.strip().lower())]


def _read_splits(folder: Path) -> dict[str, tuple[str | None, str]]:
    """Each clip's song and split, from our table or from Opencpop's `train.txt` and `test.txt`."""
    if (folder / _SPLITS_FILE).is_file():
        rows = tables.read_table(folder / _SPLITS_FILE, {"id": tables.text, "song": tables.text, "split": _split})
        return {id: (song, split) for id, song, split in rows}
    lists = {split: path for split in SPLITS if (path := folder / f"{split}.txt").is_file()}
    return {
        line.partition("|")[0].strip(): (None, split)
        for split, path in lists.items()
        for line in read_text(path).split("\n")
    }


def _with_record(phrase: Phrase, path: Path) -> Phrase:
    """The fuller record, unless someone has since changed the clip's line in the transcriptions."""
    if not path.is_file():
        return phrase
    record = read_phrase(path)
    if format_line(record).split("|")[2:] == format_line(phrase).split("|")[2:]:
        return replace(record, id=phrase.id)
    notes = tuple(replace(note, pitch=note.pitch + record.tuning) for note in phrase.notes)
    return replace(phrase, notes=notes, tuning=record.tuning)


def read_dataset(folder: Path, known_phone_sets: Iterable[PhoneSet] = ()) -> Dataset:
    """A work folder, its `dataset`, or any Opencpop-style set. Audio is named but not opened.

    A set with no `phones.tsv` takes the first of `known_phone_sets` that has all of its phones, or else a guess.
    """
    transcriptions = _find_transcriptions(folder)
    folder = transcriptions.parent
    if (folder / _PHONES_FILE).is_file():
        phone_set, guessed = read_phone_set(folder / _PHONES_FILE), False
    else:
        phone_set, guessed = find_phone_set(transcriptions, known_phone_sets)
    splits, clips = _read_splits(folder), []
    for phrase in read_transcriptions(transcriptions, phone_set):
        audio, pitch, record = clip_files(folder, phrase.id)
        if not audio.is_file() and audio.with_suffix(".flac").is_file():
            audio = audio.with_suffix(".flac")
        song, split = splits.get(phrase.id, (None, None))
        clips.append(DatasetClip(_with_record(phrase, record), audio, pitch if pitch.is_file() else None, song, split))
    lexicon = folder / _LEXICON_FILE
    return Dataset(folder, tuple(clips), phone_set, guessed, lexicon if lexicon.is_file() else None)
