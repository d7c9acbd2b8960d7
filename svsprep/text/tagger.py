"""A small recurrent network that labels each Latin letter with the Devanagari sounds that it stands for."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Array = NDArray[np.float32]
_BEAM = 40
_BEAM_NATS = 12.0


def _lstm_step(gates: Array, cell: Array) -> tuple[Array, Array]:
    width = cell.shape[-1]
    opened = 0.5 + 0.5 * np.tanh(0.5 * gates)
    cell = opened[..., width : 2 * width] * cell + opened[..., :width] * np.tanh(gates[..., 2 * width : 3 * width])
    return opened[..., 3 * width :] * np.tanh(cell), cell


@dataclass(frozen=True, eq=False)
class Tagger:
    """The weights have PyTorch's names and gate order."""

    weights: Mapping[str, Array]
    labels: tuple[str, ...]

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, "numpy") as file:
            weights = {name: file.get_tensor(name).astype(np.float32) for name in list(file.keys())}
            labels = json.loads(file.metadata()["labels"])
        return cls(weights, tuple(labels))

    def _lstm(self, part: str, layer: str) -> tuple[Array, Array, Array]:
        weights = self.weights
        bias = weights[f"{part}.bias_ih_{layer}"] + weights[f"{part}.bias_hh_{layer}"]
        return weights[f"{part}.weight_ih_{layer}"].T, weights[f"{part}.weight_hh_{layer}"].T, bias

    def _encode(self, inputs: Array, layer: str) -> Array:
        from_input, from_state, bias = self._lstm("encoder", layer)
        state = cell = np.zeros(len(from_state), np.float32)
        states = []
        for gates in inputs @ from_input + bias:
            state, cell = _lstm_step(gates + state @ from_state, cell)
            states.append(state)
        return np.array(states)

    def spellings(self, word: str) -> dict[str, float]:
        """Spelt-out Devanagari, with its cost in nats, for a word of the letters a to z."""
        context = self.weights["letters.weight"][[ord(letter) - ord("a") for letter in word]]
        for layer in ("l0", "l1"):
            context = np.hstack([self._encode(context, layer), self._encode(context[::-1], f"{layer}_reverse")[::-1]])
        from_input, from_state, bias = self._lstm("decoder", "l0")
        output, width = self.weights["output.weight"].T, context.shape[1]
        steps = zip(context @ from_input[:width] + bias, context @ output[:width], strict=True)
        state = cell = np.zeros((1, len(from_state)), np.float32)
        texts, costs, previous = [""], np.zeros(1), np.array([len(self.labels)])
        for gates, logits in steps:
            gates = gates + self.weights["labels.weight"][previous] @ from_input[width:] + state @ from_state
            state, cell = _lstm_step(gates, cell)
            logits = logits + state @ output[width:] + self.weights["output.bias"]
            totals = ((costs + np.log(np.exp(logits).sum(axis=1)))[:, None] - logits).ravel()
            best = np.argpartition(totals, _BEAM)[:_BEAM]
            best = best[totals[best] < totals[best].min() + _BEAM_NATS]
            parents, previous = np.divmod(best, len(self.labels))
            texts = [texts[parent] + self.labels[label] for parent, label in zip(parents, previous, strict=True)]
            state, cell, costs = state[parents], cell[parents], totals[best]
        found: dict[str, float] = {}
        for text, cost in zip(texts, costs, strict=True):
            found[text] = float(-np.logaddexp(-cost, -found.get(text, np.inf)))
        return found
