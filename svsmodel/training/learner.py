"""One stage's optimiser, with a moving average of the weights and a guard against numbers that blow up."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from svsmodel.acoustic.model import DiffSinger
from svsmodel.data.examples import Batch, Example
from svsmodel.losses import decoder_losses, denoiser_losses
from svsmodel.settings import TrainingSettings

_LARGEST_GRADIENT = 1.0


@dataclass(frozen=True)
class Stage:
    name: str
    losses: Callable[[DiffSinger, Batch], dict[str, Tensor]]
    trains_denoiser: bool


DECODER = Stage("decoder", decoder_losses, trains_denoiser=False)
DENOISER = Stage("denoiser", denoiser_losses, trains_denoiser=True)


def _passes(examples: Sequence[Example], most_frames: int) -> Iterator[Sequence[Example]]:
    """Examples of like length, as many at a time as fit in `most_frames` with their padding."""
    rest = sorted(examples, key=lambda example: -len(example.frames))
    while rest:
        count = max(1, most_frames // len(rest[0].frames))
        yield rest[:count]
        rest = rest[count:]


class Learner:
    def __init__(self, model: DiffSinger, stage: Stage, settings: TrainingSettings, *, bf16: bool) -> None:
        self.model, self.stage, self.settings, self.bf16 = model, stage, settings, bf16
        self.device = model.device
        if not stage.trains_denoiser:
            model.diffusion.trained_steps.zero_()
        for name, parameter in model.named_parameters():
            parameter.requires_grad_(name.startswith("diffusion.") == stage.trains_denoiser)
        self.average = copy.deepcopy(model).eval()
        model.train(not stage.trains_denoiser)  # only the frozen part has dropout
        self._parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        self._averages = [parameter for parameter in self.average.parameters() if parameter.requires_grad]
        self._optimizer = torch.optim.AdamW(
            self._parameters, betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
        )
        self.steps = 0

    def _losses(self, model: DiffSinger, examples: Sequence[Example]) -> Iterator[dict[str, Tensor]]:
        """Each pass's share of the losses."""
        frames = sum(len(example.frames) for example in examples)
        for part in _passes(examples, self.settings.frames_per_pass):
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
                losses = self.stage.losses(model, Batch.of(part, self.device))
            share = sum(len(example.frames) for example in part) / frames
            yield {name: loss * share for name, loss in losses.items()}

    def step(self, examples: Sequence[Example], rate: float, out_of_time: Callable[[], bool]) -> float | None:
        """The loss, or None if it or its gradient was not finite, in which case nothing has changed."""
        self._optimizer.zero_grad()
        total = torch.zeros((), device=self.device)
        for losses in self._losses(self.model, examples):
            loss = torch.stack(list(losses.values())).sum()
            loss.backward()
            total += loss.detach()
            if out_of_time():  # one batch of whole clips can take a CPU a minute
                break
        if not (total + torch.nn.utils.clip_grad_norm_(self._parameters, _LARGEST_GRADIENT)).isfinite():
            return None
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()
        self.steps += 1
        self.average.diffusion.trained_steps += self.stage.trains_denoiser
        decay = min(self.settings.averaging, self.steps / (self.steps + 20))  # forgets the random start quickly
        with torch.no_grad():
            for average, parameter in zip(self._averages, self._parameters, strict=True):
                average.lerp_(parameter, 1 - decay)
        return total.item()

    @torch.no_grad()
    def validate(self, examples: Sequence[Example]) -> dict[str, float]:
        """The losses of the averaged weights, with the same diffusion noise every time."""
        totals: dict[str, float] = {}
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
            torch.manual_seed(0)
            for losses in self._losses(self.average, examples):
                totals = {name: totals.get(name, 0.0) + loss.item() for name, loss in losses.items()}
        return totals

    def state(self) -> dict[str, Tensor]:
        parts = {"model": self.model.state_dict(), "average": self.average.state_dict()}
        parts |= {f"optimizer{index}": state for index, state in self._optimizer.state_dict()["state"].items()}
        tensors = {f"{part}/{name}": tensor for part, state in parts.items() for name, tensor in state.items()}
        return tensors | {"learner/steps": torch.tensor(self.steps)}

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            part, _, name = key.partition("/")
            parts.setdefault(part, {})[name] = tensor
        self.model.load_state_dict(parts.pop("model"))
        self.average.load_state_dict(parts.pop("average"))
        self.steps = int(parts.pop("learner")["steps"])
        moments = {int(part.removeprefix("optimizer")): state for part, state in parts.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
