"""The files of a VOICE folder. None of them can hold code."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from svsmodel.acoustic.model import DiffSinger
from svsmodel.settings import VoiceSettings
from svsmodel.singer import Singer
from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.files import read_text, replacing, write_text
from svsprep.core.settings import AnySettings, Settings, describe_faults

FORMAT_VERSION = 1


class VoiceCard(Settings):
    version: int = FORMAT_VERSION
    settings: VoiceSettings
    singer: Singer
    data: str  # a digest of the clips that it was last trained on


def write_tensors(path: Path, tensors: Mapping[str, Tensor], note: str = "") -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(save({name: t.detach().cpu().contiguous() for name, t in tensors.items()}, {"note": note}))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], str]:
    try:
        with safe_open(path, "pt") as file:
            names = file.keys()
            # Copies, because Windows cannot replace a file that is still mapped.
            return {name: file.get_tensor(name).clone() for name in names}, (file.metadata() or {}).get("note", "")
    except (SafetensorError, OSError) as error:
        raise InputError(path, f"cannot be read as weights ({error})") from None


def read_card(path: Path, card_type: type[AnySettings], newest_version: int) -> AnySettings:
    try:
        content = json.loads(read_text(path))
        version = content.get("version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > newest_version:
            raise InputError(path, f"has format {version}, from a newer svsprep; upgrade to use it")
        return card_type.model_validate(content)
    except ValidationError as error:
        raise InputError(path, f"is damaged: {describe_faults(error)}") from None
    except json.JSONDecodeError as error:
        raise InputError(path, f"is damaged: {error.msg}", error.lineno) from None


@dataclass(frozen=True)
class VoiceFolder:
    path: Path

    @property
    def card(self) -> Path:
        return self.path / "voice.json"

    @property
    def weights(self) -> Path:
        return self.path / "weights.safetensors"

    @property
    def lexicon(self) -> Path:
        return self.path / "lexicon.tsv"

    @property
    def checkpoint(self) -> Path:
        """Exists only while training is unfinished."""
        return self.path / "checkpoint.safetensors"

    @property
    def critics(self) -> Path:
        return self.path / "critics.safetensors"

    @property
    def curves(self) -> Path:
        return self.path / "curves"

    @property
    def log(self) -> Path:
        return self.path / "training.jsonl"

    def write_card(self, card: VoiceCard) -> None:
        write_text(self.card, card.model_dump_json(indent=2) + "\n")

    def read_card(self) -> VoiceCard:
        if not self.card.is_file():
            raise InputError(self.path, f"is not a voice: it has no {self.card.name}. `svsprep train` makes one")
        return read_card(self.card, VoiceCard, FORMAT_VERSION)

    def read_model(self, card: VoiceCard) -> DiffSinger:
        if not self.weights.is_file():
            raise InputError(self.path, f"has no {self.weights.name}; run `svsprep train` again to finish it")
        weights, _ = read_tensors(self.weights)
        try:
            model = DiffSinger(card.settings, card.singer)
            model.load_state_dict(weights)
        except (RuntimeError, SvsprepError):
            raise InputError(self.weights, f"does not fit the settings in {self.card.name}") from None
        return model.eval()
