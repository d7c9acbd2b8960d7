"""The training loop that both the shipped model and adaptation use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from svsprep.align.augment import Augmentation, Augmenter
from svsprep.align.backgrounds import background_bank
from svsprep.align.examples import IGNORED, Crop, Example, frame_states, random_crop
from svsprep.align.features import FLOOR_FRAMES
from svsprep.align.network import Network
from svsprep.align.states import SILENCE_STATE, describe_states
from svsprep.core.phones import PhoneSet
from svsprep.core.precision import has_fast_bf16
from svsprep.core.settings import Settings

# Training with this much of each state's log frequency added leaves it out of the scores that the decoder sees.
_PRIOR_WEIGHT = 0.6
_INTERLUDE_SHARE = 0.05  # crops of background alone, which labelled recordings have too few of


class TrainingSettings(Settings):
    steps: int
    learning_rate: float
    crop_frames: int = 128
    backgrounds: int = 30
    augmentation: Augmentation = Augmentation()


@dataclass(frozen=True)
class Corpus:
    examples: Sequence[Example]
    phone_set: PhoneSet
    crops: int  # in each batch
    longest_stretch: float = 1.5


class _Source:
    """Draws crops from one corpus, and scores them against its own phones."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.descriptions = torch.from_numpy(describe_states(corpus.phone_set))
        states = np.concatenate([frame_states(example) for example in corpus.examples])
        counts = np.bincount(states[states != IGNORED], minlength=len(self.descriptions)) + 1
        self.log_prior = torch.from_numpy(_PRIOR_WEIGHT * np.log(counts / counts.sum())).float()
        sizes = np.array([(example.states != IGNORED).sum() + 1 for example in corpus.examples])
        self.odds = sizes / sizes.sum()

    def draw(self, frames: int, augment: Augmenter, rng: np.random.Generator) -> Iterator[tuple[Tensor, ...]]:
        for index in rng.choice(len(self.odds), self.corpus.crops, p=self.odds):
            example = self.corpus.examples[index]
            crop = random_crop(example, frames, self.corpus.longest_stretch, rng)
            nearest = np.rint(crop.sources).astype(int)
            front_end = np.zeros((frames, 0)) if example.front_end is None else example.front_end[nearest]
            power, floor = _interpolate(example.power, crop.sources), example.floor[nearest[0] // FLOOR_FRAMES]
            if example.front_end is None and rng.random() < _INTERLUDE_SHARE:
                power, floor = 0 * power, 0 * floor
                crop = Crop(crop.sources, np.full(frames, SILENCE_STATE), 0 * crop.starts)
            yield (
                augment(power, floor),
                torch.from_numpy(front_end).float(),
                torch.from_numpy(crop.states),
                torch.from_numpy(crop.starts),
            )


def _interpolate(power: NDArray[np.float32], sources: NDArray[np.float64]) -> NDArray[np.float32]:
    before = power[sources.astype(int)]
    after = power[np.ceil(sources).astype(int)]
    return before + (after - before) * (sources % 1).astype(np.float32)[:, None]


def train_steps(
    network: Network, corpora: Sequence[Corpus], settings: TrainingSettings, rng: np.random.Generator
) -> Iterator[float]:
    """Trains `network` in place, yielding each step's loss."""
    sources = [_Source(corpus) for corpus in corpora]
    sizes = [corpus.crops for corpus in corpora]
    augment = Augmenter(settings.augmentation, background_bank(settings.backgrounds, rng), rng)
    optimiser = torch.optim.AdamW(
        network.parameters(), settings.learning_rate, (0.9, 0.98), weight_decay=0.05, fused=True
    )
    half_precision = has_fast_bf16(torch.device("cpu"))
    for step in range(settings.steps):
        ramp = min((step + 1) / (0.05 * settings.steps), 1, 1.6 * (1 - step / settings.steps))
        optimiser.param_groups[0]["lr"] = settings.learning_rate * ramp
        crops = [crop for source in sources for crop in source.draw(settings.crop_frames, augment, rng)]
        spectra, front_end, states, starts = map(torch.stack, zip(*crops, strict=True))
        with torch.autocast("cpu", torch.bfloat16, enabled=half_precision):
            embeddings, start_logits = network(spectra, front_end)
        known = (states != IGNORED).float()
        loss = 2 * functional.binary_cross_entropy_with_logits(start_logits, starts, known, reduction="sum")
        for source, heard, wanted in zip(sources, embeddings.split(sizes), states.split(sizes), strict=True):
            logits = network.state_logits(heard.flatten(0, 1), source.descriptions) + source.log_prior
            loss = loss + functional.cross_entropy(logits, wanted.flatten(), ignore_index=IGNORED, reduction="sum")
        loss = loss / known.sum().clamp(min=1)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        yield loss.item()
