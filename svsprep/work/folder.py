"""The layout of a work folder, and taking hold of one."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock

from svsprep.core.errors import InputError
from svsprep.core.files import read_text, write_text
from svsprep.core.progress import SILENT, Reporter

FORMAT_VERSION = 1
MARKER = "svsprep-work.json"
_FOLDERS = ("segments", "align", "pitch", "notes", "aligner", "dataset", ".cache")
_FILES = ("clips.csv", "words.csv", "pronunciations.csv", "splits.csv", "report.html")


@dataclass(frozen=True)
class SongFiles:
    segments: Path
    textgrid: Path
    pitch: Path
    notes: Path
    midi: Path
    mix_test: Path
    stem_test: Path  # the same test, of the separated voice
    fingerprint: Path
    voices: Path
    take: Path
    draft: Path
    labels: Path  # the aligned phrase, with the confidences that a TextGrid loses
    ledger: Path
    score: Path  # the same phrase with its notes and tuning


class WorkFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.aligner, self.dataset, self.edits = root / "aligner", root / "dataset", root / "edits"
        self.cache, self.replaced = root / ".cache", self.edits / "replaced-outputs"
        self.audio, self.lexicon = self.cache / "audio", self.cache / "lexicon.tsv"  # copies of the user's files
        self.reference = self.cache / "reference.npy"  # the voice that --singer names
        self.last_run = root / "last-run.json"
        self.clips, self.words, self.pronunciations, self.splits, self.report = (root / name for name in _FILES)

    def files(self, song: str) -> SongFiles:
        return SongFiles(
            segments=self.root / f"segments/{song}.csv",
            textgrid=self.root / f"align/{song}.TextGrid",
            pitch=self.root / f"pitch/{song}.csv",
            notes=self.root / f"notes/{song}.csv",
            midi=self.root / f"notes/{song}.mid",
            mix_test=self.cache / f"mixes/{song}.txt",
            stem_test=self.cache / f"stems/{song}.txt",
            fingerprint=self.cache / f"fingerprints/{song}.npy",
            voices=self.cache / f"voices/{song}.npy",
            take=self.cache / f"takes/{song}.json",
            draft=self.cache / f"drafts/{song}.json",
            labels=self.cache / f"labels/{song}.json",
            ledger=self.cache / f"ledgers/{song}.json",
            score=self.cache / f"scores/{song}.json",
        )

    def corrections(self, song: str) -> Path:
        return self.edits / f"{song}.json"

    def writes(self, path: Path) -> bool:
        """Whether svsprep may replace or remove `path`."""
        parts = path.relative_to(self.root).parts if path.is_relative_to(self.root) else ()
        return bool(parts) and parts[0] in (*_FOLDERS, *_FILES) and ".." not in parts

    def recordings(self) -> dict[str, str]:
        """The digest of each song's recording, as of the last run."""
        return self._state()[0]

    def is_imported(self) -> bool:
        return self._state()[1]

    def _state(self) -> tuple[dict[str, str], bool]:
        marker = self.root / MARKER
        try:
            state = json.loads(read_text(marker))
            if state["format"] > FORMAT_VERSION:
                raise InputError(self.root, f"has format {state['format']}, which needs a newer svsprep")
            return dict(state["recordings"]), bool(state.get("imported"))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(marker, "is damaged; restore it, or copy edits/ to a new work folder") from error

    def record(self, recordings: dict[str, str], settings: dict[str, object], *, imported: bool = False) -> None:
        state = {"format": FORMAT_VERSION, "imported": imported, "settings": settings, "recordings": recordings}
        write_text(self.root / MARKER, json.dumps(state, indent=1) + "\n")


@contextmanager
def open_work(root: Path, *, wait: bool = False, reporter: Reporter = SILENT) -> Iterator[WorkFolder]:
    """The folder, made if need be, for this caller alone."""
    work = WorkFolder(root)
    if root.is_file():
        raise InputError(root, "is a file, not a folder")
    if (root / MARKER).exists():
        work.recordings()
    elif theirs := [name for name in (*_FOLDERS, *_FILES) if (root / name).exists()]:
        raise InputError(root, f"is not a work folder, and its {theirs[0]} would be overwritten; choose another")
    root.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(root / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        if not wait:
            raise InputError(root, "is in use by another svsprep command") from None
        reporter.message(f"Waiting for another svsprep command to finish with {root}")
        lock = filelock.FileLock(root / ".lock").acquire()
    with lock:
        if not (root / MARKER).exists():
            work.record({}, {})
        work.edits.mkdir(exist_ok=True)
        _remove_partial_files(root)
        yield work


def _remove_partial_files(root: Path) -> None:
    """What a killed run was in the middle of writing."""
    pattern = f".{'?' * 32}.partial*"
    for path in [*root.glob(pattern), *(path for name in _FOLDERS for path in (root / name).rglob(pattern))]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
