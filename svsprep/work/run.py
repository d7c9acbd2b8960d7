"""One run over a work folder: find what is stale, and redo only that."""

import shutil
from collections import defaultdict
from collections.abc import Collection as Names
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from svsprep.core.errors import InputError
from svsprep.core.files import replacing
from svsprep.core.phones import PhoneSet
from svsprep.core.progress import Reporter
from svsprep.core.sheet import Sheet
from svsprep.core.songs import Song, listed
from svsprep.text.language import Language
from svsprep.text.sheets import unknown_words
from svsprep.work import aligners
from svsprep.work.cache import Stamp
from svsprep.work.collection import OUTPUTS, Collection
from svsprep.work.edits import Edits, adopt_changed_textgrids, find_edits, follow_renames
from svsprep.work.folder import WorkFolder
from svsprep.work.importing import Importer, LabelledRecording
from svsprep.work.inputs import SheetReader, digest_recordings
from svsprep.work.job import SCREENING, STEPS, Job
from svsprep.work.last_run import UNFINISHED, LastRun, write_last_run
from svsprep.work.settings import PrepareSettings, Stage
from svsprep.work.workers import Runner, run_tasks

_MOST_UNKNOWN_WORDS = 10  # named for each sheet
_WITHOUT_LYRICS = ("survey", "copy", "take", "segment", "pitch")


class Run:
    def __init__(
        self,
        work: WorkFolder,
        settings: PrepareSettings,
        phone_set: PhoneSet,
        reporter: Reporter,
        runner: Runner | None = None,
    ) -> None:
        self._runner = runner or partial(run_tasks, workers=settings.jobs)
        self.work, self.settings, self._phone_set, self._reporter = work, settings, phone_set, reporter
        self.jobs: dict[str, Job] = {}  # the songs that have not failed
        self.recordings = self._earlier = work.recordings()
        self.failures: dict[str, str] = {}
        self.remarks: list[str] = []
        self.redone: set[str] = set()
        self.separated: list[str] = []
        self.mixes: list[str] = []  # the songs that are used with their backing
        self.duplicates: list[list[str]] = []
        self._resumed = False
        self._fresh: defaultdict[str, set[str]] = defaultdict(set)  # by song, the steps that need no second look
        self._lasting_remarks: list[str] = []  # those that only a run with the user's files can make

    def remark(self, *remarks: str, lasting: bool = True, aloud: bool = True) -> None:
        for remark in remarks:
            self.remarks.append(remark)
            self._lasting_remarks += [remark] if lasting else []
            if aloud:
                self._reporter.message(remark)

    def note(self, song: str, note: str) -> None:
        job = self.jobs[song]
        self.jobs[song] = replace(job, note="; ".join(filter(None, [job.note, note])))

    def fail(self, song: str, cause: str) -> None:
        self.failures[song] = cause
        self._reporter.message(f"failed: {cause}")

    def take_songs(self, songs: Sequence[Song], *, whole_folder: bool) -> None:
        """Make these the folder's songs, and remove the results of any others."""
        if self.work.is_imported():
            raise InputError(self.work.root, "holds an imported set, which this would remove. Give another -o")
        self.recordings = digest_recordings(self.work, songs)
        present = set(self.recordings.values())
        lost = [name for name, digest in self._earlier.items() if name not in self.recordings and digest not in present]
        if any(self.work.files(name).segments.exists() for name in lost) and (
            not whole_folder or len(lost) == len(self._earlier)
        ):
            cause = f"holds the results of other songs ({listed(lost, 3)}), which this would remove"
            raise InputError(self.work.root, f"{cause}. Give the folder with all of the songs, or another -o")
        if self.recordings != self._earlier:
            self.work.last_run.unlink(missing_ok=True)
        self._follow_renames()
        self._remove_all_but(self.recordings)
        self.work.record(self.recordings, self.settings.model_dump(mode="json"))
        self.jobs = {s.name: Job(self.work, s, self.recordings[s.name], self.settings, self._phone_set) for s in songs}

    def take_labelled(self, recordings: Sequence[LabelledRecording]) -> None:
        """The same for recordings that have labels already."""
        work, names = self.work, {recording.name for recording in recordings}
        settings, importer = self.settings.model_dump(mode="json"), Importer(work, self._phone_set, self._reporter)
        if self._earlier and not (work.is_imported() and importer.is_mostly(self._earlier, recordings)):
            cause = f"holds the results of other songs ({listed(list(self._earlier), 3)}), which this would remove"
            raise InputError(work.root, f"{cause}. Give another -o")
        self._remove_all_but(names)
        adopt_changed_textgrids(work, names, self._phone_set, self._reporter)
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
                self.drop(name, str(error), list(STEPS))
                continue
            song = Song(name, work.audio / f"{name}.flac", None)
            self.jobs[name] = Job(work, song, self.recordings[name], self.settings, self._phone_set, settled=settled)
        work.record(self.recordings, settings, imported=True)

    def resume(self, jobs: Mapping[str, Job], last: LastRun) -> None:
        """Go on from the last run, with the songs that it labelled."""
        self.jobs, self.failures, self._resumed = dict(jobs), dict(last.failures), True
        self.remarks, self._lasting_remarks = list(last.remarks), list(last.remarks)
        self.duplicates = last.duplicates
        unfinished = {name: UNFINISHED for name, job in jobs.items() if "clips" not in job.settled}
        write_last_run(self.work, last.model_copy(update={"applied": last.applied | unfinished}))

    def _remove_all_but(self, names: Names[str]) -> None:
        if gone := [name for name in self._earlier if name not in names]:
            for name in gone:
                self._discard(name, list(STEPS))
            self._reporter.message(f"Removed the results of songs that have gone: {listed(gone)}")

    def _follow_renames(self) -> None:
        new = {digest: name for name, digest in self.recordings.items() if digest and name not in self._earlier}
        if renamed := {n: new[d] for n, d in self._earlier.items() if n not in self.recordings and d in new}:
            adopt_changed_textgrids(self.work, renamed, self._phone_set, self._reporter)
            follow_renames(self.work, renamed, self._reporter)

    def read_labels(self, language: Language | None) -> None:
        """Read every sheet and correction before the slow work, so that the user hears of a fault at once."""
        adopt_changed_textgrids(self.work, self.jobs, self._phone_set, self._reporter)
        found = find_edits(self.work, self.recordings, self._phone_set, self._earlier)
        self.remark(*found.remarks, lasting=False)
        reader = language and SheetReader(self.work, language)
        for name, job in list(self.jobs.items()):
            edits = found.by_song.get(name, Edits())
            try:
                if name in found.faults:
                    raise found.faults[name]
                if edits.file:
                    edits.file.read(self._phone_set)
                sheet, digest = self._read_sheet(job.song.sheet, reader) if reader and job.song.sheet else (None, "")
                self.jobs[name] = replace(job, sheet=sheet, sheet_digest=digest, edits=edits)
            except InputError as error:
                self.drop(name, str(error), [step for step in STEPS if step not in _WITHOUT_LYRICS])
        if reader:
            reader.forget_others()
            if alone := [name for name, job in self.jobs.items() if not job.has_lyrics]:
                self.remark(f"Recordings with no lyric sheet, which stay out of the data set: {listed(alone)}")

    def _read_sheet(self, path: Path, reader: SheetReader) -> tuple[Sheet, str]:
        sheet, digest = reader.read(path)
        if not any(word.pronunciations for word in sheet.words):
            words = listed([word.text for word in sheet.words], 3)
            raise InputError(path, f"has no word that can be pronounced ({words}); see --lexicon and --phones")
        unknown = [str(error) for error in unknown_words(path, sheet)]
        self.remark(*unknown[:_MOST_UNKNOWN_WORDS])
        if unknown[_MOST_UNKNOWN_WORDS:]:
            self.remark(f"{path}: and {len(unknown) - _MOST_UNKNOWN_WORDS} more, which words.csv lists")
        return sheet, digest

    def choose_aligner(self) -> None:
        if aligners.needs_adapting(self.work, self.settings):
            if any(job.has_lyrics for job in self.jobs.values()):
                self.advance(Stage.SEGMENT)
            aligners.adapt_aligner(self.work, list(self.jobs.values()), self.settings, self._reporter)
        aligner = aligners.choose_aligner(self.work, self.settings)
        self.jobs = {name: replace(job, aligner=aligner) for name, job in self.jobs.items()}

    def advance(self, until: Stage) -> None:
        """Bring every song up to date as far as `until`."""
        steps = [step for step in STEPS if STEPS[step] <= until and step not in SCREENING]
        self.perform(steps, "Finding the singing" if until is Stage.SEGMENT else "Labelling")

    def perform(self, steps: Sequence[str], task: str, songs: Iterable[str] | None = None) -> None:
        """Run those of `steps` that are stale, and remove what any later step made from their outputs."""
        tasks, order = [], [step for step in STEPS if step not in SCREENING]
        for job in [self.jobs[name] for name in (self.jobs if songs is None else songs) if name in self.jobs]:
            fresh = self._fresh[job.song.name]
            fresh.update([step for step in steps if step not in fresh and job.is_fresh(step)])
            if stale := [step for step in steps if step not in fresh]:
                later = order[min((order.index(step) for step in stale if step in order), default=len(order)) :]
                self._discard(job.song.name, [*stale, *(step for step in later if step not in steps)])
                tasks.append((job, stale))
                self.redone.add(job.song.name)
        if not tasks:
            return
        for name, cause in self._reporter.track(task, self._runner(tasks), len(tasks)):
            if cause:
                job = self.jobs[name]
                self.drop(name, cause, [step for step in STEPS if not job.is_fresh(step)])

    def collect(self, until: Stage, given_splits: Mapping[str, str]) -> Collection:
        """Write the outputs that cover every song, and what a later command needs to correct them."""
        collection = Collection(self.work, list(self.jobs.values()), self.settings, self._phone_set)
        for name, ledger in collection.ledgers.items():
            song = self.jobs[name].song
            if ledger.wrong_sheet and song.sheet:
                self.fail(name, f"{song.sheet}: is the wrong sheet: its words are not what {song.audio.name} sings")
            for remark in ledger.remarks if name in self.redone else ():
                self._reporter.message(remark)
        remarks = collection.split(given_splits, self.recordings, self.duplicates)
        self.remark(*remarks, lasting=False, aloud=not self._resumed)
        self.failures = dict(sorted(self.failures.items()))
        collection.write(until, self.failures, sorted(self.remarks), self._reporter)
        self._keep_lexicon()
        last = LastRun(
            settings=self.settings,
            phones=dict(self._phone_set.ipa),
            applied={
                name: job.edits.digest if not job.edits or job.stamp("clips").key() else UNFINISHED
                for name, job in self.jobs.items()
            },
            failures=self.failures,
            remarks=self._lasting_remarks,
            duplicates=self.duplicates,
            doubts={name: job.doubts for name, job in self.jobs.items() if job.doubts},
            notes={name: job.note for name, job in self.jobs.items() if job.note},
        )
        write_last_run(self.work, last)
        return collection

    def _keep_lexicon(self) -> None:
        if self.settings.lexicon:
            with replacing(self.work.lexicon) as scratch:
                shutil.copyfile(self.settings.lexicon, scratch)
        else:
            self.work.lexicon.unlink(missing_ok=True)

    def drop(self, song: str, cause: str, steps: Sequence[str]) -> None:
        self.jobs.pop(song, None)
        self.fail(song, cause)
        self._discard(song, steps)

    def _discard(self, song: str, steps: Sequence[str]) -> None:
        """The collection's outputs go first, so that they never name a file that has gone."""
        self._fresh[song].difference_update(steps)
        stamps = [Stamp(self.work, step, song) for step in steps]
        if any(stamp.key() for stamp in stamps if stamp.step not in SCREENING):
            if "align" in steps and not self._resumed:
                self.work.last_run.unlink(missing_ok=True)  # its doubts were about other clips
            stamps[:0] = [Stamp(self.work, name) for name in OUTPUTS]
        for stamp in stamps:
            stamp.discard(self._reporter)
