"""A training step as one CUDA graph. Launched one at a time, its thousands of kernels leave a fast GPU waiting."""

from collections.abc import Callable

import torch
from torch import Tensor

_EAGER_STEPS = 3  # these make the optimiser's state and the libraries' plans, which a capture may not


class ReplayedStep:
    """`step` must take one shape, and never read a value back to the host."""

    def __init__(self, step: Callable[[Tensor], Tensor], device: torch.device) -> None:
        self._step, self._device = step, device
        self._stream = torch.cuda.Stream(device)
        self._graph = torch.cuda.CUDAGraph()
        self._calls = 0

    def __call__(self, batch: Tensor) -> Tensor:
        self._calls += 1
        with torch.cuda.device(self._device):
            if self._calls <= _EAGER_STEPS:
                torch.cuda.synchronize()
                with torch.cuda.stream(self._stream):
                    result = self._step(batch)
                torch.cuda.synchronize()
                return result
            if self._calls == _EAGER_STEPS + 1:
                self._input = batch.clone()
                with torch.cuda.graph(self._graph, stream=self._stream):
                    self._output = self._step(self._input)
            self._input.copy_(batch)
            self._graph.replay()
            return self._output.clone()
