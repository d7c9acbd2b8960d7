"""Train the shipped singer and scene models."""

import argparse
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from recipes.singers.corpus import make_corpus, read_corpus
from svsmodel.devices import choose_device
from svsprep.learning.augment import SPEEDS, at_level, coloured, in_room, noise, uniform
from svsprep.learning.crops import Crops
from svsprep.learning.loop import LoopSettings, fit
from svsprep.learning.store import SHIPPED, save_model
from svsprep.separate.scene import RATE, WINDOW_S, SceneNetwork, SceneSettings, frame_power
from svsprep.singers.model import SingerModel, SingerSettings
from svsprep.singers.training import train_model

SINGER = SingerSettings(training=LoopSettings(steps=1300, batch=160))
SCENE = LoopSettings(steps=1760, batch=40, learning_rate=3e-3)


def train_singer(corpus: Path, folder: Path, settings: SingerSettings, device: torch.device) -> None:
    voices, model = read_corpus(corpus, "sung", "spoken"), SingerModel(settings, device)
    backgrounds = Crops(list(read_corpus(corpus, "drone").values()), device)
    steps = train_model(model, list(voices.values()), [name.split("/")[1] for name in voices], backgrounds)
    save_model(folder, model, settings, steps)


def _crops(corpus: Path, device: torch.device, *kinds: str) -> Crops:
    waves = read_corpus(corpus, *kinds)
    # PJS is the only real singing.
    odds = [len(wave) * (8 if "/pjs/" in name else 0.4 if "spoken" in name else 1) for name, wave in waves.items()]
    return Crops(list(waves.values()), device, torch.tensor(odds).float())


def train_scene(corpus: Path, folder: Path, loop: LoopSettings, device: torch.device) -> None:
    voices, harmonies = _crops(corpus, device, "sung", "spoken"), _crops(corpus, device, "harmony")
    bands, drones = _crops(corpus, device, "band"), _crops(corpus, device, "drone")
    network, length, count = SceneNetwork(SceneSettings()).to(device), round(WINDOW_S * RATE), loop.batch
    times = torch.arange(length, device=device) / RATE

    def phrased(waves: Tensor, share: float) -> Tensor:
        """With a rest in `share` of the batch."""
        rest = uniform(waves, 0, 3) * (uniform(waves, 0, 1) < share) - 0.1
        return waves * (((times - uniform(waves, 0, WINDOW_S)).abs() - rest) / 0.1).clamp(0, 1)

    def loss() -> Tensor:
        paired = harmonies.draw(count // 6, length, SPEEDS)
        lead, second = (torch.cat([part, voices.draw(count - len(part), length, SPEEDS)]) for part in paired.unbind(2))
        duets = torch.arange(count, device=device)[:, None] < count / 3
        lead = phrased(at_level(coloured(lead, 5)), 0.6)
        second = phrased(at_level(coloured(second, 5), -9, 2), 0.4) * duets
        sung = in_room(lead + second, RATE, 0.55)
        sung = sung + at_level(sung.roll(RATE // 4, 1), -26, -12, share=0.1)  # an echo
        band = at_level(in_room(coloured(bands.draw(count, length, SPEEDS), 5), RATE, 0.7), -28, 6, share=0.5)
        drone = at_level(in_room(coloured(drones.draw(count, length, SPEEDS), 6), RATE, 0.7), -24, 0, share=0.4)
        mix = sung + band + drone + at_level(noise(sung), -55, -12, share=0.7)
        below = torch.linspace(0, RATE / 2, length // 2 + 1, device=device) < uniform(mix, 3500, 25000)
        shares, duet = network(torch.fft.irfft(torch.fft.rfft(mix) * below))
        first, other, played, total = (frame_power(wave).sum(2) + 1e-3 for wave in (lead, second, band, mix))
        heard_db, true_db = (
            10 * torch.log10(power.sum(1) / total.sum(1) + 2e-3) for power in (shares.sigmoid() * total, played)
        )
        softer = first.minimum(other) / total.maximum(total.mean(1, keepdim=True) / 3)
        both = (softer.log10() + 1.8).clamp(0, 0.6) / 0.6  # from 18 to 12 dB below the whole
        return (
            functional.binary_cross_entropy_with_logits(shares, (played / total).clamp(max=1))
            + 0.05 * (heard_db - true_db).abs().mean()
            + 2 * functional.binary_cross_entropy_with_logits(duet, both)
        )

    save_model(folder, network, SceneSettings(), fit(network, loss, loop))


def main(data: Path, scratch: Path, device: str) -> None:
    torch.manual_seed(0)
    if not (corpus := scratch / "corpus.safetensors").exists():
        make_corpus(data, corpus)
    train_singer(corpus, SHIPPED / "singer", SINGER, choose_device(device))
    train_scene(corpus, SHIPPED / "scene", SCENE, choose_device(device))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds pjs/ and hindi-speech/")
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--device", default="auto")
    main(**vars(parser.parse_args()))
