"""One stage's optimiser, with a moving average of the weights and a guard against numbers that blow up."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from svsmodel.acoustic.model import DiffSinger
from svsmodel.critics.pair import Critics
from svsmodel.data.examples import Batch, Example
from svsmodel.settings import TrainingSettings
from svsmodel.training.objectives import decoder_losses, denoiser_losses
from svsmodel.training.precision import Precision
from svsmodel.training.team import Share, Team

_FRAMES_PER_PASS = 6000
_GPU_BYTES_PER_FRAME = 1 << 20


@dataclass(frozen=True)
class Stage:
    name: str
    losses: Callable[[DiffSinger, Critics, Batch], dict[str, Tensor]]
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


def _frames_that_fit(device: torch.device) -> int:
    if device.type != "cuda":
        return _FRAMES_PER_PASS
    return torch.cuda.get_device_properties(device).total_memory // _GPU_BYTES_PER_FRAME


class Learner:
    def __init__(
        self, model: DiffSinger, critics: Critics, stage: Stage, settings: TrainingSettings, team: Team
    ) -> None:
        self.team = team
        self.model, self.critics, self.stage, self.settings = model, critics, stage, settings
        self.device = model.device
        self._precision = Precision.choose(settings.precision, self.device, alone=team.size == 1)
        if not stage.trains_denoiser:
            model.diffusion.trained_steps.zero_()
        for name, parameter in model.named_parameters():
            parameter.requires_grad_(name.startswith("diffusion.") == stage.trains_denoiser)
        self.average = copy.deepcopy(model).eval()
        model.train(not stage.trains_denoiser)  # only the frozen part has dropout
        self._parameters: list[Tensor] = [parameter for parameter in model.parameters() if parameter.requires_grad]
        self._averages: list[Tensor] = [weight for weight in self.average.parameters() if weight.requires_grad]
        self._optimizer = torch.optim.AdamW(
            self._parameters, betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
        )
        self.steps = 0

    def _losses(self, model: DiffSinger, share: Share) -> Iterator[dict[str, Tensor]]:
        """Each pass's part of the whole batch's losses."""
        for part in _passes(share.examples, self.settings.frames_per_pass or _frames_that_fit(self.device)):
            with self._precision.autocast():
                losses = self.stage.losses(model, self.critics, Batch.of(part, self.device))
            weight = sum(len(example.frames) for example in part) / share.batch_frames
            yield {name: loss * weight for name, loss in losses.items()}

    def backward(self, share: Share, out_of_time: Callable[[], bool] = lambda: False) -> float:
        """Leaves the whole team's gradient in the model, and gives its loss."""
        self.team.copy_from_first(self._parameters)
        self._optimizer.zero_grad()
        total = torch.zeros((), device=self.device)
        for losses in self._losses(self.model, share):
            loss = torch.stack(list(losses.values())).sum()
            self._precision.backward(loss)
            total += loss.detach()
            if out_of_time():  # one batch of whole clips can take a CPU a minute
                break
        self.team.sum_gradients(self._parameters, total)
        return total.item()

    def step(self, examples: Sequence[Example], rate: float, out_of_time: Callable[[], bool]) -> float | None:
        """The loss, or None if its gradient was not finite, in which case nothing has changed."""
        loss = self.backward(self.team.share_out(examples), out_of_time)
        if not self._precision.step(self._optimizer, rate):
            return None
        self.steps += 1
        self.average.diffusion.trained_steps += self.stage.trains_denoiser
        decay = min(self.settings.averaging, self.steps / (self.steps + 6))  # forgets the random start quickly
        with torch.no_grad():
            torch._foreach_lerp_(self._averages, self._parameters, 1 - decay)
        return loss

    @torch.no_grad()
    def validate(self, examples: Sequence[Example]) -> dict[str, float]:
        """The losses of the averaged weights, with the same diffusion noise every time."""
        totals: dict[str, float] = {}
        with torch.random.fork_rng([] if self.device.type == "cpu" else [self.device], device_type=self.device.type):
            torch.manual_seed(0)
            for losses in self._losses(self.average, Team(self.device).share_out(examples)):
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


@dataclass(frozen=True)
class Briefing:
    """What the rest of a team needs for a stage."""

    model: DiffSinger
    critics: Critics
    stage: Stage
    settings: TrainingSettings

    def learner(self, team: Team) -> Learner:
        return Learner(self.model.to(team.device), self.critics.to(team.device), self.stage, self.settings, team)


def assist(team: Team) -> Any:
    """Works on the first process's batches until that sends something else, which is returned."""
    torch.manual_seed(team.rank)
    message = team.listen()
    while isinstance(message, Briefing):
        learner = message.learner(team)
        while isinstance(message := team.listen(), Share):
            learner.backward(message)
    return message
