"""The convolution that the aligner and the voice are both built from."""

from torch import Tensor, nn


class TimeConv(nn.Conv2d):
    """A convolution along time. As an image one row high, channels-last input needs no copy."""

    def __init__(self, inputs: int, outputs: int, kernel: int, dilation: int = 1) -> None:
        super().__init__(inputs, outputs, (1, kernel), dilation=(1, dilation), padding=(0, dilation * (kernel // 2)))

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1).squeeze(1)
