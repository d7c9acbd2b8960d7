"""The losses of each stage of training, by name. A stage minimises their sum."""

import torch
import torch.nn.functional as F
from torch import Tensor

from svsmodel.acoustic.encoder import log_seconds
from svsmodel.acoustic.model import DiffSinger
from svsmodel.data.examples import Batch
from svsmodel.scale import NEPERS_PER_UNIT

_VARIANCE_WEIGHT = 0.2
_VALLEY_WEIGHT = 0.2


def _mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp_min(1)


def decoder_losses(model: DiffSinger, batch: Batch) -> dict[str, Tensor]:
    mask = batch.frame_mask
    tokens = model.encoder(batch)
    frames = model.expand(tokens, batch)
    pitched = model.with_pitch(frames, batch.pitch, batch.voiced)
    mel = model.decoder(model.with_energy(pitched, batch.energy), batch.pitch, batch.voiced, mask)

    # A crop's outer tokens are only context, and the score fixes the length of a pause.
    timed = torch.zeros_like(batch.note).scatter_add_(1, batch.token, mask.float()).bool() & (batch.note > 0)
    durations = model.duration_predictor(tokens, batch.token_mask)
    pitch, voicing = model.pitch_predictor(frames, batch)
    variance = {
        "duration": _mean((durations - log_seconds(batch.duration)) ** 2, timed),
        "pitch": _mean((pitch - batch.pitch).abs(), batch.voiced) / model.pitch_predictor.unit,
        "voicing": _mean(F.binary_cross_entropy_with_logits(voicing, batch.voiced.float(), reduction="none"), mask),
        "energy": _mean((model.predict_energy(pitched, mask) - batch.energy).abs(), mask) * NEPERS_PER_UNIT,
    }
    weighted = {name: _VARIANCE_WEIGHT * loss for name, loss in variance.items()}
    error = (mel - batch.mel).abs()
    if model.decoder.uses_template:  # the harmonics are what is heard, and between them lies mostly the room
        error = error * (_VALLEY_WEIGHT + model.decoder.template(batch.pitch, batch.voiced)) / (_VALLEY_WEIGHT + 1)
    return {"mel": _mean(error.mean(-1), mask) * NEPERS_PER_UNIT, **weighted}


def denoiser_losses(model: DiffSinger, batch: Batch) -> dict[str, Tensor]:
    mask = batch.frame_mask
    with torch.no_grad():
        pitched = model.with_pitch(model.expand(model.encoder(batch), batch), batch.pitch, batch.voiced)
        condition = model.with_energy(pitched, batch.energy)
        guide = model.decoder(condition, batch.pitch, batch.voiced, mask)
    return {"denoiser": _mean(model.diffusion.error(batch.mel, condition, guide, mask).abs().mean(-1), mask)}
