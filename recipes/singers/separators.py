"""The three separation networks, each trained on half of the singers and scored on the other half."""

from pathlib import Path

import numpy as np
import torch

from recipes.singers.clip_set import ClipSet
from svsprep.learning.store import CARD
from svsprep.separate import load_separator
from svsprep.separate.networks import SeparatorSettings
from svsprep.separate.training import train_network
from svsprep.singers.takes import singer_folds, unrelated

NETWORKS = ("u-net", "wave-u-net", "cnn")


def si_sdr(estimates: np.ndarray, voices: np.ndarray) -> np.ndarray:
    """In dB, for each row (Le Roux et al. 2019)."""
    estimates, voices = (rows - rows.mean(-1, keepdims=True) for rows in (estimates, voices))
    targets = voices * (estimates * voices).sum(-1, keepdims=True) / np.square(voices).sum(-1, keepdims=True)
    return 10 * np.log10(np.square(targets).sum(-1) / np.square(estimates - targets).sum(-1))


def gains(clips: ClipSet, vocals: np.ndarray) -> np.ndarray:
    return si_sdr(vocals, clips.waves["clean"]) - si_sdr(clips.waves["mix"], clips.waves["clean"])


def separate_unheard(clips: ClipSet, settings: SeparatorSettings, out: Path, device: torch.device) -> np.ndarray:
    """Each clip's vocals, from a network that has heard neither its singer nor its song."""
    vocals = np.empty_like(clips.waves["mix"])
    for fold, tests in enumerate(singer_folds(clips.singers)):
        folder, known = out / f"{settings.network}-{fold}", unrelated(clips.songs, tests)
        if not (folder / CARD).exists():
            torch.manual_seed(fold)
            train_network(clips.audio("clean", known), clips.audio("backing", known), settings, folder, device)
        vocals[tests] = clips.separated(load_separator(folder, device), tests)
    return vocals
