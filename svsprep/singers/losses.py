"""The losses of the singer networks. Each takes vectors of shape (batch, size) and a class for each."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class SoftmaxLoss(nn.Module):
    """The x-vector's own: one more hidden layer, then a plain classifier."""

    def __init__(self, size: int, classes: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.ReLU(), nn.BatchNorm1d(size), nn.Linear(size, size), nn.ReLU(), nn.Linear(size, classes)
        )

    def forward(self, vectors: Tensor, labels: Tensor) -> Tensor:
        return functional.cross_entropy(self.layers(vectors), labels)


class MarginLoss(nn.Module):
    """Additive angular margin (Deng et al. 2019)."""

    def __init__(self, size: int, classes: int, margin: float = 0.2, scale: float = 30) -> None:
        super().__init__()
        self.centres, self._margin, self._scale = nn.Parameter(0.1 * torch.randn(classes, size)), margin, scale

    def forward(self, vectors: Tensor, labels: Tensor) -> Tensor:
        angles = (functional.normalize(vectors) @ functional.normalize(self.centres).T).clamp(-0.999, 0.999).acos()
        own = labels[:, None] == torch.arange(len(self.centres), device=labels.device)
        return functional.cross_entropy(self._scale * (angles + self._margin * own).clamp(max=torch.pi).cos(), labels)


class ContrastiveLoss(nn.Module):
    """Khosla et al. 2020. Where each recording is a class of its own, it is the self-supervised loss."""

    def __init__(self, temperature: float = 0.1) -> None:
        super().__init__()
        self._temperature = temperature

    def forward(self, vectors: Tensor, labels: Tensor) -> Tensor:
        vectors, itself = functional.normalize(vectors), torch.eye(len(labels), dtype=torch.bool, device=labels.device)
        log_shares = (vectors @ vectors.T / self._temperature).masked_fill(itself, -1e4).log_softmax(1)
        positive = (labels[:, None] == labels) & ~itself
        return -((log_shares * positive).sum(1) / positive.sum(1)).mean()
