"""One run over a work folder: find what is stale, and redo only that."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from svsprep.core.errors import InputError
from svsprep.core.files import file_digest
from svsprep.core.progress import Reporter
from svsprep.core.sheet import Sheet
from svsprep.text.language import Language
from svsprep.text.sheets import read_sheet, unknown_words
from svsprep.work import aligners
from svsprep.work.cache import Stamp
from svsprep.work.collection import OUTPUTS
from svsprep.work.edits import adopt_changed_textgrids, find_edits
from svsprep.work.folder import WorkFolder
from svsprep.work.settings import PrepareSettings, Stage
from svsprep.work.songs import Song, listed
from svsprep.work.steps import STEPS, Job
from svsprep.work.workers import run_tasks

_MOST_UNKNOWN_WORDS = 10  # named for each sheet
_TASK_NAMES = {Stage.SEGMENT: "Finding the singing", Stage.ALIGN: "Aligning"}


class Run:
    def __init__(self, work: WorkFolder, settings: PrepareSettings, language: Language, reporter: Reporter) -> None:
        self._work, self._settings, self._language, self._reporter = work, settings, language, reporter
        self.jobs: dict[str, Job] = {}  # the songs that have not failed
        self.recordings: dict[str, str] = {}
        self.failures: dict[str, str] = {}
        self.remarks: list[str] = []
        self.redone: set[str] = set()

    def remark(self, *remarks: str) -> None:
        for remark in remarks:
            self.remarks.append(remark)
            self._reporter.message(remark)

    def fail(self, song: str, cause: str) -> None:
        self.failures[song] = cause
        self._reporter.message(f"failed: {cause}")

    def take_songs(self, songs: Sequence[Song], *, whole_folder: bool) -> None:
        """Make these the folder's songs, and remove the results of any others."""
        with ThreadPoolExecutor(4) as pool:
            self.recordings = dict(zip((song.name for song in songs), pool.map(_digest, songs), strict=True))
        earlier = self._work.recordings()
        gone = [name for name in earlier if name not in self.recordings]
        present = set(self.recordings.values())
        lost = [name for name in gone if earlier[name] not in present]
        if any(self._work.files(name).segments.exists() for name in lost) and (
            not whole_folder or len(lost) == len(earlier)
        ):
            cause = f"holds the results of other songs ({listed(lost, 3)}), which this would remove"
            raise InputError(self._work.root, f"{cause}. Give the folder with all of the songs, or another -o")
        for name in gone:
            self._discard(name, list(STEPS))
        if gone:
            self._reporter.message(f"Removed the results of songs that have gone: {listed(gone)}")
        self._work.record(self.recordings, self._settings.model_dump(mode="json"))
        phone_set = self._language.phone_set
        self.jobs = {s.name: Job(self._work, s, self.recordings[s.name], self._settings, phone_set) for s in songs}

    def read_labels(self) -> None:
        """Read every sheet and correction before the slow work, so that the user hears of a fault at once."""
        phone_set = self._language.phone_set
        adopt_changed_textgrids(self._work, list(self.jobs), phone_set, self._reporter)
        edits, remarks = find_edits(self._work, self.recordings)
        self.remark(*remarks)
        for name, job in list(self.jobs.items()):
            try:
                if edit := edits.get(name):
                    edit.read(phone_set)
                self.jobs[name] = replace(job, sheet=self._read_sheet(job.song), edit=edit)
            except InputError as error:
                self._drop(name, str(error), [step for step in STEPS if step not in ("segment", "pitch")])
        if alone := [name for name, job in self.jobs.items() if not job.sheet and not job.edit]:
            self.remark(f"Recordings with no lyric sheet, which stay out of the data set: {listed(alone)}")

    def _read_sheet(self, song: Song) -> Sheet | None:
        if song.sheet is None:
            return None
        sheet = read_sheet(song.sheet, self._language)
        if not any(word.pronunciations for word in sheet.words):
            words = listed([word.text for word in sheet.words], 3)
            raise InputError(song.sheet, f"has no word that can be pronounced ({words}); see --lexicon and --phones")
        unknown = [str(error) for error in unknown_words(song.sheet, sheet)]
        self.remark(*unknown[:_MOST_UNKNOWN_WORDS])
        if unknown[_MOST_UNKNOWN_WORDS:]:
            self.remark(f"{song.sheet}: and {len(unknown) - _MOST_UNKNOWN_WORDS} more, which words.csv lists")
        return sheet

    def choose_aligner(self) -> None:
        if aligners.needs_adapting(self._work, self._settings):
            if any(job.sheet or job.edit for job in self.jobs.values()):
                self.advance(Stage.SEGMENT)
            aligners.adapt_aligner(self._work, list(self.jobs.values()), self._settings, self._reporter)
        aligner = aligners.choose_aligner(self._work, self._settings)
        self.jobs = {name: replace(job, aligner=aligner) for name, job in self.jobs.items()}

    def advance(self, until: Stage) -> None:
        """Bring every song up to date as far as `until`."""
        tasks = []
        for name, job in self.jobs.items():
            stale = [step for step in STEPS if STEPS[step] <= until and not job.stamp(step).is_fresh(job.keys[step])]
            if stale:
                later = list(STEPS)[list(STEPS).index(stale[0]) :]
                self._discard(name, [step for step in later if step in stale or STEPS[step] > until])
                tasks.append((job, stale))
                self.redone.add(name)
        if not tasks:
            return
        outcomes = run_tasks(tasks, self._settings.jobs)
        for name, cause in self._reporter.track(_TASK_NAMES.get(until, "Labelling"), outcomes, len(tasks)):
            if cause:
                job = self.jobs[name]
                self._drop(name, cause, [step for step in STEPS if not job.stamp(step).is_fresh(job.keys[step])])

    def _drop(self, song: str, cause: str, steps: Sequence[str]) -> None:
        del self.jobs[song]
        self.fail(song, cause)
        self._discard(song, steps)

    def _discard(self, song: str, steps: Sequence[str]) -> None:
        """The collection's outputs go first, so that they never name a file that has gone."""
        stamps = [Stamp(self._work, step, song) for step in steps]
        if any(stamp.is_finished() for stamp in stamps):
            stamps[:0] = [Stamp(self._work, name) for name in OUTPUTS]
        for stamp in stamps:
            stamp.discard(self._reporter)


def _digest(song: Song) -> str:
    try:
        return file_digest(song.audio)
    except OSError:
        return ""  # reading the audio will fail too, and say why
