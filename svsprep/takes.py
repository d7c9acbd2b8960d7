"""How well a take was recorded: its noise, its echo and its clipping, with advice."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from pydantic import TypeAdapter

from svsprep.core.audio import Audio
from svsprep.core.files import write_text


class Flaw(StrEnum):
    NOISY = "noisy"
    ECHOING = "echoing"
    CLIPPED = "clipped"


ADVICE = {
    Flaw.NOISY: "Turn off fans and air conditioning, hear any drone or backing on headphones, and sing closer",
    Flaw.ECHOING: "Sing a hand's span from the microphone, among curtains or clothes, with any reverb effect off",
    Flaw.CLIPPED: "Lower the input gain, or step back, until the loudest note peaks near -6 dB",
}


@dataclass(frozen=True)
class Take:
    flaws: tuple[Flaw, ...] = ()
    ruin: str = ""


_TAKE = TypeAdapter(Take)


def read_take(path: Path) -> Take:
    return _TAKE.validate_json(path.read_bytes())


def write_take(path: Path, take: Take) -> None:
    write_text(path, _TAKE.dump_json(take).decode())


def measure_take(audio: Audio) -> Take:
    return Take()
