"""Having every system sing every clip, side by side."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import Any, TypeVar

import joblib
import numpy as np

from svsmodel.evaluate.judges import Judges, Panel
from svsmodel.evaluate.measures import Scores
from svsmodel.evaluate.plan import Clip, Plan, System
from svsmodel.evaluate.results import OTHER_SINGER, RECORDING, Evaluation, Row
from svsmodel.evaluate.sweeps import find_sweeps
from svsmodel.evaluate.takes import Reference, Take, analyse_clip, sing_clips
from svsprep.core.errors import SvsprepError
from svsprep.core.progress import SILENT, Reporter
from svsprep.core.records import Phrase

T = TypeVar("T")

_TAKES_FOR_EACH_WORKER = 8  # with fewer, starting a worker takes longer than its share
_MOST_CLIPS_IN_A_TASK = 64  # a task's audio is held in memory


@dataclass(frozen=True)
class Examples:
    """The few clips that are played and drawn, from the fastest singing to the slowest."""

    phrases: list[Phrase]
    takes: dict[str, list[Take]]  # by the row's name, with the recording first


def evenly(items: Sequence[T], count: int) -> list[T]:
    """So many from the first to the last, or all of them."""
    return [items[round(place)] for place in np.linspace(0, len(items) - 1, min(count, len(items)))]


def _in_parallel(function: Callable[..., T], tasks: Sequence[tuple], jobs: int, ordered: bool) -> Iterator[T]:
    """The workers start at once, and not when the first result is asked for."""
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        parallel = joblib.Parallel(jobs, return_as="generator" if ordered else "generator_unordered", batch_size=1)
    return parallel(joblib.delayed(function)(*task) for task in tasks)


def _read_clips(clips: Sequence[Clip], plan: Plan, jobs: int, reporter: Reporter) -> dict[str, Any]:
    found = _in_parallel(analyse_clip, [(clip, plan) for clip in clips], jobs, ordered=True)
    found = reporter.track("Analysing recordings", found, len(clips))
    return dict(zip((clip.id for clip in clips), found, strict=True))


def _shares(references: Sequence[Reference], systems: int, jobs: int) -> list[Sequence[Reference]]:
    """As few as keep the workers busy, because each task loads its voice anew."""
    count = min(max(jobs // systems, -(-len(references) // _MOST_CLIPS_IN_A_TASK)), len(references))
    return [references[first::count] for first in range(count)]


def run_evaluation(
    systems: Sequence[System],
    clips: Sequence[Clip],
    plan: Plan,
    load_judges: Callable[[], Judges] = Judges,
    reporter: Reporter = SILENT,
) -> tuple[Evaluation, Examples, Judges]:
    """A system that fails on any clip gets no row, so that all rows are means over the same clips."""
    jobs = plan.jobs or min(joblib.cpu_count(), 1 + len(systems) * len(clips) // _TAKES_FOR_EACH_WORKER)
    try:
        return _run(systems, clips, plan, jobs, load_judges, reporter)
    except BrokenProcessPool as error:
        raise SvsprepError("a worker was killed, perhaps for lack of memory; try a lower --jobs") from error


def _run(
    systems: Sequence[System],
    clips: Sequence[Clip],
    plan: Plan,
    jobs: int,
    load_judges: Callable[[], Judges],
    reporter: Reporter,
) -> tuple[Evaluation, Examples, Judges]:
    found = _read_clips(clips, plan, jobs, reporter)
    skipped = {id: cause for id, cause in found.items() if isinstance(cause, str)}
    for id, cause in skipped.items():
        reporter.message(f"Left out {id}: {cause}")
    if len(skipped) == len(found):
        raise SvsprepError("none of the clips can be used")
    references, real = zip(*(pair for id, pair in found.items() if id not in skipped), strict=True)
    phrases = [reference.phrase for reference in references]
    shown = evenly(sorted(phrases, key=_seconds_a_syllable), plan.examples)
    examples = [phrase.id for phrase in shown]

    tasks = [(system, share, plan, examples) for share in _shares(references, len(systems), jobs) for system in systems]
    outcomes = _in_parallel(sing_clips, tasks, jobs, ordered=False)
    panel = Panel(load_judges(), real)  # while the workers sing
    recording = Row.of(RECORDING, {take.id: take.scores | panel.score_real(take) for take in real})
    floor = panel.score_other_singer()

    scores: dict[str, dict[str, Scores]] = {system.name: {} for system in systems}
    kept = {(RECORDING, take.id): take for take in real}
    failed = {}
    for name, takes in reporter.track("Singing and scoring", outcomes, len(tasks)):
        if isinstance(takes, str):
            failed[name] = takes
            continue
        scores[name] |= {take.id: take.scores | panel.score_sung(take) for take in takes}
        kept |= {(name, take.id): take for take in takes if take.id in examples}
    if len(failed) == len(systems):
        raise SvsprepError("; ".join(f"{name}: {cause}" for name, cause in failed.items()))

    systems = [system for system in systems if system.name not in failed]
    rows: list[Row] = []
    for system in systems:
        by_clip = {phrase.id: scores[system.name][phrase.id] for phrase in phrases}
        rows.append(Row.of(system.name, by_clip, rows[0] if rows else None))
    evaluation = Evaluation(
        clips=[phrase.id for phrase in phrases],
        examples=examples,
        seconds=sum(phrase.duration for phrase in phrases),
        durations="predicted" if systems[0].options.predict_durations else "given",
        f0="given" if plan.given_f0 else "predicted",
        pitch_tracker=plan.tracker_name,
        voices=rows,
        recording=recording,
        other_singer=Row.of(OTHER_SINGER, floor) if floor else None,
        sweeps=list(find_sweeps(systems)),
        models=panel.judges.models,
        not_measured=panel.judges.missing,
        skipped_clips=skipped,
        failed_voices=failed,
    )
    takes_shown = {row.name: [kept[row.name, id] for id in examples] for row in (recording, *rows)}
    return evaluation, Examples(shown, takes_shown), panel.judges


def _seconds_a_syllable(phrase: Phrase) -> float:
    return float(np.mean([syllable.end - syllable.start for syllable in phrase.syllables]))
