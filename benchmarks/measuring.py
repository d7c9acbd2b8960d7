"""The time and memory that a command takes, with its workers."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

Command = Sequence[str | Path]

SVSPREP = (sys.executable, "-m", "svsprep")
LOG = "log.txt"
_POLL_S = 0.05


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float  # of the largest process


def measure(command: Command, folder: Path, *, stdin: Path | None = None, until: str = "") -> Cost:
    """Its output is left in `folder / LOG`. A server is stopped once it has printed `until`.

    The process tree is sampled, so a peak that lasts under 50 ms can be missed.
    """
    words, log_path = list(map(str, command)), folder / LOG
    cpu, peak, started = {}, 0, time.perf_counter()
    with log_path.open("wb") as log, (stdin or Path(os.devnull)).open("rb") as given:
        process = subprocess.Popen(words, stdin=given, stdout=log, stderr=log)
        root = psutil.Process(process.pid)
        while process.poll() is None and not (until and until.encode() in log_path.read_bytes()):
            with suppress(psutil.NoSuchProcess):
                for member in (root, *root.children(recursive=True)):
                    cpu[member.pid] = sum(member.cpu_times()[:2])
                    peak = max(peak, member.memory_info().rss)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_S)
    cost = Cost(time.perf_counter() - started, sum(cpu.values()), peak / 1e6)
    if process.poll() is None:
        process.kill()
        process.wait()
    elif process.returncode not in (0, 1) or (process.returncode and b"Traceback" in log_path.read_bytes()):
        sys.exit(f"{shlex.join(words)} exited with {process.returncode}:\n{log_path.read_text(errors='replace')}")
    return cost
