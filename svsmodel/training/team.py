"""Training in several processes, as `accelerate launch` and `torchrun` start them.

The first process does all that one alone would, and hands the others a share of each batch. They hold no files, clock
or optimiser, so nothing can drift apart.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as distributed
from torch import Tensor

from svsmodel.data.examples import Example

_LONGEST_WAIT = timedelta(days=1)  # the others idle while the first reads clips and embeds priors


@dataclass(frozen=True)
class Share:
    examples: Sequence[Example]
    batch_frames: int


@dataclass(frozen=True)
class Team:
    device: torch.device
    size: int = 1
    rank: int = 0

    def tell(self, message: object) -> None:
        self._scatter([message] * self.size)

    def share_out(self, examples: Sequence[Example]) -> Share:
        frames = sum(len(example.frames) for example in examples)
        return self._scatter([Share(examples[rank :: self.size], frames) for rank in range(self.size)])

    def listen(self) -> Any:
        return self._scatter(None)

    def _scatter(self, messages: list[Any] | None) -> Any:
        if messages and self.size == 1:
            return messages[0]
        received = [None]
        distributed.scatter_object_list(received, messages)
        return received[0]

    def copy_from_first(self, tensors: Sequence[Tensor]) -> None:
        if self.size > 1:
            for tensor in tensors:
                distributed.broadcast(tensor.detach(), 0)

    def sum_gradients(self, parameters: Sequence[Tensor], loss: Tensor) -> None:
        """In place, and the loss too."""
        if self.size > 1:
            for parameter in parameters:
                parameter.grad = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
                distributed.all_reduce(parameter.grad)
            distributed.all_reduce(loss)


@contextmanager
def joined(device: torch.device) -> Iterator[Team]:
    """The team that the launcher's environment describes, each process on its own GPU; or else a team of one."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team(device)
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    backend = "nccl" if device.type == "cuda" and distributed.is_nccl_available() else "gloo"
    distributed.init_process_group(backend, timeout=_LONGEST_WAIT)
    try:
        yield Team(device, distributed.get_world_size(), distributed.get_rank())
    finally:
        distributed.destroy_process_group()
