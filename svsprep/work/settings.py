"""What a user can choose about preparing songs."""

from enum import IntEnum
from pathlib import Path

from pydantic import PositiveInt, field_validator

from svsprep.core.settings import Settings
from svsprep.notes import NoteMethod
from svsprep.pitch import PitchMethod


class Stage(IntEnum):
    SEGMENT = 1
    ALIGN = 2
    SCORE = 3
    REPORT = 4


class PrepareSettings(Settings):
    lexicon: Path | None = None
    phones: Path | None = None
    splits: Path | None = None
    adapt: bool = True
    readapt: bool = False
    front_end: str | None = None
    pitch: PitchMethod = PitchMethod.GUIDED
    notes: NoteMethod = NoteMethod.DECODED
    jobs: PositiveInt | None = None  # all cores

    @field_validator("front_end")
    @classmethod
    def _folder_from_anywhere(cls, source: str | None) -> str | None:
        return str(Path(source).resolve()) if source and Path(source).is_dir() else source
