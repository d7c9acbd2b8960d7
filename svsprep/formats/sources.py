"""Anyone's data set, in any of the formats, read as far as its faults allow."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from svsprep.core.audio import AUDIO_SUFFIXES
from svsprep.core.errors import InputError
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Phrase
from svsprep.formats import DatasetFormat, dataset
from svsprep.formats.ds import parse_ds
from svsprep.formats.entries import Entry, choose_phone_set, is_plain_id
from svsprep.formats.faults import Fault, Faults, Kind
from svsprep.formats.lab import parse_lab
from svsprep.formats.melody import with_notes
from svsprep.formats.opencpop import parse_transcriptions
from svsprep.formats.openvpi_files import TABLE, parse_transcriptions_csv
from svsprep.formats.tables import read_notes
from svsprep.formats.textgrid import parse_textgrid
from svsprep.text.lexicon import read_phone_set

_TABLES = {
    DatasetFormat.OPENVPI: (TABLE, parse_transcriptions_csv),
    DatasetFormat.OPENCPOP: (dataset.TRANSCRIPTIONS, parse_transcriptions),
}
_FILES: dict[DatasetFormat, tuple[str, Callable[[Path, Faults], Entry]]] = {
    DatasetFormat.TEXTGRID: (".textgrid", parse_textgrid),
    DatasetFormat.LAB: (".lab", parse_lab),
    DatasetFormat.DS: (".ds", parse_ds),
}
_TABLE_FOLDERS = (".", "dataset", "segments", "raw")  # ours, Opencpop's and OpenVPI's
_AUDIO_FOLDERS = ("wavs", "wav", "audio")
_LABEL_FOLDERS = ("lab", "textgrids", "ds")
_OPENCPOP_ID = re.compile(r"(\d{4})\d{6}")


@dataclass(frozen=True)
class SourceClip:
    entry: Entry
    phrase: Phrase | None  # on the audio's clock, from 0; None where a fault prevents it
    audio: Path | None
    pitch: Path | None
    song: str | None
    split: str | None


@dataclass(frozen=True)
class Source:
    format: DatasetFormat
    folder: Path
    clips: tuple[SourceClip, ...]
    phone_set: PhoneSet
    phones_guessed: bool
    lexicon: Path | None
    listings: tuple[dataset.Listing, ...]
    unlabelled: tuple[Path, ...]  # recordings beside the others that no label names

    @property
    def split_files(self) -> set[Path]:
        return {self.folder / name for name in (dataset.SPLITS_FILE, *(f"{split}.txt" for split in dataset.SPLITS))}

    def name_faults(self, faults: Iterable[Fault]) -> dict[str, Fault]:
        """The first fault of each clip, by its id, or by its place where it has none."""
        rows = {
            (clip.entry.path, clip.entry.line if self.format in _TABLES else None): clip.entry.id for clip in self.clips
        }
        named: dict[str, Fault] = {}
        for fault in faults:
            line = fault.line if self.format in _TABLES else None
            named.setdefault(rows.get((fault.path, line)) or fault.path.name + (f":{line}" if line else ""), fault)
        return named


def _visible_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _find_labels(path: Path, wanted: DatasetFormat | None) -> tuple[DatasetFormat, list[Path]]:
    if not path.exists():
        raise InputError(path, "does not exist")
    if path.is_file():
        suffixes = {Path(name).suffix.lower() or name: format for format, (name, _) in (_TABLES | _FILES).items()}
        if format := wanted or suffixes.get(path.suffix.lower()):
            return format, [path]
    for format in [wanted] if wanted else DatasetFormat:
        if format in _TABLES:
            found = [file for inner in _TABLE_FOLDERS if (file := path / inner / _TABLES[format][0]).is_file()][:1]
        elif (path / "svsprep-work.json").exists():
            raise InputError(path, "is a work folder with no such data set. `svsprep prepare` makes one")
        else:
            found = [file for file in _visible_files(path) if file.suffix.lower() == _FILES[format][0]]
        if found:
            return format, found
    needs = f"{wanted} labels" if wanted else f"{TABLE}, {dataset.TRANSCRIPTIONS}, .TextGrid, .lab or .ds files"
    raise InputError(path, f"is not a data set: it has no {needs}")


class _Recordings:
    """Finds audio by name, listing each folder once."""

    def __init__(self, labels: Path, elsewhere: Path | None) -> None:
        self._labels, self._elsewhere = labels, elsewhere
        self._listed: dict[Path, dict[str, Path]] = {}
        self._places: dict[Path, list[Path]] = {}

    def _in(self, folder: Path) -> dict[str, Path]:
        if folder not in self._listed:
            files = sorted(folder.iterdir()) if folder.is_dir() else []
            audio = [file for suffix in reversed(AUDIO_SUFFIXES) for file in files if file.suffix.lower() == suffix]
            self._listed[folder] = {dataset.file_key(file.stem): file for file in audio if file.name[0] != "."}
        return self._listed[folder]

    def _near(self, folder: Path) -> list[Path]:
        """Inside the labels' folder, in it, in a twin of it or of one above it, or just above it."""
        inner = folder.relative_to(self._labels).parts
        if self._elsewhere:
            return [self._elsewhere.joinpath(*inner), self._elsewhere]
        above = self._labels.parent if self._labels.name not in ("", "..") else self._labels / ".."
        parts = (self._labels.resolve().name, *inner)
        twins = [
            (self._labels.joinpath(*inner[: i - 1]) if i else above).joinpath(name, *parts[i + 1 :])
            for i in reversed(range(len(parts)))
            for name in _AUDIO_FOLDERS
        ]
        return [*(folder / name for name in _AUDIO_FOLDERS), folder, *twins, folder.parent if inner else above]

    def find(self, folder: Path, name: str) -> Path | None:
        if folder not in self._places:
            self._places[folder] = self._near(folder)
        return next(filter(None, (self._in(place).get(dataset.file_key(name)) for place in self._places[folder])), None)

    def others(self, found: Iterable[Path]) -> tuple[Path, ...]:
        found = set(found)
        folders = {file.parent for file in found}
        return tuple(sorted({file for folder in folders for file in self._in(folder).values()} - found))


def _parse_files(format: DatasetFormat, files: Sequence[Path], root: Path, faults: Faults) -> list[Entry]:
    """A file's id is its name, after its folders where several share that name."""
    entries, names, taken = [], Counter(dataset.file_key(file.stem) for file in files), set()
    for file in files:
        id = "_".join(
            (*file.relative_to(root).parent.parts, file.stem) if names[dataset.file_key(file.stem)] > 1 else [file.stem]
        )
        entry = Entry(id, file, None)
        if not is_plain_id(id) or dataset.file_key(id) in taken:
            faults.at(file).fatal(Kind.UNREADABLE, f"{id!r} cannot be a clip's id, or is taken; rename this file")
        else:
            with faults.catching():
                entry = replace(_FILES[format][1](file, faults), id=id)
        taken.add(dataset.file_key(id))
        entries.append(entry)
    return entries


def _enriched(format: DatasetFormat, folder: Path, phrase: Phrase, phone_set: PhoneSet) -> Phrase:
    """With what svsprep writes beside a format that cannot hold it."""
    if format is DatasetFormat.OPENCPOP:
        return dataset.with_record(phrase, dataset.clip_files(folder, phrase.id)[2])
    notes = folder / "notes" / f"{phrase.id}.csv"
    return with_notes(phrase, read_notes(notes), phone_set) if not phrase.notes and notes.is_file() else phrase


def read_source(
    path: Path,
    faults: Faults,
    *,
    format: DatasetFormat | None = None,
    phones: Path | None = None,
    audio: Path | None = None,
    known_phone_sets: Iterable[PhoneSet] = (),
) -> Source:
    """A folder or one label file. Audio is found but not opened; `audio` is its folder, if not near the labels."""
    format, files = _find_labels(path, format)
    if audio and not audio.is_dir():
        raise InputError(audio, "is not a folder")
    root = files[0].parent if format in _TABLES or path.is_file() else path
    folder = root.parent if format in _FILES and root.name in _LABEL_FOLDERS and files[0].parent == root else root
    entries = _TABLES[format][1](files[0], faults) if format in _TABLES else _parse_files(format, files, root, faults)
    phones, lexicon = phones or folder / dataset.PHONES_FILE, folder / dataset.LEXICON_FILE
    if phones.is_file() or phones != folder / dataset.PHONES_FILE:
        phone_set, guessed = read_phone_set(phones), False
    else:
        phone_set, guessed = choose_phone_set(entries, known_phone_sets)
    listings = dataset.read_listings(folder, faults)
    listed, recordings, clips = {listing.id: listing for listing in listings}, _Recordings(root, audio), []
    for entry in entries:
        phrase = None
        with faults.catching():
            if plain := entry.phrase(phone_set, faults):
                phrase = _enriched(format, folder, replace(plain, id=entry.id, start=0.0), phone_set)
        name = entry.id if format in _TABLES else entry.path.stem
        if not (recording := recordings.find(entry.path.parent, name)):
            entry.place(faults).fatal(Kind.MISSING_AUDIO, f"there is no {name}.wav, or other recording of that name")
        pitch, listing = dataset.clip_files(folder, entry.id)[1], listed.get(entry.id)
        song = (listing and listing.song) or (match[1] if (match := _OPENCPOP_ID.fullmatch(entry.id)) else None)
        ours = pitch.is_file() and dataset.clip_files(folder, entry.id)[2].is_file()  # other tools' f0/ differs
        clips.append(SourceClip(entry, phrase, recording, pitch if ours else None, song, listing and listing.split))
    whole = path.is_dir() or (format in _TABLES and path.name == _TABLES[format][0])
    unlabelled = recordings.others(clip.audio for clip in clips if clip.audio) if whole else ()
    return Source(
        format, folder, tuple(clips), phone_set, guessed, lexicon if lexicon.is_file() else None, listings, unlabelled
    )
