"""Convolutions along time, on (batch, channels, rows, time) with the channels last in memory, as tensor cores want."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrizations, parametrize


def leaky(signal: Tensor) -> Tensor:
    return functional.leaky_relu(signal, 0.1)


class Conv(nn.Conv2d):
    """Works in the precision of its input."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int,
        *,
        stride: int = 1,
        dilation: int = 1,
        groups: int = 1,
        padding: int | None = None,
    ) -> None:
        padding = dilation * (kernel // 2) if padding is None else padding
        super().__init__(inputs, outputs, (1, kernel), (1, stride), (0, padding), (1, dilation), groups)

    def forward(self, input: Tensor) -> Tensor:
        assert self.bias is not None
        output = self._conv_forward(input, self.weight.to(input.dtype), self.bias.to(input.dtype))
        return output.contiguous(memory_format=torch.channels_last)


def add_weight_norm(network: nn.Module) -> None:
    for layer in list(network.modules()):
        if isinstance(layer, Conv | nn.ConvTranspose2d):
            parametrizations.weight_norm(layer)


@torch.no_grad()
def plain_weights(network: nn.Module) -> dict[str, Tensor]:
    """The state that the network would have without weight normalisation."""
    weights = {name: tensor for name, tensor in network.state_dict().items() if ".parametrizations." not in name}
    normalised = ((name, layer) for name, layer in network.named_modules() if parametrize.is_parametrized(layer))
    return weights | {f"{name}.weight": torch.as_tensor(layer.weight) for name, layer in normalised}
