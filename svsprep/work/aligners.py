"""Which acoustic model labels the songs: the shipped one, or the one adapted to this singer in `aligner/`."""

import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path

from svsprep.align import SHIPPED_MODEL
from svsprep.core.audio import read_audio
from svsprep.core.errors import InputError
from svsprep.core.f0 import ANALYSIS_RATE
from svsprep.core.files import file_digest
from svsprep.core.progress import Reporter
from svsprep.core.records import Phrase
from svsprep.core.sheet import Sheet
from svsprep.formats.tables import read_segments
from svsprep.work.cache import content_key
from svsprep.work.edits import check_fit
from svsprep.work.folder import WorkFolder
from svsprep.work.job import Aligner, Job
from svsprep.work.labelling import teaching
from svsprep.work.settings import PrepareSettings


def needs_adapting(work: WorkFolder, settings: PrepareSettings) -> bool:
    if not settings.adapt:
        return False
    if settings.readapt or not work.aligner.is_dir():
        return True
    if settings.front_end and settings.front_end != _front_end_of(work.aligner):
        raise InputError(work.aligner, f"was adapted without the front end {settings.front_end}; add --readapt")
    return False


def _front_end_of(folder: Path) -> str | None:
    from svsprep.align.model import AcousticModel

    return AcousticModel.load(folder).info.front_end


def choose_aligner(work: WorkFolder, settings: PrepareSettings) -> Aligner:
    folder = work.aligner if settings.adapt and work.aligner.is_dir() else SHIPPED_MODEL
    return Aligner(folder, content_key([file_digest(path) for path in sorted(folder.glob("model.*"))]))


def _truth(job: Job) -> tuple[Phrase, ...] | None:
    """None for a correction that overruns its recording: it fails the song later, and must not be learnt first."""
    try:
        phrases = teaching(job.edits, job.phone_set)
        seconds = read_audio(job.song.audio, ANALYSIS_RATE).duration if phrases else 0
        for phrase in phrases:
            check_fit(job.song.audio, phrase, seconds)
    except InputError:
        return None
    return phrases


def adapt_aligner(work: WorkFolder, jobs: Sequence[Job], settings: PrepareSettings, reporter: Reporter) -> None:
    """Adapt the shipped model to songs that have been segmented, with their corrections as truth."""
    labelled = [(job, truth) for job in jobs if job.has_lyrics and (truth := _truth(job)) is not None]
    if not labelled:
        return
    from svsprep.align.adaptation import AdaptationSong, AdaptSettings, adapt
    from svsprep.align.model import AcousticModel

    songs = [
        AdaptationSong(job.voice, job.sheet or Sheet(()), read_segments(job.files.segments), truth)
        for job, truth in labelled
    ]
    adapting = AdaptSettings(front_end=settings.front_end)
    model = adapt(AcousticModel.load(SHIPPED_MODEL), songs, jobs[0].phone_set, adapting, reporter)
    if model is None:  # so that it adapts once the sheets are put right
        return
    new, old = (work.root / f".{uuid.uuid4().hex}.partial" for _ in range(2))
    model.save(new)
    if work.aligner.exists():
        work.aligner.rename(old)
    new.rename(work.aligner)
    shutil.rmtree(old, ignore_errors=True)
