"""A trained model's folder: `model.json` says what it is, and `model.safetensors` holds its weights."""

import json
from pathlib import Path
from typing import TypeVar

import safetensors
import safetensors.torch
from torch import nn

from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.files import read_text, replacing
from svsprep.core.settings import Settings

CARD, WEIGHTS = "model.json", "model.safetensors"
FORMAT_VERSION = 1
SHIPPED = Path(__file__).parents[1] / "weights"

S = TypeVar("S", bound=Settings)
M = TypeVar("M", bound=nn.Module)


def model_files(folder: Path) -> tuple[Path, Path]:
    return folder / CARD, folder / WEIGHTS


def save_model(folder: Path, model: nn.Module, settings: Settings, steps: int) -> None:
    weights = {
        name: (value.half() if value.dim() > 1 else value).contiguous().cpu()
        for name, value in model.state_dict().items()
    }
    if not all(value.isfinite().all() for value in weights.values()):
        raise SvsprepError("training diverged in its last steps; lower the learning rate")
    card = {"format_version": FORMAT_VERSION, "steps": steps, type(settings).__name__: settings.model_dump()}
    with replacing(folder / CARD, durable=True) as new_card, replacing(folder / WEIGHTS, durable=True) as new_weights:
        new_card.write_bytes(f"{json.dumps(card, indent=2)}\n".encode())
        new_weights.write_bytes(safetensors.torch.save(weights))


def read_settings(folder: Path, kind: type[S]) -> S:
    try:
        card = json.loads(read_text(folder / CARD))
        if card["format_version"] > FORMAT_VERSION:
            raise InputError(folder, "was made by a newer svsprep; upgrade to use it")
        return kind.model_validate(card[kind.__name__])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(folder / CARD, "is damaged, or describes another kind of model") from error


def load_weights(folder: Path, model: M) -> M:
    try:
        model.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
    except (safetensors.SafetensorError, OSError, RuntimeError) as error:
        raise InputError(folder / WEIGHTS, f"is missing or damaged, or does not go with {CARD}") from error
    return model.eval()
