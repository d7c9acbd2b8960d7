"""Running songs side by side, each failing alone."""

import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from svsprep.core.errors import InputError, SvsprepError
from svsprep.work.steps import Job, SongSteps

Task = tuple[Job, Sequence[str]]  # a song, and the steps to run on it
Outcome = tuple[str, str | None]  # a song's name, and why it failed

_BYTES_FOR_EACH_WORKER = 200_000  # of recordings: with less, starting a worker takes longer than its share


def run_tasks(tasks: Sequence[Task], workers: int | None) -> Iterator[Outcome]:
    """Outcomes as they come. Each worker has one thread, and the longest songs start first."""
    if not tasks:
        return
    import joblib

    sizes = {job.song.name: job.song.audio.stat().st_size if job.recording else 0 for job, _ in tasks}
    workers = min(workers or min(joblib.cpu_count(), 1 + sum(sizes.values()) // _BYTES_FOR_EACH_WORKER), len(tasks))
    ordered = sorted(tasks, key=lambda task: -sizes[task[0].song.name])
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        parallel = joblib.Parallel(workers, return_as="generator_unordered")
    try:
        yield from parallel(joblib.delayed(_run_task)(*task) for task in ordered)
    except BrokenProcessPool as error:
        cause = "a worker was killed, perhaps for lack of memory. Run the command again, with a lower --jobs"
        raise SvsprepError(cause) from error


def _run_task(job: Job, steps: Sequence[str]) -> Outcome:
    song = SongSteps(job)
    try:
        for step in steps:
            song.run(step)
    except OSError:
        raise  # a full disk is no fault of this song
    except SvsprepError as error:
        if isinstance(error, InputError) and job.aligner and Path(error.path).is_relative_to(job.aligner.folder):
            raise
        return job.song.name, str(error)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}, line {frame.lineno}"
        return job.song.name, f"{job.song.audio}: svsprep failed in its {step} step ({error!r} in {place})"
    return job.song.name, None
