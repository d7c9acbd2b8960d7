"""The work done on one song. A step reads the files of the steps before it, so any process can take it up."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from svsprep.clips.records import Status
from svsprep.core.audio import Audio, read_audio, read_recording
from svsprep.core.errors import InputError
from svsprep.core.files import replacing
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Phrase, Span
from svsprep.core.sheet import Sheet
from svsprep.formats import tables
from svsprep.formats.dataset import clip_files, write_clip
from svsprep.formats.midi import write_midi
from svsprep.formats.records import read_phrase, write_phrase
from svsprep.formats.textgrid import write_textgrid
from svsprep.notes import transcribe
from svsprep.notes.refit import carry_notes
from svsprep.pitch import track_pitch
from svsprep.segment import find_regions
from svsprep.takes import measure_take, read_take, write_take
from svsprep.work import labelling, ledger
from svsprep.work.cache import Stamp, code_key, content_key
from svsprep.work.draft import Draft, read_draft, write_draft
from svsprep.work.edits import Edits, check_fit
from svsprep.work.folder import WorkFolder
from svsprep.work.settings import PrepareSettings, Stage
from svsprep.work.songs import Song

if TYPE_CHECKING:
    from svsprep.align.aligner import Alignment
    from svsprep.align.model import AcousticModel

ANALYSIS_RATE = 16000
# In the order in which they run, each with the stage that first needs it.
STEPS = {
    "take": Stage.SEGMENT,
    "segment": Stage.SEGMENT,
    "pitch": Stage.SCORE,
    "copy": Stage.ALIGN,
    "align": Stage.ALIGN,
    "label": Stage.ALIGN,
    "notes": Stage.SCORE,
    "clips": Stage.SCORE,
}
_LABELLING_CODE = ("clips/cutting.py", "clips/records.py", "align/confidence.py", "work/edits.py", "work/labelling.py")


@dataclass(frozen=True)
class Aligner:
    folder: Path
    digest: str


@dataclass(frozen=True)
class Job:
    """Everything that one song's results depend on."""

    work: WorkFolder
    song: Song
    recording: str  # its digest
    settings: PrepareSettings
    phone_set: PhoneSet
    sheet: Sheet | None = None
    edits: Edits = field(default_factory=Edits)
    aligner: Aligner | None = None
    settled: Mapping[str, str] = field(default_factory=dict)  # the keys of steps whose outputs stand as they are

    @cached_property
    def keys(self) -> dict[str, str]:
        keys = dict(self.settled)

        def key(step: str, *parts: object) -> str:
            return keys.setdefault(step, content_key(*parts))

        audio = (self.recording, self.song.name, code_key("core", "formats", "work/steps.py"))
        key("copy", self.recording)
        segment, take = key("segment", audio, code_key("segment.py")), key("take", audio, code_key("takes.py"))
        pitch = key("pitch", audio, self.settings.pitch, code_key("pitch"))
        lyrics = self.sheet and self.aligner and (self.sheet, self.aligner.digest)
        align = key("align", segment, lyrics, self.phone_set, code_key("align", "work/draft.py"))
        code = code_key(*_LABELLING_CODE, "work/ledger.py", "work/splicing.py")
        label = key("label", align, take, self.edits.digest, code)
        key("clips", key("notes", label, pitch, self.settings.notes, code_key("notes")))
        return keys

    def stamp(self, step: str) -> Stamp:
        return Stamp(self.work, step, self.song.name)

    def is_fresh(self, step: str) -> bool:
        return step in self.settled or self.stamp(step).is_fresh(self.keys[step])


@lru_cache(maxsize=1)
def load_aligner(aligner: Aligner) -> "AcousticModel":
    from svsprep.align.model import AcousticModel

    return AcousticModel.load(aligner.folder)


def unreviewed_song(job: Job) -> labelling.Unreviewed:
    files = job.work.files(job.song.name)
    draft, regions = read_draft(files.draft), tables.read_segments(files.segments)
    for correction in job.edits.corrections:
        check_fit(job.work.corrections(job.song.name), correction.phrase, draft.phrase.end)
    return labelling.before_review(draft, job.edits.file, regions, read_take(files.take).ruin, job.phone_set)


class SongSteps:
    """One method for each of `STEPS`. They share the decoded audio."""

    def __init__(self, job: Job) -> None:
        self._job, self._name, self._files = job, job.song.name, job.work.files(job.song.name)

    @cached_property
    def _audio(self) -> Audio:
        return read_recording(self._job.song.audio, ANALYSIS_RATE)

    @cached_property
    def _draft(self) -> Draft:
        return read_draft(self._files.draft)

    @property
    def _has_labels(self) -> bool:
        return bool(self._draft.sheet.lines or self._draft.imported_from or self._job.edits)

    @property
    def _copied(self) -> Path:
        return self._job.work.audio / f"{self._name}{self._job.song.audio.suffix.lower()}"

    def run(self, step: str) -> None:
        self._job.stamp(step).make(self._job.keys[step], self._outputs(step), getattr(self, f"_{step}"))

    def _outputs(self, step: str) -> list[Path]:
        files = self._files
        if step == "clips":
            return [path for id in self._kept_clips for path in clip_files(self._job.work.dataset, id)]
        if step == "label":
            return [files.labels, files.ledger, *([files.textgrid] if self._has_labels else [])]
        return {
            "segment": [files.segments],
            "take": [files.take],
            "pitch": [files.pitch],
            "copy": [self._copied],
            "align": [files.draft],
            "notes": [files.score, files.notes, files.midi],
        }[step]

    def _segment(self) -> None:
        if not (regions := find_regions(self._audio)):
            raise InputError(self._job.song.audio, "is silent, apart from noise or clicks")
        tables.write_segments(self._files.segments, regions)

    def _take(self) -> None:
        write_take(self._files.take, measure_take(read_recording(self._job.song.audio)))

    def _pitch(self) -> None:
        tables.write_pitch(self._files.pitch, track_pitch(self._audio, self._job.settings.pitch))

    def _copy(self) -> None:
        with replacing(self._copied) as scratch:
            shutil.copyfile(self._job.song.audio, scratch)

    def _align(self) -> None:
        job, regions = self._job, tables.read_segments(self._files.segments)
        draft = Draft(Phrase(0.0, self._audio.duration, self._name), job.sheet or Sheet(()))
        if job.sheet and job.aligner:
            alignment = self._run_aligner(job.sheet, regions, job.aligner)
            if alignment.wrong_sheet:
                draft = replace(draft, phrase=replace(draft.phrase, unwritten=tuple(regions)), wrong_sheet=True)
            else:
                draft = replace(draft, phrase=alignment.phrase, places=alignment.sheet_words)
        write_draft(self._files.draft, draft)

    def _run_aligner(self, sheet: Sheet, regions: list[Span], aligner: Aligner) -> "Alignment":
        import torch  # only alignment needs it, and it takes seconds to load

        from svsprep.align.aligner import align_song

        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # as in a worker, so that --jobs changes no label
        try:
            return align_song(self._name, self._audio, sheet, regions, self._job.phone_set, load_aligner(aligner))
        finally:
            torch.set_num_threads(threads)

    def _label(self) -> None:
        song = labelling.after_review(unreviewed_song(self._job), self._job.edits)
        ledger.write_ledger(self._files.ledger, labelling.account_for(song, self._draft, self._job.edits))
        write_phrase(self._files.labels, song.phrase)
        if self._has_labels:
            write_textgrid(self._files.textgrid, song.phrase)

    def _notes(self) -> None:
        job, given = self._job, self._draft.phrase
        score = read_phrase(self._files.labels)
        if job.edits or not given.notes:
            heard = transcribe(
                score, self._audio, tables.read_pitch(self._files.pitch), job.settings.notes, given_tuning(given)
            )
            score = carry_notes([*([given] if given.notes else []), *(c.phrase for c in job.edits.corrections)], heard)
        write_phrase(self._files.score, score)
        tables.write_notes(self._files.notes, score.notes)
        write_midi(self._files.midi, score)

    @cached_property
    def _kept_clips(self) -> dict[str, Span]:
        return {clip.id: clip for clip in ledger.read_ledger(self._files.ledger).clips if clip.status is Status.KEPT}

    def _clips(self) -> None:
        if not self._kept_clips:
            return
        vars(self).pop("_audio", None)  # makes room for the recording at its own rate
        imported = self._draft.imported_from
        audio = (read_audio if imported else read_recording)(self._job.song.audio)  # a set's clips keep their levels
        score, track = read_phrase(self._files.score), tables.read_pitch(self._files.pitch)
        for id, span in self._kept_clips.items():
            phrase = score if id == score.id else score.cut(id, span.start, span.end)
            write_clip(self._job.work.dataset, phrase, audio, track)


def given_tuning(draft: Phrase) -> float | None:
    """Imported notes come with theirs."""
    return draft.tuning if draft.notes else None
