"""Where each format keeps its files, and writing a data set so."""

import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile

from svsprep.core.audio import Audio, read_audio, write_audio
from svsprep.core.errors import InputError
from svsprep.core.files import replacing, write_text
from svsprep.core.records import Phrase
from svsprep.formats import DatasetFormat, dataset, openvpi_files, tables
from svsprep.formats.ds import write_ds
from svsprep.formats.faults import Faults
from svsprep.formats.lab import write_lab
from svsprep.formats.opencpop import write_transcriptions
from svsprep.formats.sources import Source, SourceClip
from svsprep.formats.textgrid import write_textgrid
from svsprep.text.lexicon import write_phone_set

# OpenVPI reads what follows # as a segment number, and a spreadsheet would run a name that starts like a formula.
_NOT_IN_NAME = re.compile(r"#|^[-=+@]")
_CLIP_FILES = {
    DatasetFormat.OPENVPI: ("wavs/{}.wav", "ds/{}.ds"),
    DatasetFormat.OPENCPOP: ("wavs/{}.wav",),
    DatasetFormat.TEXTGRID: ("wavs/{}.wav", "textgrids/{}.TextGrid", "notes/{}.csv"),
    DatasetFormat.LAB: ("wav/{}.wav", "lab/{}.lab", "notes/{}.csv"),
    DatasetFormat.DS: ("wavs/{}.wav", "ds/{}.ds"),
}
_SET_FILES = {
    DatasetFormat.OPENVPI: (
        openvpi_files.TABLE,
        openvpi_files.DICTIONARY,
        *(f"{model}.yaml" for model in openvpi_files.MODELS),
    ),
    DatasetFormat.OPENCPOP: (dataset.TRANSCRIPTIONS, *(f"{split}.txt" for split in dataset.SPLITS)),
}
_LABEL_WRITERS: dict[str, Callable[[Path, Phrase, SourceClip], None]] = {
    ".ds": lambda path, phrase, clip: write_ds(path, phrase, tables.read_pitch(clip.pitch) if clip.pitch else None),
    ".TextGrid": lambda path, phrase, _: write_textgrid(path, phrase, ("words", "phones")),
    ".lab": lambda path, phrase, _: write_lab(path, phrase),
    ".csv": lambda path, phrase, _: tables.write_notes(path, phrase.notes),
}
_LENGTH_SLACK_S = 0.001


def export_id(id: str) -> str:
    return _NOT_IN_NAME.sub("_", id)


def _copy_audio(source: Path, target: Path) -> float:
    """As mono 16-bit WAV, byte for byte if it is that already. Returns its length."""
    audio = read_audio(source)
    try:
        info = soundfile.info(source)
        as_it_is = (info.format, info.channels, info.subtype) == ("WAV", 1, "PCM_16")
    except soundfile.LibsndfileError:
        as_it_is = False
    if as_it_is:
        with replacing(target) as scratch:
            shutil.copyfile(source, scratch)
    else:
        write_audio(target, Audio(audio.samples / max(1, float(np.abs(audio.samples).max())), audio.rate))
    return audio.duration


@dataclass(frozen=True)
class Layout:
    folder: Path
    format: DatasetFormat

    def clip_files(self, id: str) -> list[Path]:
        """The audio, then the labels."""
        return [self.folder / pattern.format(id) for pattern in _CLIP_FILES[self.format]]

    def set_files(self) -> list[Path]:
        common = (dataset.PHONES_FILE, dataset.SPLITS_FILE, dataset.LEXICON_FILE)
        return [self.folder / name for name in (*_SET_FILES.get(self.format, ()), *common)]

    def earlier_clips(self) -> dict[str, str]:
        """The ids that an earlier export to this folder listed, by their `file_key`."""
        listings = dataset.read_listings(self.folder, Faults())
        return {dataset.file_key(listing.id): listing.id for listing in listings if listing.song is not None}

    def write_clip(self, phrase: Phrase, clip: SourceClip, audio: Path) -> Phrase:
        """Returns the phrase as written: one that stops before its recording does ends in silence."""
        target, *labels = self.clip_files(phrase.id)
        seconds = _copy_audio(audio, target)
        if not clip.entry.fills_audio and seconds > phrase.end + _LENGTH_SLACK_S:
            phrase = replace(phrase, end=seconds)
        try:
            for path in labels:
                _LABEL_WRITERS[path.suffix](path, phrase, clip)
        except InputError:
            target.unlink()
            raise
        return phrase

    def write_index(self, written: Sequence[tuple[Phrase, SourceClip]], source: Source) -> None:
        phrases, splits = [phrase for phrase, _ in written], {phrase.id: clip.split for phrase, clip in written}
        entries = [dataset.ClipEntry(p.id, clip.song or "", clip.split or "") for p, clip in written]
        dataset.write_splits(self.folder, entries)
        if source.phones_guessed:
            (self.folder / dataset.PHONES_FILE).unlink(missing_ok=True)
        else:
            write_phone_set(self.folder / dataset.PHONES_FILE, source.phone_set)
        dataset.copy_lexicon(self.folder, source.lexicon)
        if self.format is DatasetFormat.OPENCPOP:
            write_transcriptions(self.folder / dataset.TRANSCRIPTIONS, phrases)
            for split in dataset.SPLITS:
                members = (phrase for phrase in phrases if (splits[phrase.id] or "train") == split)
                write_transcriptions(self.folder / f"{split}.txt", members)
        elif self.format is DatasetFormat.OPENVPI:
            write_text(self.folder / openvpi_files.DICTIONARY, openvpi_files.dictionary_text(phrases))
            openvpi_files.write_transcriptions_csv(self.folder / openvpi_files.TABLE, phrases)
            # OpenVPI has one held-out list, which must not be empty.
            held_out = [id for id, split in splits.items() if split in ("valid", "test")] or [phrases[-1].id]
            for model in openvpi_files.MODELS:
                openvpi_files.write_config(self.folder, model, phrases, held_out)
