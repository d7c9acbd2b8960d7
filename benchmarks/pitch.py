"""Score F0 on MIR-1K, alone and over its backing. Needs the `bench` extra.

python -m benchmarks.pitch DATA_FOLDER [--method guided praat]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from svsprep.core.audio import Audio, read_audio
from svsprep.formats.tables import write_pitch
from svsprep.pitch import PitchMethod, track_pitch

TUNING_SINGERS = ("abjones", "bug", "kenshin", "yifen")
BACKING_DB = -10


def score(data: Path, task: str, truths: Iterable[Path], found: Path) -> dict[str, float]:
    """The scorer's figures for some of a set's truth files."""
    with tempfile.TemporaryDirectory() as folder:
        for truth in truths:
            Path(folder, truth.name).write_bytes(truth.read_bytes())
        command = [sys.executable, data / ".." / "tools" / "score.py", task, folder, found]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def with_backing(voice: Audio, backing: Audio) -> Audio:
    gain = voice.samples.std() / backing.samples.std() * 10 ** (BACKING_DB / 20)
    return Audio(voice.samples + gain * backing.samples, voice.rate)


def measure(data: Path, method: PitchMethod, folder: Path) -> None:
    audio_s = cpu_s = 0.0
    for path in sorted((data / "mir1k" / "voice").iterdir()):
        voice = read_audio(path)
        mix = with_backing(voice, read_audio(data / "mir1k" / "backing" / path.name))
        for row, audio in (("voice", voice), ("mix", mix)):
            began = time.process_time()
            track = track_pitch(audio, method)
            cpu_s, audio_s = cpu_s + time.process_time() - began, audio_s + audio.duration
            write_pitch(folder / row / f"{path.stem}.csv", track)
    truths = sorted((data / "mir1k" / "truth").iterdir())
    unseen = [truth for truth in truths if truth.name.split("_")[0] not in TUNING_SINGERS]
    for row in ("voice", "mix"):
        for singers, files in (("all", truths), ("not tuned on", unseen)):
            figures = score(data, "pitch", files, folder / row)
            print(json.dumps({"method": method, "audio": row, "singers": singers, **figures}), flush=True)
    print(json.dumps({"method": method, "times_real_time": round(audio_s / cpu_s)}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--method", nargs="+", type=PitchMethod, default=list(PitchMethod))
    arguments = parser.parse_args()
    for method in arguments.method:
        with tempfile.TemporaryDirectory() as folder:
            measure(arguments.data, method, Path(folder))


if __name__ == "__main__":
    main()
