"""The singer's F0. The trackers load on first use, so that importing this is quick."""

from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from svsprep.core.audio import Audio
    from svsprep.core.f0 import PitchTrack


class PitchMethod(StrEnum):
    GUIDED = "guided"
    PRAAT = "praat"


def track_pitch(audio: "Audio", method: PitchMethod = PitchMethod.GUIDED) -> "PitchTrack":
    """F0 every 10 ms, from time 0 to the audio's end."""
    if PitchMethod(method) is PitchMethod.PRAAT:
        from svsprep.core.f0 import praat_pitch

        return praat_pitch(audio)
    from svsprep.pitch.guided import guided_pitch

    return guided_pitch(audio)
