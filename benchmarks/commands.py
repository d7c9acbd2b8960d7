"""Time every command, with the peak memory of its largest process, on a small and a large input.

python -m benchmarks.commands DATA_FOLDER [--sizes small large] [--only COMMAND...] [--keep DIR]

The small input is two verses of `gita` and the large one all 241. Each stage's command starts from an empty folder.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from svsprep.core.audio import read_audio
from svsprep.core.files import read_text, write_text
from svsprep.work.songs import find_songs

SONGS = {"small": 2, "large": None}
TRAINING_MINUTES = {"small": 0.5, "large": 2}
SUNG_LINES = {"small": 1, "large": 20}
POLL_S = 0.05


@dataclass(frozen=True)
class Case:
    name: str
    arguments: list[str | Path]
    audio_s: float | None = None  # how much it reads or sings


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float


def measure(arguments: list[str | Path], folder: Path) -> Cost:
    """Workers count too, so the process tree is sampled. A peak that lasts under 50 ms can be missed."""
    command, log_path = [sys.executable, "-m", "svsprep", *map(str, arguments)], folder / "log.txt"
    cpu, peak, started = {}, 0, time.perf_counter()
    with log_path.open("wb") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        root = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for member in (root, *root.children(recursive=True)):
                    cpu[member.pid] = sum(member.cpu_times()[:2])
                    peak = max(peak, member.memory_info().rss)
            with suppress(subprocess.TimeoutExpired):
                process.wait(POLL_S)
    if process.returncode:
        print(f"{shlex.join(command)} exited with {process.returncode}:\n{read_text(log_path)}", file=sys.stderr)
        if process.returncode != 1:
            sys.exit(2)
    return Cost(time.perf_counter() - started, sum(cpu.values()), peak / 1e6)


def cases(data: Path, size: str, folder: Path) -> Iterator[Case]:
    """In order: `train` needs `prepare`, and `synth` needs both."""
    songs, work, voice = folder / "songs", folder / "work", folder / "voice"
    songs.mkdir(parents=True)
    seconds = 0.0
    for song in find_songs(data / "gita/songs")[0][: SONGS[size]]:
        seconds += read_audio(song.audio).duration
        for path in filter(None, (song.audio, song.sheet)):
            shutil.copyfile(path, songs / path.name)
    if size == "small":
        yield Case("--help", ["--help"])
        yield Case("quickstart", ["quickstart", "-o", folder / "quickstart"])
    yield Case("g2p", ["g2p", "दिल"] if size == "small" else ["g2p", "--songs", songs])
    yield Case("segment", ["segment", songs, "-o", folder / "segment"], seconds)
    for stage in ("align", "score"):
        yield Case(f"{stage} --no-adapt", [stage, songs, "-o", folder / stage, "--no-adapt"], seconds)
    yield Case("prepare", ["prepare", songs, "-o", work], seconds)
    yield Case("prepare again, nothing changed", ["prepare", songs, "-o", work], seconds)
    minutes = str(TRAINING_MINUTES[size])
    yield Case(f"train --minutes {minutes}", ["train", work, "-o", voice, "--minutes", minutes])
    if voice.exists():
        lines = read_text(work / "dataset/transcriptions.txt").splitlines()[: SUNG_LINES[size]]
        write_text(score := folder / "transcriptions.txt", "\n".join(lines))
        length = sum(float(duration) for line in lines for duration in line.split("|")[5].split())
        yield Case("synth", ["synth", voice, score, "-o", folder / "sung"], length)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", nargs="+", choices=list(SONGS), default=list(SONGS))
    parser.add_argument("--only", nargs="+", metavar="COMMAND", help="train needs prepare, and synth needs both")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder in which to leave the results")
    options = parser.parse_args()
    print("| Command | Input | Time | CPU time | Times real time | Peak memory |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.sizes:
            folder = (options.keep or Path(scratch)) / size
            for case in cases(options.data, size, folder):
                if options.only and case.name.split()[0].lstrip("-") not in options.only:
                    continue
                cost = measure(case.arguments, folder)
                speed = f"{case.audio_s / cost.wall_s:.1f}" if case.audio_s else ""
                times = f"{cost.wall_s:.1f} s | {cost.cpu_s:.1f} s"
                print(f"| {case.name} | {size} | {times} | {speed} | {cost.peak_mb:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
