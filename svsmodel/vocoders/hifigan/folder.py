"""The files of a VOCODER folder. None of them can hold code."""

from dataclasses import dataclass
from pathlib import Path

from svsmodel.folder import read_card, read_tensors
from svsmodel.vocoders.hifigan.generator import Generator
from svsmodel.vocoders.hifigan.settings import VocoderSettings
from svsprep.core.errors import InputError
from svsprep.core.settings import Settings

FORMAT_VERSION = 1
MEL_ONLY, ADVERSARIAL = "mel-only", "adversarial"  # the stages of training


class VocoderCard(Settings):
    version: int = FORMAT_VERSION
    settings: VocoderSettings
    data: str  # a digest of the clips that it was last trained on


@dataclass(frozen=True)
class VocoderFolder:
    path: Path

    @property
    def card(self) -> Path:
        return self.path / "vocoder.json"

    @property
    def weights(self) -> Path:
        return self.path / "generator.safetensors"

    @property
    def checkpoint(self) -> Path:
        """Exists only while training is unfinished."""
        return self.path / "checkpoint.safetensors"

    @property
    def curves(self) -> Path:
        return self.path / "curves"

    def read_card(self) -> VocoderCard:
        return read_card(self.card, VocoderCard, FORMAT_VERSION)

    def read_generator(self, settings: VocoderSettings) -> tuple[Generator, str]:
        """The best generator, and the stage that it comes from."""
        if not self.weights.is_file():
            raise InputError(self.path, f"has no {self.weights.name}; run `svsprep train-vocoder` again to finish it")
        weights, stage = read_tensors(self.weights)
        network = Generator(settings.generator, settings.mel.bins)
        try:
            network.load_state_dict(weights)
        except RuntimeError:
            raise InputError(self.weights, f"does not fit the settings in {self.card.name}") from None
        return network, stage
