"""The work done on one song. A step reads the files of the steps before it, so any process can take it up."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from svsprep import singers
from svsprep.clips.records import Doubt, Status
from svsprep.core.audio import Audio, read_audio, read_recording, write_audio
from svsprep.core.errors import InputError
from svsprep.core.files import replacing
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Phrase, Span
from svsprep.core.sheet import Sheet
from svsprep.formats import tables
from svsprep.formats.dataset import clip_files, write_clip
from svsprep.formats.midi import write_midi
from svsprep.formats.opencpop import format_line
from svsprep.formats.records import read_phrase, write_phrase
from svsprep.formats.textgrid import write_textgrid
from svsprep.notes import transcribe
from svsprep.notes.refit import carry_notes
from svsprep.pitch import track_pitch
from svsprep.report.summary import song_figures
from svsprep.segment import find_regions
from svsprep.takes import measure_take, read_take, write_take
from svsprep.work import labelling, ledger, mixes, voices
from svsprep.work.cache import Stamp, code_key, content_key
from svsprep.work.draft import Draft, read_draft, write_draft
from svsprep.work.edits import Edits, check_fit
from svsprep.work.folder import SongFiles, WorkFolder
from svsprep.work.settings import PrepareSettings, Stage
from svsprep.work.songs import Song
from svsprep.work.summaries import Summary, write_summary

if TYPE_CHECKING:
    from svsprep.align.aligner import Alignment
    from svsprep.align.model import AcousticModel

ANALYSIS_RATE = 16000
# In the order in which they run, each with the stage that first needs it.
STEPS = {
    "survey": Stage.SEGMENT,
    "copy": Stage.SEGMENT,
    "take": Stage.SEGMENT,
    "segment": Stage.SEGMENT,
    "pitch": Stage.SCORE,
    "align": Stage.ALIGN,
    "hear": Stage.ALIGN,
    "label": Stage.ALIGN,
    "notes": Stage.SCORE,
    "clips": Stage.SCORE,
}
SCREENING = ("survey", "hear")  # only `prepare` runs these, and other steps depend on its verdict, not on them
LABELLING = ("label", "notes", "clips")  # all that a correction changes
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
    sheet_digest: str = ""
    edits: Edits = field(default_factory=Edits)
    aligner: Aligner | None = None
    separator: mixes.SeparatorChoice | None = None  # if it is to be separated
    doubts: tuple[Doubt, ...] = ()  # about who sings
    note: str = ""  # what to know about all of its clips
    settled: Mapping[str, str] = field(default_factory=dict)  # the keys of steps whose outputs stand as they are

    @cached_property
    def keys(self) -> dict[str, str]:
        keys = dict(self.settled)

        def key(step: str, *parts: object) -> str:
            return keys.get(step) or keys.setdefault(step, content_key(*parts))

        key("survey", self.recording, code_key(*mixes.MIX_TEST_CODE, "singers/duplicates.py"))
        copy = key("copy", self.recording, self.separator and self.separator.digest)
        audio = (copy, self.song.name, code_key("core", "formats", "work/steps.py"))
        segment, take = key("segment", audio, code_key("segment.py")), key("take", audio, code_key("takes.py"))
        pitch = key("pitch", audio, self.settings.pitch, code_key("pitch"))
        lyrics = self.sheet and self.aligner and (self.sheet_digest, self.aligner.digest)
        align = key("align", segment, lyrics, self.phone_set, code_key("align", "work/draft.py"))
        code = code_key(*_LABELLING_CODE, "work/ledger.py", "work/splicing.py")
        filed = self.edits.file and self.edits.file.digest
        key("hear", align, filed, self.has_lyrics, code, code_key(*voices.HEARING_CODE))
        label = key("label", align, take, self.edits.digest, self.doubts, code)
        notes = key("notes", label, pitch, self.settings.notes, code_key("notes"))
        key("clips", notes, code_key("report/records.py", "report/summary.py", "work/summaries.py"))
        return keys

    @property
    def files(self) -> SongFiles:
        return self.work.files(self.song.name)

    @property
    def has_lyrics(self) -> bool:
        return bool(self.sheet or self.edits)

    @property
    def copy(self) -> Path:
        return self.work.audio / (self.song.name + (".flac" if self.separator else self.song.audio.suffix.lower()))

    @property
    def voice(self) -> Path:
        """What every step after `copy` hears."""
        return self.copy if self.separator else self.song.audio

    def stamp(self, step: str) -> Stamp:
        return Stamp(self.work, step, self.song.name)

    def is_fresh(self, step: str) -> bool:
        return step in self.settled or self.stamp(step).is_fresh(self.keys[step])


@lru_cache(maxsize=1)
def load_aligner(aligner: Aligner) -> "AcousticModel":
    from svsprep.align.model import AcousticModel

    return AcousticModel.load(aligner.folder)


def unreviewed_song(job: Job) -> labelling.Unreviewed:
    files = job.files
    draft, regions = read_draft(files.draft), tables.read_segments(files.segments)
    for correction in job.edits.corrections:
        check_fit(job.work.corrections(job.song.name), correction.phrase, draft.phrase.end)
    song = labelling.before_review(draft, job.edits.file, regions, read_take(files.take).ruin, job.phone_set)
    return replace(song, doubts=job.doubts)


@contextmanager
def _one_thread() -> Iterator[None]:
    """As in a worker, so that --jobs changes no label."""
    import torch  # it takes seconds to load, and most steps do without it

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


class SongSteps:
    """One method for each of `STEPS`. They share the decoded audio."""

    def __init__(self, job: Job) -> None:
        self._job, self._name, self._files = job, job.song.name, job.files

    @cached_property
    def _audio(self) -> Audio:
        return read_recording(self._job.voice, ANALYSIS_RATE)

    @cached_property
    def _draft(self) -> Draft:
        return read_draft(self._files.draft)

    @property
    def _has_labels(self) -> bool:
        return bool(self._draft.sheet.lines or self._draft.imported_from or self._job.edits)

    def run(self, step: str) -> None:
        self._job.stamp(step).make(self._job.keys[step], self._outputs(step), getattr(self, f"_{step}"))

    def _outputs(self, step: str) -> list[Path]:
        files = self._files
        if step == "clips":
            dataset = self._job.work.dataset
            return [files.summary, *(path for id in self._kept_clips for path in clip_files(dataset, id))]
        if step == "label":
            return [files.labels, files.ledger, *([files.textgrid] if self._has_labels else [])]
        return {
            "segment": [files.segments],
            "take": [files.take],
            "pitch": [files.pitch],
            "survey": [files.mix_test, files.fingerprint],
            "copy": [self._job.copy, *([files.stem_test] if self._job.separator else [])],
            "hear": [files.voices] if self._job.has_lyrics else [],
            "align": [files.draft],
            "notes": [files.score, files.notes, files.midi],
        }[step]

    def _segment(self) -> None:
        if not (regions := find_regions(self._audio)):
            raise InputError(self._job.song.audio, "is silent, apart from noise or clicks")
        tables.write_segments(self._files.segments, regions)

    def _take(self) -> None:
        write_take(self._files.take, measure_take(read_recording(self._job.voice)))

    def _pitch(self) -> None:
        tables.write_pitch(self._files.pitch, track_pitch(self._audio, self._job.settings.pitch))

    def _survey(self) -> None:
        audio = read_recording(self._job.song.audio, ANALYSIS_RATE)
        voices.write_array(self._files.fingerprint, singers.fingerprint(audio))
        with _one_thread():
            mixes.write_mix_test(self._files.mix_test, audio)

    def _copy(self) -> None:
        job = self._job
        if job.separator:
            vocals = mixes.load_separator(job.separator)(read_recording(job.song.audio)).vocals
            write_audio(job.copy, vocals)
            mixes.write_mix_test(self._files.stem_test, vocals)
        else:
            with replacing(job.copy) as scratch:
                shutil.copyfile(job.song.audio, scratch)

    def _hear(self) -> None:
        if self._job.has_lyrics:
            clips = [clip for clip in unreviewed_song(self._job).clips if clip.status is not Status.DROPPED]
            with _one_thread():
                voices.write_voices(self._files.voices, self._audio, clips)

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
        from svsprep.align.aligner import align_song

        with _one_thread():
            return align_song(self._name, self._audio, sheet, regions, self._job.phone_set, load_aligner(aligner))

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
        score = read_phrase(self._files.score)
        phrases = [score if id == score.id else score.cut(id, c.start, c.end) for id, c in self._kept_clips.items()]
        if phrases:
            vars(self).pop("_audio", None)  # makes room for the recording at its own rate
            imported = self._draft.imported_from
            audio = (read_audio if imported else read_recording)(self._job.voice)  # a set's clips keep their levels
            track = tables.read_pitch(self._files.pitch)
            for phrase in phrases:
                write_clip(self._job.work.dataset, phrase, audio, track)
        lines = {phrase.id: format_line(phrase.shifted(-phrase.start)) for phrase in phrases}
        figures = song_figures(score, self._kept_clips.values(), tables.read_segments(self._files.segments))
        write_summary(self._files.summary, Summary(lines, figures))


def given_tuning(draft: Phrase) -> float | None:
    """Imported notes come with theirs."""
    return draft.tuning if draft.notes else None
