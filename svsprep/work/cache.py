"""Knowing which outputs are up to date, by the content of what they were made from."""

import hashlib
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import pydantic

from svsprep.core.audio import AUDIO_SUFFIXES
from svsprep.core.files import file_digest, replacing, write_text
from svsprep.core.progress import Reporter
from svsprep.work.folder import WorkFolder

T = TypeVar("T")

_PACKAGE = Path(__file__).parents[1]
_COMPILED = (".pyc", ".nbi", ".nbc")


def content_key(*parts: object) -> str:
    """Each part's `repr` must show all of its content."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def code_key(*modules: str) -> str:
    """Part of every key, so that an upgrade redoes the stages that it changed and no others."""
    paths = [_PACKAGE / module for module in modules]
    files = (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
    return content_key([file_digest(file) for file in files if file.is_file() and file.suffix not in _COMPILED])


def _fingerprint(path: Path) -> str:
    """Nobody corrects a work folder's audio by hand, and reading it all would make a rerun slow."""
    return str(path.stat().st_size) if path.suffix in AUDIO_SUFFIXES else file_digest(path)


class _Record(pydantic.BaseModel):
    key: str = ""
    files: dict[str, str] = {}  # fingerprints by path in the work folder


@dataclass(frozen=True)
class Stamp:
    """What one step last wrote for one song, and from what."""

    work: WorkFolder
    step: str
    song: str = "all"

    @property
    def _path(self) -> Path:
        return self.work.cache / f"stamps/{self.step}/{self.song}.json"

    def _read(self) -> _Record:
        try:
            return _Record.model_validate_json(self._path.read_bytes())
        except (FileNotFoundError, pydantic.ValidationError):
            return _Record()

    def _write(self, key: str, files: Iterable[Path]) -> None:
        prints = {path.relative_to(self.work.root).as_posix(): _fingerprint(path) if key else "" for path in files}
        write_text(self._path, _Record(key=key, files=prints).model_dump_json())

    def _files(self, record: _Record) -> dict[Path, str]:
        paths = {self.work.root / name: fingerprint for name, fingerprint in record.files.items()}
        return {p: fingerprint for p, fingerprint in paths.items() if self.work.writes(p)}

    def key(self) -> str:
        """Empty unless the step has finished."""
        return self._read().key

    def outputs(self) -> list[Path]:
        return list(self._files(self._read()))

    def is_fresh(self, key: str) -> bool:
        record = self._read()
        return record.key == key and all(p.is_file() and _fingerprint(p) == f for p, f in self._files(record).items())

    def was_changed(self, path: Path) -> bool:
        """Whether someone else has written to this output."""
        fingerprint = self._files(self._read()).get(path)
        return bool(fingerprint) and path.is_file() and _fingerprint(path) != fingerprint

    def make(self, key: str, outputs: list[Path], write: Callable[[], None]) -> None:
        self._write("", outputs)  # so that what a killed run leaves can be found
        write()
        self._write(key, outputs)

    def remember(self, key: str, kind: type[T], compute: Callable[[], T]) -> T:
        """A small result that covers every song, computed only if `key` has changed."""
        path, adapter = self.work.cache / f"{self.step}.json", pydantic.TypeAdapter(kind)
        if not self.is_fresh(key):
            self.make(key, [path], lambda: write_text(path, adapter.dump_json(compute()).decode()))
        return adapter.validate_json(path.read_bytes())

    def discard(self, reporter: Reporter) -> None:
        """Remove the outputs. One that somebody has changed is saved under `edits/` first."""
        for path, fingerprint in self._files(self._read()).items():
            if fingerprint and path.is_file() and not path.is_relative_to(self.work.cache):
                self._save_if_changed(path, fingerprint, reporter)
            path.unlink(missing_ok=True)
        self._path.unlink(missing_ok=True)

    def _save_if_changed(self, path: Path, fingerprint: str, reporter: Reporter) -> None:
        if _fingerprint(path) != fingerprint:
            name = path.with_stem(f"{path.stem}.{file_digest(path)[:8]}").relative_to(self.work.root)
            with replacing(saved := self.work.replaced / name) as scratch:
                shutil.copyfile(path, scratch)
            reporter.message(f"{path} was changed by hand, but it is an output. Your version is now {saved}")
