"""One run over a work folder: find what is stale, and redo only that."""

import shutil
from collections.abc import Collection as Names
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from svsprep.core.errors import InputError
from svsprep.core.files import file_digest, replacing
from svsprep.core.phones import PhoneSet
from svsprep.core.progress import Reporter
from svsprep.core.sheet import Sheet
from svsprep.text.language import Language
from svsprep.text.sheets import read_sheet, unknown_words
from svsprep.work import aligners
from svsprep.work.cache import Stamp
from svsprep.work.collection import OUTPUTS, Collection
from svsprep.work.edits import Edits, adopt_changed_textgrids, find_edits
from svsprep.work.folder import WorkFolder
from svsprep.work.importing import Importer, LabelledRecording
from svsprep.work.last_run import UNFINISHED, LastRun, write_last_run
from svsprep.work.settings import PrepareSettings, Stage
from svsprep.work.songs import Song, listed
from svsprep.work.steps import STEPS, Job
from svsprep.work.workers import run_tasks

_MOST_UNKNOWN_WORDS = 10  # named for each sheet
_TASK_NAMES = {Stage.SEGMENT: "Finding the singing", Stage.ALIGN: "Aligning"}


class Run:
    def __init__(self, work: WorkFolder, settings: PrepareSettings, phone_set: PhoneSet, reporter: Reporter) -> None:
        self._work, self._settings, self._phone_set, self._reporter = work, settings, phone_set, reporter
        self.jobs: dict[str, Job] = {}  # the songs that have not failed
        self.recordings = self._earlier = work.recordings()
        self.failures: dict[str, str] = {}
        self.remarks: list[str] = []
        self.redone: set[str] = set()
        self._resumed = False
        self._lasting_remarks: list[str] = []  # those that only a run with the user's files can make

    def remark(self, *remarks: str, lasting: bool = True, aloud: bool = True) -> None:
        for remark in remarks:
            self.remarks.append(remark)
            self._lasting_remarks += [remark] if lasting else []
            if aloud:
                self._reporter.message(remark)

    def fail(self, song: str, cause: str) -> None:
        self.failures[song] = cause
        self._reporter.message(f"failed: {cause}")

    def take_songs(self, songs: Sequence[Song], *, whole_folder: bool) -> None:
        """Make these the folder's songs, and remove the results of any others."""
        if self._work.is_imported():
            raise InputError(self._work.root, "holds an imported set, which this would remove. Give another -o")
        with ThreadPoolExecutor(4) as pool:
            self.recordings = dict(zip((song.name for song in songs), pool.map(_digest, songs), strict=True))
        present = set(self.recordings.values())
        lost = [name for name, digest in self._earlier.items() if name not in self.recordings and digest not in present]
        if any(self._work.files(name).segments.exists() for name in lost) and (
            not whole_folder or len(lost) == len(self._earlier)
        ):
            cause = f"holds the results of other songs ({listed(lost, 3)}), which this would remove"
            raise InputError(self._work.root, f"{cause}. Give the folder with all of the songs, or another -o")
        if self.recordings != self._earlier:
            self._work.last_run.unlink(missing_ok=True)
        self._remove_all_but(self.recordings)
        self._work.record(self.recordings, self._settings.model_dump(mode="json"))
        self.jobs = {
            s.name: Job(self._work, s, self.recordings[s.name], self._settings, self._phone_set) for s in songs
        }

    def take_labelled(self, recordings: Sequence[LabelledRecording]) -> None:
        """The same for recordings that have labels already."""
        work, names = self._work, {recording.name for recording in recordings}
        if self._earlier and not (work.is_imported() and names & self._earlier.keys()):
            cause = f"holds the results of other songs ({listed(list(self._earlier), 3)}), which this would remove"
            raise InputError(work.root, f"{cause}. Give another -o")
        self._remove_all_but(names)
        adopt_changed_textgrids(work, names, self._phone_set, self._reporter)
        settings, importer = self._settings.model_dump(mode="json"), Importer(work, self._phone_set, self._reporter)
        self.recordings = {name: self._earlier.get(name, "") for name in sorted(names)}
        work.record(self.recordings, settings, imported=True)
        work.last_run.unlink(missing_ok=True)
        for output in OUTPUTS:
            Stamp(work, output).discard(self._reporter)
        for recording in self._reporter.track("Copying the clips", recordings, len(recordings)):
            name = recording.name
            try:
                self.recordings[name], settled = importer.take(recording)
            except InputError as error:
                self._drop(name, str(error), list(STEPS))
                continue
            song = Song(name, work.audio / f"{name}.flac", None)
            self.jobs[name] = Job(work, song, self.recordings[name], self._settings, self._phone_set, settled=settled)
        work.record(self.recordings, settings, imported=True)

    def resume(self, jobs: Mapping[str, Job], last: LastRun) -> None:
        """Go on from the last run, with the songs that it labelled."""
        self.jobs, self.failures, self._resumed = dict(jobs), dict(last.failures), True
        self.remarks, self._lasting_remarks = list(last.remarks), list(last.remarks)
        unfinished = {name: UNFINISHED for name, job in jobs.items() if "clips" not in job.settled}
        write_last_run(self._work, last.model_copy(update={"applied": last.applied | unfinished}))

    def _remove_all_but(self, names: Names[str]) -> None:
        if gone := [name for name in self._earlier if name not in names]:
            for name in gone:
                self._discard(name, list(STEPS))
            self._reporter.message(f"Removed the results of songs that have gone: {listed(gone)}")

    def read_labels(self, language: Language | None) -> None:
        """Read every sheet and correction before the slow work, so that the user hears of a fault at once."""
        adopt_changed_textgrids(self._work, self.jobs, self._phone_set, self._reporter)
        found = find_edits(self._work, self.recordings, self._phone_set, self._earlier)
        self.remark(*found.remarks, lasting=False)
        for name, job in list(self.jobs.items()):
            edits = found.by_song.get(name, Edits())
            try:
                if name in found.faults:
                    raise found.faults[name]
                if edits.file:
                    edits.file.read(self._phone_set)
                self.jobs[name] = replace(job, sheet=language and self._read_sheet(job.song, language), edits=edits)
            except InputError as error:
                self._drop(name, str(error), [step for step in STEPS if step not in ("segment", "take", "pitch")])
        if language and (alone := [name for name, job in self.jobs.items() if not job.sheet and not job.edits]):
            self.remark(f"Recordings with no lyric sheet, which stay out of the data set: {listed(alone)}")

    def _read_sheet(self, song: Song, language: Language) -> Sheet | None:
        if song.sheet is None:
            return None
        sheet = read_sheet(song.sheet, language)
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
            if any(job.sheet or job.edits for job in self.jobs.values()):
                self.advance(Stage.SEGMENT)
            aligners.adapt_aligner(self._work, list(self.jobs.values()), self._settings, self._reporter)
        aligner = aligners.choose_aligner(self._work, self._settings)
        self.jobs = {name: replace(job, aligner=aligner) for name, job in self.jobs.items()}

    def advance(self, until: Stage) -> None:
        """Bring every song up to date as far as `until`."""
        tasks = []
        for name, job in self.jobs.items():
            stale = [step for step in STEPS if STEPS[step] <= until and not job.is_fresh(step)]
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
                self._drop(name, cause, [step for step in STEPS if not job.is_fresh(step)])

    def collect(self, until: Stage, given_splits: Mapping[str, str]) -> Collection:
        """Write the outputs that cover every song, and what a later command needs to correct them."""
        collection = Collection(self._work, list(self.jobs.values()), self._settings, self._phone_set)
        for name, ledger in collection.ledgers.items():
            song = self.jobs[name].song
            if ledger.wrong_sheet and song.sheet:
                self.fail(name, f"{song.sheet}: is the wrong sheet: its words are not what {song.audio.name} sings")
            for remark in ledger.remarks if name in self.redone else ():
                self._reporter.message(remark)
        self.remark(*collection.split(given_splits, self.recordings), lasting=False, aloud=not self._resumed)
        self.failures = dict(sorted(self.failures.items()))
        collection.write(until, self.failures, sorted(self.remarks), self._reporter)
        self._keep_lexicon()
        last = LastRun(
            settings=self._settings,
            phones=dict(self._phone_set.ipa),
            applied={
                name: job.edits.digest if job.stamp("clips").key() or not job.edits else UNFINISHED
                for name, job in self.jobs.items()
            },
            failures=self.failures,
            remarks=self._lasting_remarks,
        )
        write_last_run(self._work, last)
        return collection

    def _keep_lexicon(self) -> None:
        if self._settings.lexicon:
            with replacing(self._work.lexicon) as scratch:
                shutil.copyfile(self._settings.lexicon, scratch)
        else:
            self._work.lexicon.unlink(missing_ok=True)

    def _drop(self, song: str, cause: str, steps: Sequence[str]) -> None:
        self.jobs.pop(song, None)
        self.fail(song, cause)
        self._discard(song, steps)

    def _discard(self, song: str, steps: Sequence[str]) -> None:
        """The collection's outputs go first, so that they never name a file that has gone."""
        stamps = [Stamp(self._work, step, song) for step in steps]
        if any(stamp.key() for stamp in stamps):
            stamps[:0] = [Stamp(self._work, name) for name in OUTPUTS]
        for stamp in stamps:
            stamp.discard(self._reporter)


def _digest(song: Song) -> str:
    try:
        return file_digest(song.audio)
    except OSError:
        return ""  # reading the audio will fail too, and say why
