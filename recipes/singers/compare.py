"""Rerun the papers' comparison of singer identification on mixes, separated and clean vocals, and backing alone.

What is finished is kept in OUT, so a second run carries on.
"""

import argparse
import json
from dataclasses import asdict
from itertools import product
from pathlib import Path

import numpy as np
import torch
from joblib import Parallel, delayed

from recipes.singers.clip_set import ClipSet, read_clip_set
from recipes.singers.separators import NETWORKS, gains, separate_fold
from svsmodel.devices import choose_device
from svsprep.core.files import replacing, write_text
from svsprep.learning.loop import LoopSettings
from svsprep.separate import load_separator
from svsprep.separate.networks import SeparatorSettings
from svsprep.singers import load_embedder
from svsprep.singers.model import SingerModel, SingerSettings
from svsprep.singers.plots import plot_det, plot_tsne
from svsprep.singers.scoring import SCORERS
from svsprep.singers.takes import singer_folds, song_folds, unrelated
from svsprep.singers.training import train_model
from svsprep.singers.trials import Clips, Measures, Trials, identification, verification

CONDITIONS = ("mix", "separated", "clean", "backing")
LENGTHS_S = (10, 3)
SONG_FOLDS = 3


def systems(front_end: str, training: LoopSettings) -> dict[str, SingerSettings | None]:
    changes = {
        "i-vector": {"system": "ivector", "width": 256, "size": 100, "hop": 160},
        "x-vector": {"system": "xvector", "loss": "softmax", "width": 256},
        "ecapa": {},
        "ecapa-layers": {"front_end": front_end},
        "attention": {"system": "attention"},
        "ecapa-supervised-contrastive": {"loss": "supervised-contrastive"},
        "ecapa-self-supervised": {"loss": "self-supervised"},
    }
    return {name: SingerSettings(training=training, **each) for name, each in changes.items()} | {"shipped": None}


def folds(clips: ClipSet) -> list[np.ndarray]:
    """Test masks: of songs for identification, and then of singers for verification."""
    return song_folds(clips.singers, clips.songs, SONG_FOLDS) + singer_folds(clips.singers)


def embed_system(clips: ClipSet, settings: SingerSettings | None, file: Path, device: torch.device) -> None:
    """Save every clip's vector from each fold's model, which learns from the mixes and both kinds of vocals."""
    torch.manual_seed(0)
    model = SingerModel(settings, device) if settings else load_embedder(None, device).model
    hear, threads = delayed(model.front_end.hear), Parallel(4, backend="threading")
    heard = {
        (condition, seconds): threads(hear(clip.cut(0, seconds)) for clip in clips.audio(condition))
        for condition, seconds in product(clips.waves, LENGTHS_S)
    }
    vectors, steps = {}, []
    for number, tests in enumerate(folds(clips)):
        if settings:
            known, model = np.flatnonzero(unrelated(clips.songs, tests)), SingerModel(settings, device)
            voices = [condition for condition in clips.waves if condition != "backing"]
            lessons = [heard[condition, LENGTHS_S[0]][index] for condition in voices for index in known]
            steps.append(train_model(model, lessons, np.tile(clips.singers[known], len(voices))))
        if settings or not number:
            embedded = {key: model.embed(each).half().numpy() for key, each in heard.items()}
        vectors |= {f"{number} {condition} {seconds}": each for (condition, seconds), each in embedded.items()}
    with replacing(file) as scratch:
        np.savez_compressed(scratch, steps=steps, **vectors)


def run_trials(clips: ClipSet, file: Path, condition: str, seconds: int, scorer: str) -> tuple[list, list]:
    """Singers are enrolled, and scorers fitted, on long clips in the condition of the tests."""
    saved, masks, trials = np.load(file), folds(clips), []
    for number, tests in enumerate(masks):
        long, short = (
            Clips(saved[f"{number} {condition} {length}"].astype(float), clips.singers, clips.songs)
            for length in (LENGTHS_S[0], seconds)
        )
        run = identification if number < len(masks) - 2 else verification
        trials.append(run(long[unrelated(clips.songs, tests)], short[tests], scorer))
    return trials[:-2], trials[-2:]


def report(clips: ClipSet, files: dict[str, Path], out: Path) -> str:
    conditions = [condition for condition in CONDITIONS if condition in clips.waves]
    lines = [f"| System | Scorer | Clips | {' | '.join(conditions)} |", "|---" * (3 + len(conditions)) + "|"]
    figures, hurt, curves, best = {}, [], {}, conditions[-2]
    for (name, file), scorer, seconds in product(files.items(), SCORERS, LENGTHS_S):
        trials = {condition: run_trials(clips, file, condition, seconds, scorer) for condition in conditions}
        row, label = {key: Measures.of(*each) for key, each in trials.items()}, f"{name} | {scorer} | {seconds} s"
        figures[label] = {condition: asdict(each) for condition, each in row.items()}
        cells = (f"{each.accuracy:.1%} / {each.eer:.1%} / {each.min_dcf:.2f}" for each in row.values())
        lines.append(f"| {label} | {' | '.join(cells)} |")
        if row["separated"].accuracy < row["mix"].accuracy or row["separated"].eer > row["mix"].eer:
            hurt.append(label.replace(" |", ","))
        if (scorer, seconds) == ("lda", LENGTHS_S[0]):
            curves[name] = Trials.pooled(trials[best][1])
    plot_det(out / "det.png", curves)
    for name, file in files.items():
        last = Clips(np.load(file)[f"{len(folds(clips)) - 1} {best} {LENGTHS_S[0]}"], clips.singers, clips.songs)
        plot_tsne(out / f"tsne-{name}.png", last[folds(clips)[-1]])
    write_text(out / "figures.json", json.dumps(figures, indent=1))
    return "\n".join(["Accuracy / EER / minDCF", "", *lines, "", f"Separation hurts: {'; '.join(hurt) or 'nowhere'}"])


def main(folder: Path, out: Path, separator: str | None, front_end: str, steps: int, jobs: int, device: str) -> None:
    clips, where, parallel, lines = read_clip_set(folder), choose_device(device), Parallel(jobs), []
    if separator or "clean" not in clips.waves:
        clips.waves["separated"] = clips.separated(load_separator(separator or "demucs", where))
        clips.waves.setdefault("backing", clips.waves["mix"] - clips.waves["separated"])
    else:
        for network in NETWORKS:
            settings = SeparatorSettings(network=network, training=LoopSettings(steps=5 * steps, batch=48))
            vocals, masks = np.empty_like(clips.waves["mix"]), singer_folds(clips.singers)
            parts = parallel(delayed(separate_fold)(clips, settings, fold, out, where) for fold in range(len(masks)))
            for tests, part in zip(masks, parts, strict=True):
                vocals[tests] = part
            lines.append(f"{network}: SI-SDR gain {gains(clips, vocals).mean():.1f} dB")
            clips.waves.setdefault("separated", vocals)
    plans = systems(front_end, LoopSettings(steps=steps, batch=120))
    files = {name: out / "vectors" / f"{name}.npz" for name in plans}
    parallel(
        delayed(embed_system)(clips, plans[name], file, where) for name, file in files.items() if not file.exists()
    )
    write_text(out / "comparison.md", text := "\n\n".join([*lines, report(clips, files, out)]) + "\n")
    print(text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="voice/ and backing/, or mixes; named SINGER_SONG or SINGER/SONG")
    parser.add_argument("out", type=Path)
    parser.add_argument("--separator", help="instead of training one on the stems; Demucs where there are no stems")
    parser.add_argument("--front-end", default="microsoft/wavlm-base-plus", help="the hub model of ecapa-layers")
    parser.add_argument("--steps", type=int, default=1000, help="of each singer network; separators get five times it")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--device", default="auto")
    main(**vars(parser.parse_args()))
