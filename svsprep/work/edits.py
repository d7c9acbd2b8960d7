"""Labels that the user has corrected, under `edits/`. No stage writes over them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from svsprep.core.errors import InputError
from svsprep.core.files import file_digest, read_text, write_text
from svsprep.core.phones import PhoneSet
from svsprep.core.progress import Reporter
from svsprep.core.records import TOUCHING_S, Phrase, Span
from svsprep.formats.lab import read_lab
from svsprep.formats.records import read_phrase
from svsprep.formats.textgrid import read_textgrid
from svsprep.formats.tiers import phrase_tiers
from svsprep.work.cache import Stamp
from svsprep.work.folder import WorkFolder
from svsprep.work.songs import listed, name_of

_SUFFIXES = (".textgrid", ".lab")
_OVERHANG_S = 0.1  # decoders disagree by less than this about a file's length


@dataclass(frozen=True)
class Edit:
    path: Path
    digest: str

    def read(self, phone_set: PhoneSet, guide: Phrase | None = None) -> Phrase:
        """A `.lab` file has no words, and takes them from `guide`."""
        if self.path.suffix.lower() == ".lab":
            return read_lab(self.path, phone_set, guide)
        return read_textgrid(self.path, phone_set)

    def apply(self, aligned: Phrase, phone_set: PhoneSet) -> Phrase:
        """The correction for the time that it covers, and the aligner's labels for the rest."""
        edit = self.read(phone_set, aligned)
        last = max((item.end for item in edit.syllables + edit.unwritten + edit.breaths), default=0)
        if last > aligned.end + _OVERHANG_S or edit.start < -TOUCHING_S:
            cause = f"has labels from {edit.start:.2f} to {last:.2f} s, but the recording lasts {aligned.end:.2f} s"
            raise InputError(self.path, cause)
        before, after = aligned.cut("", aligned.start, edit.start), aligned.cut("", edit.end, aligned.end)
        # A word that the correction covers only in part has no labels that can be trusted.
        whole = set(aligned.words)
        torn = [
            Span(max(word.start, part.start), min(word.end, part.end))
            for part in (before, after)
            for word in part.words
            if word not in whole or word.start < part.start - TOUCHING_S or word.end > part.end + TOUCHING_S
        ]
        head = tuple(word for word in before.words if word in whole and word.end <= edit.start + TOUCHING_S)
        tail = tuple(word for word in after.words if word in whole and word.start >= edit.end - TOUCHING_S)
        words = list(head)
        for part in (edit.words, tail):
            shift = words[-1].line + 1 - part[0].line if words and part else 0
            words += [replace(word, line=word.line + shift) for word in part]
        unwritten = [*before.unwritten, *edit.unwritten, *after.unwritten, *torn]
        return replace(
            aligned,
            end=max(aligned.end, last),
            words=tuple(words),
            breaths=before.breaths + edit.breaths + after.breaths,
            unwritten=tuple(sorted(unwritten, key=lambda span: span.start)),
        )


def find_edits(work: WorkFolder, recordings: Mapping[str, str]) -> tuple[dict[str, Edit], list[str]]:
    """Each song's correction, and remarks on those that cannot be applied. `recordings` has the songs' digests."""
    seen_path = work.edits / ".recordings.json"  # the recording that each correction was first seen with
    try:
        seen = dict(json.loads(read_text(seen_path))) if seen_path.exists() else {}
    except (ValueError, TypeError) as error:
        raise InputError(seen_path, "is damaged; remove it to apply every correction as it stands") from error
    known = len(seen)
    edits: dict[str, Edit] = {}
    remarks, orphans = [], []
    for name, path in _edit_files(work):
        if name not in recordings or path.suffix.lower() not in _SUFFIXES:
            orphans.append(name + path.suffix)
            continue
        if name in edits:
            raise InputError(path, f"corrects the same song as {edits[name].path.name}; keep one of them")
        edit = Edit(path, file_digest(path))
        if seen.setdefault(f"{edit.digest} {name}", recordings[name]) == recordings[name]:
            edits[name] = edit
        else:
            remarks.append(f"{path} is not applied: the recording has changed since. Correct it again to apply it")
    if len(seen) > known:
        write_text(seen_path, json.dumps(seen, indent=1) + "\n")
    if orphans:
        remarks.append(f"In edits/, but not the NAME.TextGrid or NAME.lab of any song: {listed(orphans)}")
    return edits, remarks


def _edit_files(work: WorkFolder) -> list[tuple[str, Path]]:
    """Files with the song that each one names. The audio that a label editor needs beside them is left out."""
    paths = (path for path in sorted(work.edits.rglob("*")) if path.is_file() and work.replaced not in path.parents)
    return [
        (name_of(path.relative_to(work.edits).with_suffix("")), path)
        for path in paths
        if not path.name.startswith(".") and path.suffix.lower() != ".wav"
    ]


def adopt_changed_textgrids(work: WorkFolder, songs: list[str], phone_set: PhoneSet, reporter: Reporter) -> None:
    """People correct a TextGrid where they find it. Move such a one to `edits/`, if the song has none there."""
    corrected = {name for name, path in _edit_files(work) if path.suffix.lower() in _SUFFIXES}
    for song in songs:
        files = work.files(song)
        if song in corrected or not Stamp(work, "align", song).was_changed(files.textgrid):
            continue
        try:
            if _outline(read_textgrid(files.textgrid, phone_set)) == _outline(read_phrase(files.labels)):
                continue
        except InputError as error:
            reporter.message(str(error))
            continue
        target = work.edits / f"{song}.TextGrid"
        target.parent.mkdir(parents=True, exist_ok=True)
        files.textgrid.rename(target)
        reporter.message(f"{files.textgrid} was corrected by hand, so it is now {target}. Go on correcting it there")


def _outline(phrase: Phrase) -> list[tuple[str, float]]:
    tiers = phrase_tiers(phrase)
    return [(interval.text, round(interval.start, 4)) for interval in tiers["words"] + tiers["phones"]]
