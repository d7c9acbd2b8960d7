"""Time `prepare` on a large work folder: with nothing changed, after one sheet changes, and after one correction.

The folder holds copies of four generated songs of about 30 s. It is filled by copying their results, not by labelling.

python -m benchmarks.rerun [--songs N] [--keep FOLDER]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from svsprep import api
from svsprep.clips.records import Status
from svsprep.demo import write_demo_songs
from svsprep.formats.records import read_phrase
from svsprep.work.cache import Stamp
from svsprep.work.corrections import Correction, write_corrections
from svsprep.work.folder import WorkFolder
from svsprep.work.ledger import read_ledger
from svsprep.work.steps import SongSteps

SETTINGS = api.PrepareSettings(adapt=False, jobs=1)


def fill(folder: Path, count: int) -> None:
    originals, model = write_demo_songs(folder / "originals", 4, 8), WorkFolder(folder / "model")
    api.prepare(folder / "originals", model.root, SETTINGS)
    (folder / "songs").mkdir()
    for index in range(count):
        song = originals[index % len(originals)]
        name = f"{song.audio.stem}-{index}"
        os.link(song.audio, folder / f"songs/{name}.wav")
        (folder / f"songs/{name}.txt").write_bytes(song.sheet.read_bytes() + b"\n" * index)
    random = np.random.default_rng(0)

    def copy_step(steps: SongSteps, step: str) -> None:
        job = steps._job
        name, original, outputs = job.song.name, job.song.name.rpartition("-")[0], []
        for source in Stamp(model, step, original).outputs():
            outputs.append(target := job.work.root / str(source.relative_to(model.root)).replace(original, name))
            target.parent.mkdir(parents=True, exist_ok=True)
            if source.parent.name == "fingerprints":
                np.save(target, random.integers(2**32, size=len(np.load(source)), dtype=np.uint32))
            elif source.suffix == ".json":
                target.write_bytes(source.read_bytes().replace(original.encode(), name.encode()))
            else:
                os.link(source, target)
        job.stamp(step)._write(job.keys[step], outputs)

    with patch.object(SongSteps, "run", copy_step):
        result = api.prepare(folder / "songs", folder / "work", SETTINGS)
    hours = sum(originals[index % len(originals)].phrase.duration for index in range(count)) / 3600
    print(f"{len(result.songs)} songs, {hours:.1f} hours, {sum(result.clips.values())} clips")


def timed(name: str, *arguments: str | Path) -> None:
    started, before = time.perf_counter(), os.times()
    done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", check=True)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    summary = done.stdout.partition("\n")[0]
    print(f"| {name} | {time.perf_counter() - started:.1f} s | {cpu:.1f} s | {summary} |", flush=True)


def measure(folder: Path) -> None:
    work, song = WorkFolder(folder / "work"), "song-1-0"
    prepare = ("-m", "svsprep", "prepare", folder / "songs", "-o", work.root, "--no-adapt")
    print("| | Wall | CPU | |\n|---|---|---|---|")
    timed("Nothing changed", *prepare)
    clip = read_ledger(work.files(song).ledger).clips[0]
    phrase = read_phrase(work.files(song).score).cut(clip.id, clip.start, clip.end)
    write_corrections(work.corrections(song), [Correction(work.recordings()[song], Status.DROPPED, phrase)])
    script = "import sys, pathlib, svsprep.work.reopening as r; r.apply_corrections(pathlib.Path(sys.argv[1]))"
    timed("One correction", "-c", script, work.root)
    assert f"{clip.id}|" not in (work.dataset / "transcriptions.txt").read_text(encoding="utf-8")
    with (folder / f"songs/{song}.txt").open("a", encoding="utf-8") as sheet:
        sheet.write("नहीं गाया\n")
    timed("One sheet changed", *prepare)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used")
    parser.add_argument("--songs", type=int, default=1300)
    parser.add_argument("--keep", type=Path, help="a new folder to work in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        fill(options.keep or Path(scratch), options.songs)
        measure(options.keep or Path(scratch))


if __name__ == "__main__":
    main()
