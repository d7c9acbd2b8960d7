"""Mixed precision where the hardware gains from it, and an optimiser step that cannot spoil the weights."""

from typing import Self

import torch
from torch import Tensor

from svsprep.core.precision import has_fast_bf16

_LARGEST_GRADIENT = 1.0
_FIRST_SCALE = 256.0  # low enough that the first steps do not overflow
_TENSOR_CORES = (7, 0)  # older GPUs are no faster in fp16


class Precision:
    def __init__(self, device: torch.device, dtype: torch.dtype) -> None:
        self.device, self.dtype = device, dtype
        self._scaler = torch.amp.GradScaler(device.type, _FIRST_SCALE, enabled=dtype == torch.float16)

    @classmethod
    def choose(cls, setting: str, device: torch.device, *, alone: bool = True) -> Self:
        """fp16 needs its loss scaled, and the processes of a team would each scale it differently."""
        if setting == "auto" and has_fast_bf16(device):
            return cls(device, torch.bfloat16)
        has_fp16 = device.type == "cuda" and torch.cuda.get_device_capability(device) >= _TENSOR_CORES
        return cls(device, torch.float16 if setting != "fp32" and has_fp16 and alone else torch.float32)

    def autocast(self) -> torch.autocast:
        half = self.dtype != torch.float32
        return torch.autocast(self.device.type, self.dtype if half else None, enabled=half)

    def backward(self, loss: Tensor) -> None:
        self._scaler.scale(loss).backward()

    def step(self, optimizer: torch.optim.Optimizer, rate: float) -> bool:
        """False if the gradient was not finite, in which case the weights are unchanged."""
        (group,) = optimizer.param_groups
        self._scaler.unscale_(optimizer)
        finite = bool(torch.nn.utils.clip_grad_norm_(group["params"], _LARGEST_GRADIENT).isfinite())
        if finite:
            group["lr"] = rate
            self._scaler.step(optimizer)
        self._scaler.update()
        return finite
