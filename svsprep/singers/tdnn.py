"""x-vectors (Snyder et al. 2017) and ECAPA-TDNN (Desplanques et al. 2020), from (batch, bands, frames) to vectors."""

from collections import OrderedDict

import torch
from torch import Tensor, nn

_RES2_SCALE = 8


def _tdnn(before: int, after: int, kernel: int = 1, dilation: int = 1) -> nn.Module:
    padding = dilation * (kernel // 2)
    conv = nn.Conv1d(before, after, kernel, 1, padding, dilation, padding_mode="reflect" if padding else "zeros")
    return nn.Sequential(OrderedDict(conv=conv, relu=nn.ReLU(), norm=nn.BatchNorm1d(after)))


def statistics(x: Tensor, weights: Tensor | None = None) -> Tensor:
    """The mean and then the deviation over frames, shape (batch, 2 * channels). Weights add up to one."""
    if weights is None:
        variance, mean = (value.float() for value in torch.var_mean(x, 2, correction=0))
    else:
        mean = (weights * x).sum(2)
        variance = (weights * (x - mean[..., None]).square()).sum(2)
    return torch.cat([mean, variance.clamp(min=1e-12).sqrt()], dim=1)


class XVector(nn.Module):
    def __init__(self, bands: int, width: int, size: int) -> None:
        super().__init__()
        self.frames = nn.Sequential(
            _tdnn(bands, width, 5),
            _tdnn(width, width, 3, 2),
            _tdnn(width, width, 3, 3),
            _tdnn(width, width),
            _tdnn(width, 3 * width),
        )
        self.embedding = nn.Linear(6 * width, size)

    def forward(self, x: Tensor) -> Tensor:
        return self.embedding(statistics(self.frames(x)))


class _SeRes2Block(nn.Module):
    def __init__(self, width: int, dilation: int, squeezed: int) -> None:
        super().__init__()
        self.tdnn1, self.tdnn2, part = _tdnn(width, width), _tdnn(width, width), width // _RES2_SCALE
        scales = nn.ModuleList(_tdnn(part, part, 3, dilation) for _ in range(_RES2_SCALE - 1))
        self.res2net_block = nn.ModuleDict({"blocks": scales})
        squeeze, excite = nn.Conv1d(width, squeezed, 1), nn.Conv1d(squeezed, width, 1)
        self.se_block = nn.Sequential(OrderedDict(conv1=squeeze, relu=nn.ReLU(), conv2=excite, gate=nn.Sigmoid()))

    def forward(self, x: Tensor) -> Tensor:
        parts = list(self.tdnn1(x).chunk(_RES2_SCALE, dim=1))
        for index, scale in enumerate(self.res2net_block["blocks"].children(), 1):
            parts[index] = scale(parts[index] + parts[index - 1] if index > 1 else parts[index])
        y = self.tdnn2(torch.cat(parts, dim=1))
        return x + y * self.se_block(y.mean(2, keepdim=True))


class Ecapa(nn.Module):
    """Its parts have SpeechBrain's names. At a width of 1,024 it is the VoxCeleb model."""

    def __init__(self, bands: int, width: int, size: int) -> None:
        super().__init__()
        joined, narrow = 3 * width, min(128, width // 2)
        self.blocks = nn.ModuleList(
            [_tdnn(bands, width, 5), *(_SeRes2Block(width, step, narrow) for step in (2, 3, 4))]
        )
        self.mfa = _tdnn(joined, joined)
        attention = OrderedDict(tdnn=_tdnn(3 * joined, narrow), tanh=nn.Tanh(), conv=nn.Conv1d(narrow, joined, 1))
        self.asp, self.asp_bn = nn.Sequential(attention), nn.BatchNorm1d(2 * joined)
        self.fc = nn.Conv1d(2 * joined, size, 1)

    def forward(self, x: Tensor) -> Tensor:
        layers = [x := block(x) for block in self.blocks]
        x = self.mfa(torch.cat(layers[1:], dim=1))
        context = statistics(x).to(x.dtype)[..., None].expand(-1, -1, x.shape[2])
        pooled = statistics(x, self.asp(torch.cat([x, context], dim=1)).softmax(2))
        return self.fc(self.asp_bn(pooled)[..., None])[..., 0]
