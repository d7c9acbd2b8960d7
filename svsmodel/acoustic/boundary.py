"""Where shallow diffusion may start: the first step at which noise hides the decoder's error."""

import torch
from torch import Tensor, nn

from svsmodel.acoustic.layers import Head

_USUAL_ERROR = 0.02  # mean square, in mel units


def kl_boundary(sigmas: Tensor, error: Tensor, power: Tensor) -> Tensor:
    """Appendix B of Liu et al. (2022), from mean squares of the decoder's error and of the mel itself.

    It is the least k at which the noised real and generated mels are no further apart, in KL divergence, than the
    fully noised mel is from the prior that full diffusion starts with.
    """
    kept = 1 / (1 + sigmas[-1] ** 2)  # alpha-bar at the last step
    allowed = (kept * power - kept - torch.log1p(-kept)) / 2
    too_far = error[..., None] / (2 * sigmas**2) > allowed[..., None]
    return (too_far.sum(-1) + 1).clamp_max(len(sigmas))


def mean_square(values: Tensor, mask: Tensor) -> Tensor:
    """For each clip of (clips, frames, bins)."""
    return (values.square().mean(-1) * mask).sum(1) / mask.sum(1)


class ErrorDetector(nn.Module):
    """Foresees the decoder's mean square error in each frame, since a new phrase has no real mel to compare with."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.head = Head(width, 1)

    def forward(self, condition: Tensor) -> Tensor:
        return _USUAL_ERROR * (self.head(condition).squeeze(-1) / condition.shape[-1] ** 0.5 * 4).exp()
