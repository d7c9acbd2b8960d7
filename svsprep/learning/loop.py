"""The training loop of every separator and singer network."""

import math
import time
from collections.abc import Callable

import torch
from pydantic import Field
from torch import Tensor, nn

from svsprep.core.errors import SvsprepError
from svsprep.core.precision import has_fast_bf16
from svsprep.core.progress import SILENT, Reporter
from svsprep.core.settings import Settings

_WARM_UP_SHARE = 0.04
_LARGEST_GRADIENT = 5.0
_STEPS_BETWEEN_READINGS = 10  # reading the loss makes the processor wait for the GPU


class LoopSettings(Settings):
    steps: int = Field(default=10_000, gt=0)
    minutes: float | None = Field(default=None, gt=0)  # whichever runs out first
    batch: int = Field(default=64, ge=2, le=4096)
    learning_rate: float = Field(default=2e-3, gt=0)
    weight_decay: float = Field(default=0.05, ge=0)
    cuda_graph: bool = True


def fit(model: nn.Module, loss: Callable[[], Tensor], settings: LoopSettings, reporter: Reporter = SILENT) -> int:
    """Train `model` in place, and return the number of steps.

    `loss` draws its own batch. A GPU replays it as a CUDA graph, so it must keep to fixed shapes, to torch's random
    numbers and to the model's device.
    """
    device = next(model.parameters()).device
    graphed, half_precision = device.type == "cuda" and settings.cuda_graph, has_fast_bf16(device)
    model.train().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    rate = torch.zeros((), device=device)
    optimiser = torch.optim.AdamW(
        model.parameters(), rate, (0.9, 0.98), weight_decay=settings.weight_decay, fused=True, capturable=graphed
    )

    def learn() -> Tensor:
        optimiser.zero_grad()
        with torch.autocast(device.type, torch.bfloat16, enabled=half_precision, cache_enabled=False):
            value = loss()
        value.backward()
        nn.utils.clip_grad_norm_(model.parameters(), _LARGEST_GRADIENT)
        optimiser.step()
        return value.detach()

    started, steps, done = time.monotonic(), 0, 0.0
    step = _as_graph(learn, device) if graphed else learn
    while done < 1:
        rate.fill_(settings.learning_rate * min((done + 1e-3) / _WARM_UP_SHARE, 1 - done))
        value, steps = step(), steps + 1
        if steps % _STEPS_BETWEEN_READINGS == 1 and not math.isfinite(value):
            raise SvsprepError(f"training diverged at step {steps}; lower the learning rate")
        done = max(steps / settings.steps, (time.monotonic() - started) / 60 / (settings.minutes or math.inf))
        reporter.progress("Training", min(done, 1), 1)
    model.eval().zero_grad()
    return steps


def _as_graph(learn: Callable[[], Tensor], device: torch.device) -> Callable[[], Tensor]:
    """These networks are so small that launching their kernels one by one takes longer than running them."""
    stream, graph = torch.cuda.Stream(device), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream(device))
    with torch.cuda.stream(stream):
        for _ in range(2):  # libraries make their plans on first use, which cannot be recorded
            learn()
    stream.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        value = learn()

    def replay() -> Tensor:
        graph.replay()
        return value

    return replay
