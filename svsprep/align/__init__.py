"""Phones to times: the acoustic model, its decoder and its training."""

from pathlib import Path

SHIPPED_MODEL = Path(__file__).parents[1] / "weights" / "aligner"
