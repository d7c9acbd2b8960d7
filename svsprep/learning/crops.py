"""Random stretches of recordings that stay on the training device."""

from collections.abc import Sequence

import scipy.fft
import torch
from torch import Tensor


class Crops:
    def __init__(self, recordings: Sequence[Tensor], device: torch.device, odds: Tensor | None = None) -> None:
        """Time is each recording's first axis. By default, a recording is picked in proportion to its length."""
        self._joined = torch.cat([recording.half() for recording in recordings]).to(device)
        self._lengths = torch.tensor([len(recording) for recording in recordings], device=device)
        self._starts = self._lengths.cumsum(0) - self._lengths
        odds = self._lengths if odds is None else odds.to(device)
        self._edges = (odds.cumsum(0) / odds.sum())[:-1].float()

    def pick(self, count: int) -> Tensor:
        return torch.searchsorted(self._edges, torch.rand(count, device=self._edges.device))

    def cut(self, picked: Tensor, length: int, speed: float = 1) -> Tensor:
        """Shape (picked, length, ...). A recording that is too short repeats. Only waveforms can change speed."""
        taken = length if speed == 1 else scipy.fft.next_fast_len(round(length * speed))
        lengths = self._lengths[picked, None]
        offsets = (torch.rand(lengths.shape, device=lengths.device) * (lengths - taken).clamp(min=0)).long()
        crops = self._joined[
            self._starts[picked, None] + (offsets + torch.arange(taken, device=picked.device)) % lengths
        ].float()
        return crops if speed == 1 else torch.fft.irfft(torch.fft.rfft(crops, dim=1), length, dim=1)

    def draw(self, count: int, length: int, speeds: Sequence[float] = (1,)) -> Tensor:
        """`count` crops, shared among the speeds, in random order."""
        crops = torch.cat([self.cut(self.pick(-(-count // len(speeds))), length, speed) for speed in speeds])
        return crops[torch.rand(len(crops), device=crops.device).argsort()[:count]]
