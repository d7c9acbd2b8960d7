"""The work done on one song. A step reads the files of the steps before it, so any process can take it up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from svsprep.align.confidence import judge
from svsprep.clips.cutting import cut_clips, drop
from svsprep.clips.records import Status
from svsprep.core.audio import Audio, read_recording
from svsprep.core.errors import InputError
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Phrase, Span
from svsprep.core.sheet import Sheet
from svsprep.formats import tables
from svsprep.formats.dataset import clip_files, write_clip
from svsprep.formats.midi import write_midi
from svsprep.formats.records import read_phrase, write_phrase
from svsprep.formats.textgrid import write_textgrid
from svsprep.notes import transcribe
from svsprep.pitch import track_pitch
from svsprep.segment import find_regions
from svsprep.work import ledger
from svsprep.work.cache import Stamp, code_key, content_key
from svsprep.work.edits import Edit
from svsprep.work.folder import WorkFolder
from svsprep.work.settings import PrepareSettings, Stage
from svsprep.work.songs import Song

if TYPE_CHECKING:
    from svsprep.align.aligner import Alignment
    from svsprep.align.model import AcousticModel

ANALYSIS_RATE = 16000
# In the order in which they run, each with the stage that first needs it.
STEPS = {
    "segment": Stage.SEGMENT,
    "pitch": Stage.SCORE,
    "align": Stage.ALIGN,
    "notes": Stage.SCORE,
    "clips": Stage.SCORE,
}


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
    edit: Edit | None = None
    aligner: Aligner | None = None

    @cached_property
    def keys(self) -> dict[str, str]:
        audio = (self.recording, self.song.name, code_key("core", "formats", "work/steps.py"))
        segment = content_key(audio, code_key("segment.py"))
        pitch = content_key(audio, self.settings.pitch, code_key("pitch"))
        lyrics = self.sheet and self.aligner and (self.sheet, self.aligner.digest)
        labelling = code_key("align", "clips/cutting.py", "clips/records.py", "work/edits.py", "work/ledger.py")
        align = content_key(segment, lyrics, self.edit and self.edit.digest, self.phone_set, labelling)
        notes = content_key(align, pitch, self.settings.notes, code_key("notes"))
        return {"segment": segment, "pitch": pitch, "align": align, "notes": notes, "clips": notes}

    def stamp(self, step: str) -> Stamp:
        return Stamp(self.work, step, self.song.name)


@lru_cache(maxsize=1)
def _load_model(aligner: Aligner) -> "AcousticModel":
    from svsprep.align.model import AcousticModel

    return AcousticModel.load(aligner.folder)


class SongSteps:
    """One method for each of `STEPS`. They share the decoded audio."""

    def __init__(self, job: Job) -> None:
        self._job, self._name, self._files = job, job.song.name, job.work.files(job.song.name)

    @cached_property
    def _audio(self) -> Audio:
        return read_recording(self._job.song.audio, ANALYSIS_RATE)

    def run(self, step: str) -> None:
        self._job.stamp(step).make(self._job.keys[step], self._outputs(step), getattr(self, f"_{step}"))

    def _outputs(self, step: str) -> list[Path]:
        files, labelled = self._files, self._job.sheet or self._job.edit
        if step == "clips":
            return [path for id in self._kept_clips for path in clip_files(self._job.work.dataset, id)]
        return {
            "segment": [files.segments],
            "pitch": [files.pitch],
            "align": [files.labels, files.ledger, *([files.textgrid] if labelled else [])],
            "notes": [files.score, files.notes, files.midi],
        }[step]

    def _segment(self) -> None:
        if not (regions := find_regions(self._audio)):
            raise InputError(self._job.song.audio, "is silent, apart from noise or clicks")
        tables.write_segments(self._files.segments, regions)

    def _pitch(self) -> None:
        tables.write_pitch(self._files.pitch, track_pitch(self._audio, self._job.settings.pitch))

    def _align(self) -> None:
        job, regions = self._job, tables.read_segments(self._files.segments)
        phrase, sheet, wrong_sheet = Phrase(0.0, self._audio.duration, self._name), job.sheet or Sheet(()), False
        places: Sequence[int | None] = ()
        unsung: set[int] = set()
        if job.sheet and job.aligner:
            alignment = self._run_aligner(job.sheet, regions, job.aligner)
            phrase, places, wrong_sheet = alignment.phrase, alignment.sheet_words, alignment.wrong_sheet
            unsung = set(range(len(sheet.words))) - set(alignment.sheet_words)
        if wrong_sheet:
            phrase, places = replace(phrase, words=(), breaths=(), unwritten=tuple(regions)), ()
        if job.edit:
            phrase, wrong_sheet = job.edit.apply(phrase, job.phone_set), False
            places = ledger.place_words([w.text for w in phrase.words], [w.text for w in sheet.words], unsung)
        if wrong_sheet or not (job.sheet or job.edit):
            clips = tuple(drop(regions, self._name, ledger.WRONG_SHEET if wrong_sheet else "no lyrics"))
        else:
            clips = cut_clips(phrase, regions, judge)
        unsung_reason = ledger.WRONG_SHEET if wrong_sheet else ledger.NOT_SUNG
        words = tuple(ledger.account_for_words(phrase, places, sheet, clips, unsung_reason))
        ledger.write_ledger(self._files.ledger, ledger.Ledger(clips, words, wrong_sheet))
        write_phrase(self._files.labels, phrase)
        if job.sheet or job.edit:
            write_textgrid(self._files.textgrid, phrase)

    def _run_aligner(self, sheet: Sheet, regions: list[Span], aligner: Aligner) -> "Alignment":
        import torch  # only alignment needs it, and it takes seconds to load

        from svsprep.align.aligner import align_song

        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # as in a worker, so that --jobs changes no label
        try:
            return align_song(self._name, self._audio, sheet, regions, self._job.phone_set, _load_model(aligner))
        finally:
            torch.set_num_threads(threads)

    def _notes(self) -> None:
        labels, track = read_phrase(self._files.labels), tables.read_pitch(self._files.pitch)
        score = transcribe(labels, self._audio, track, self._job.settings.notes)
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
        audio = read_recording(self._job.song.audio)
        score, track = read_phrase(self._files.score), tables.read_pitch(self._files.pitch)
        for id, span in self._kept_clips.items():
            write_clip(self._job.work.dataset, score.cut(id, span.start, span.end), audio, track)
