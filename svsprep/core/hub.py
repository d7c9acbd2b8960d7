"""Pretrained models, from a model hub or a folder. None of them may bring code of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import torch

from svsprep.core.errors import SvsprepError

_UNUSED_WEIGHTS = ("masked_spec_embed", "pooler.")  # only pre-training and classification read these


class ModelUnavailable(SvsprepError):
    """A pretrained model that cannot be fetched or read."""


@contextmanager
def loading(source: str) -> Iterator[ModuleType]:
    """Gives `transformers`, and turns its failures into a message that says what to do."""
    try:
        import transformers
    except ImportError as error:
        raise ModelUnavailable(f"{source!r} needs transformers: install svsprep with its `hub` extra") from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except Exception as error:  # each of its parsers, and the hub's client, has errors of its own
        raise ModelUnavailable(
            f"the model {source!r} cannot be loaded: check the id or folder, and for a gated model accept its terms "
            f"and log in to the hub with a token ({str(error).strip().partition(chr(10))[0]})"
        ) from error


def frozen_model(model_class: Any, source: str, **options: Any) -> Any:
    """Call within `loading`. `transformers` would fill missing weights at random, and say nothing."""
    model, found = model_class.from_pretrained(
        source, dtype=torch.float32, weights_only=True, trust_remote_code=False, output_loading_info=True, **options
    )
    if missing := sorted(key for key in found["missing_keys"] if not any(name in key for name in _UNUSED_WEIGHTS)):
        raise ValueError(f"its checkpoint lacks {len(missing)} weights, such as {missing[0]}")
    return model.eval().requires_grad_(False)
