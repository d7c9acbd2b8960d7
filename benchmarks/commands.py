"""Time every command on a small and a large input, with its peak memory and its speed against a peer.

python -m benchmarks.commands DATA_FOLDER [--sizes small large] [--only GROUP...] [--no-peers] [--api] [--keep DIR]

A peer is left out unless it is installed: `espeak-ng`, `mfa` and `basic-pitch` on the PATH, and the `resemblyzer`
package. `--api` times the same work inside one process that has loaded its libraries, as a Python program would.
"""

import argparse
import io
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from itertools import product
from pathlib import Path

from benchmarks.cases import GROUPS, Case, Inputs
from benchmarks.measuring import SVSPREP, measure
from svsprep import api
from svsprep.cli.main import app
from svsprep.core.files import read_text


def as_command(case: Case, folder: Path, with_peer: bool) -> list[str]:
    ours = measure([*SVSPREP, *case.arguments], folder, stdin=case.stdin, until=case.until)
    cells = [f"{ours.wall_s:.2f} s", f"{ours.peak_mb:.0f} MB"]
    if not (with_peer and case.peer and case.peer.installed):
        return [*cells, "", "", ""]
    theirs = measure(case.peer.command, folder, stdin=case.stdin)
    return [*cells, case.peer.name, f"{theirs.wall_s:.2f} s", f"{theirs.wall_s / ours.wall_s:.2f}"]


def in_process(case: Case) -> list[str]:
    """Each command is a thin call of its function."""
    arguments = [*map(str, case.arguments), *(read_text(case.stdin).split() if case.stdin else ())]
    started = time.perf_counter()
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        app(arguments, standalone_mode=False)
    return [f"{time.perf_counter() - started:.2f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", nargs="+", choices=["small", "large"], default=["small", "large"])
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--api", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder in which to leave the results")
    options = parser.parse_args()
    columns = ["Command", "Input", "Time", *([] if options.api else ["Memory", "Peer", "Its time", "Times as fast"])]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for name in api.__all__ if options.api else ():
        getattr(api, name)
    with tempfile.TemporaryDirectory() as scratch:
        for group, size in product(options.only, options.sizes):
            (folder := (options.keep or Path(scratch)).absolute() / f"{group}-{size}").mkdir(parents=True)
            for case in getattr(Inputs(options.data.resolve(), folder, size == "large"), group)():
                if not (options.api and case.until):
                    cells = in_process(case) if options.api else as_command(case, folder, not options.no_peers)
                    print(f"| {' | '.join([case.name, case.input, *cells])} |", flush=True)


if __name__ == "__main__":
    main()
