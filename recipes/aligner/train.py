"""Train the shipped aligner. Each round is saved, and a second run carries on after the last one."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from recipes.aligner.corpora import hindi_speech, pjs_examples, sung_example, synthetic_examples
from svsprep.align import SHIPPED_MODEL
from svsprep.align.decoder import DecodeSettings
from svsprep.align.evidence import EvidenceWeights
from svsprep.align.examples import make_example
from svsprep.align.graph import GraphCosts
from svsprep.align.model import AcousticModel, ModelInfo
from svsprep.align.network import Network
from svsprep.align.self_labels import decode_songs, trusted_phrases
from svsprep.align.training import Corpus, TrainingSettings, train_steps
from svsprep.text.language import load_language
from svsprep.text.lexicon import read_phone_set


@dataclass(frozen=True)
class Round:
    steps: int
    learning_rate: float
    trusted_share: float  # of the speech's words
    crops: tuple[int, int, int, int]  # in each batch: pjs, speech, speech made into song, synthetic song


ROUNDS = (
    Round(700, 3e-3, 0, (16, 0, 0, 0)),
    Round(500, 2e-3, 0.6, (6, 10, 0, 0)),
    Round(700, 2e-3, 0.8, (5, 11, 0, 0)),
    Round(1000, 2e-3, 0.88, (5, 11, 0, 0)),
    Round(11000, 2e-3, 0.92, (5, 5, 5, 1)),
)
# The transcripts are nearly right, and a young model must not escape from them.
AS_WRITTEN = DecodeSettings(
    weights=EvidenceWeights(frame=0.4, vowel_quality=1, steady_frame=1),
    costs=GraphCosts(pause=3, jump_to_line=60, jump_in_line=40),
)


def main(data: Path, out: Path) -> None:
    torch.manual_seed(0)
    hindi, japanese = load_language(), read_phone_set(data / "pjs" / "phones.tsv")
    pjs = pjs_examples(data / "pjs", japanese, np.random.default_rng(0))
    speech = hindi_speech(data, hindi)
    model = AcousticModel(Network(ModelInfo().shape), ModelInfo(against_silence=(2.5, 2.5)))
    for number, plan in enumerate(ROUNDS):
        folder, rng = out / f"round-{number}", np.random.default_rng(number)
        if (folder / "model.json").exists():
            model = AcousticModel.load(folder)
            continue
        corpora = [Corpus(pjs, japanese, plan.crops[0])]
        if plan.crops[1]:
            phrases = trusted_phrases(decode_songs(model, speech, hindi.phone_set, AS_WRITTEN), plan.trusted_share)
            labelled = list(zip(speech, phrases, strict=True))
            spoken = [make_example(clip.power, phrase.phones, hindi.phone_set) for clip, phrase in labelled]
            corpora.append(Corpus(spoken, hindi.phone_set, plan.crops[1], longest_stretch=6))
        if plan.crops[2]:
            sung = (sung_example(clip.song.audio, phrase, hindi.phone_set, rng) for clip, phrase in labelled)
            corpora.append(Corpus([example for example in sung if example], hindi.phone_set, plan.crops[2]))
        if plan.crops[3]:
            corpora.append(Corpus(synthetic_examples(speech, hindi.phone_set, rng), hindi.phone_set, plan.crops[3]))
        settings = TrainingSettings(steps=plan.steps, learning_rate=plan.learning_rate, backgrounds=300)
        losses = list(train_steps(model.network, corpora, settings, rng))
        print(f"round {number}: loss {np.mean(losses[-100:]):.3f}", flush=True)
        model.save(folder)
    model.with_info(against_silence=(3.5, -1.5)).save(SHIPPED_MODEL)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds pjs/, hindi-speech/ and words/")
    parser.add_argument("out", type=Path)
    main(**vars(parser.parse_args()))
