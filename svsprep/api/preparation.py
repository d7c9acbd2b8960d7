"""From recordings and lyric sheets to a work folder with a training set."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from svsprep.clips.records import Status
from svsprep.clips.split_files import read_given_splits
from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.phones import PhoneSet
from svsprep.core.progress import SILENT, Reporter
from svsprep.core.songs import find_songs, name_of
from svsprep.formats.tables import read_segments
from svsprep.takes import ADVICE, read_take, songs_by_flaw
from svsprep.text.language import load_language
from svsprep.work import cluster, screening
from svsprep.work.collection import Collection
from svsprep.work.folder import WorkFolder, open_work
from svsprep.work.importing import LabelledRecording, check_recordings
from svsprep.work.ledger import Ledger
from svsprep.work.run import Run
from svsprep.work.settings import PrepareSettings, Stage

_DEFAULTS = PrepareSettings()


@dataclass(frozen=True)
class Preparation:
    """What a work folder holds after a run."""

    work: Path
    stage: Stage
    songs: tuple[str, ...]  # those that finished
    reused: int  # how many of them were up to date already
    failures: dict[str, str]  # the cause, by song
    remarks: tuple[str, ...]
    sung_minutes: float
    usable: bool  # false if no song finished, or if there were lyrics and a data set was asked for but no clip was kept
    separated: list[str] = field(default_factory=list)
    mixes: list[str] = field(default_factory=list)  # the songs that were used with loud backing
    duplicates: list[list[str]] = field(default_factory=list)  # groups of songs that hold the same sound
    flaws: dict[str, list[str]] = field(default_factory=dict)  # the songs that are noisy, echoing or clipped
    advice: dict[str, str] = field(default_factory=dict)  # on recording, by flaw
    clips: dict[str, int] = field(default_factory=dict)  # by status
    minutes: dict[str, float] = field(default_factory=dict)  # by status
    reasons: dict[str, float] = field(default_factory=dict)  # the minutes not kept, most first
    splits: dict[str, int] = field(default_factory=dict)  # kept clips


def prepare(
    songs: Path | str,
    work: Path | str,
    settings: PrepareSettings = _DEFAULTS,
    *,
    until: Stage = Stage.REPORT,
    reporter: Reporter = SILENT,
) -> Preparation:
    """Run every stage up to `until` that is missing or stale. A song that fails is named, and the others finish."""
    songs, work = Path(songs), Path(work)
    if settings.scheduler:  # its workers start in other folders
        songs, work = songs.absolute(), work.absolute()
    _check_request(songs, work, settings)
    found, remarks = find_songs(songs)
    language = load_language(settings.lexicon, settings.phones)
    spellings = {song.name + name_of(Path(song.audio.suffix)): song.name for song in found}
    spellings |= {song.name: song.name for song in found}
    given = read_given_splits(settings.splits, spellings) if settings.splits else {}
    workers = cluster.connect(settings.scheduler, reporter) if settings.scheduler else nullcontext()
    with workers as runner, open_work(work) as folder:
        run = Run(folder, settings, language.phone_set, reporter, runner)
        run.take_songs(found, whole_folder=songs.is_dir())
        run.remark(*remarks)
        if until >= Stage.ALIGN:
            screening.hear_reference(run)
            run.read_labels(language)
        screening.survey(run)
        if until >= Stage.ALIGN:
            run.choose_aligner()
            if settings.check_singer:
                screening.check_voices(run, until)
        return _finish(folder, run, until, given)


def import_recordings(
    recordings: Sequence[LabelledRecording],
    phone_set: PhoneSet,
    work: Path | str,
    *,
    lexicon: Path | None = None,
    jobs: int | None = None,
    reporter: Reporter = SILENT,
) -> Preparation:
    """Make a work folder of clips that have labels already. Each keeps its id, phones and notes, or gains notes."""
    work = Path(work)
    check_recordings(recordings, phone_set)
    _check_outside(work, [lexicon, *{recording.audio for recording in recordings}])
    with open_work(work) as folder:
        run = Run(folder, PrepareSettings(lexicon=lexicon, adapt=False, jobs=jobs), phone_set, reporter)
        run.take_labelled(recordings)
        run.read_labels(None)
        return _finish(folder, run, Stage.REPORT, {r.name: r.split for r in recordings if r.split})


def _finish(folder: WorkFolder, run: Run, until: Stage, splits: Mapping[str, str]) -> Preparation:
    run.advance(until)
    if until < Stage.ALIGN:
        return _outcome(folder, run, until, {})
    collection = run.collect(until, splits)
    return _with_clips(_outcome(folder, run, until, collection.ledgers), collection)


def _check_request(songs: Path, work: Path, settings: PrepareSettings) -> None:
    if not settings.adapt and (settings.readapt or settings.front_end):
        raise SvsprepError("--readapt and --front-end are ways to adapt, so they cannot go with --no-adapt")
    if settings.singer and not settings.check_singer:
        raise SvsprepError("--singer names the voice to check for, so it cannot go with --no-check-singer")
    if settings.singer:
        find_songs(settings.singer)
    if songs.resolve() == work.resolve():
        raise InputError(work, "holds the songs; give -o a folder of its own")
    _check_outside(work, [songs, settings.lexicon, settings.phones, settings.splits, settings.singer])


def _check_outside(work: Path, inputs: Sequence[Path | None]) -> None:
    folder = WorkFolder(work.resolve())
    for path in inputs:
        if path and folder.writes(path.resolve()):
            raise InputError(path, "is among the work folder's outputs, which get replaced; use a copy outside it")


def _outcome(folder: WorkFolder, run: Run, stage: Stage, ledgers: dict[str, Ledger]) -> Preparation:
    finished = tuple(name for name in run.jobs if name not in run.failures)
    sung = sum(
        ledgers.get(name, Ledger(())).sung_seconds(read_segments(folder.files(name).segments)) for name in run.jobs
    )
    reused, failures = len(set(finished) - run.redone), dict(sorted(run.failures.items()))
    flaws = songs_by_flaw({name: read_take(folder.files(name).take) for name in run.jobs})
    outcome = Preparation(folder.root, stage, finished, reused, failures, tuple(run.remarks), sung / 60, bool(finished))
    return replace(
        outcome,
        separated=run.separated,
        mixes=run.mixes,
        duplicates=run.duplicates,
        flaws={str(flaw): names for flaw, names in flaws.items()},
        advice={str(flaw): ADVICE[flaw] for flaw in flaws},
    )


def _with_clips(outcome: Preparation, collection: Collection) -> Preparation:
    minutes, reasons = dict.fromkeys(map(str, Status), 0.0), dict[str, float]()
    for clip in collection.clips:
        minutes[clip.status] += clip.duration / 60
        if reason := clip.reason.partition(":")[0]:
            reasons[reason] = reasons.get(reason, 0) + clip.duration / 60
    has_lyrics = any(ledger.words for ledger in collection.ledgers.values())
    enough = has_lyrics if outcome.stage is Stage.ALIGN else bool(collection.kept) or not has_lyrics
    return replace(
        outcome,
        usable=outcome.usable and enough,
        clips={str(status): sum(clip.status is status for clip in collection.clips) for status in Status},
        minutes=minutes,
        reasons=dict(sorted(reasons.items(), key=lambda item: -item[1])),
        splits=dict(Counter(collection.splits[clip.id] for clip in collection.kept).most_common()),
    )
