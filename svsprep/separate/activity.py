"""Where a separated vocal is really sung, from sub-band energy (Sharma, Das and Li 2019)."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, sosfilt

from svsprep.core.audio import Audio
from svsprep.core.frames import runs, to_frames
from svsprep.core.records import Span

RATE, _HOP_S, _HOPS_A_FRAME = 16000, 0.005, 5
_BAND_HZ = (2000, 4000)  # the second of four equal bands
_SHARE_OF_MEAN = 0.02
_SHORTEST_STRETCH_S = 0.1


def vocal_stretches(vocals: Audio, shortest_gap_s: float = 0.5) -> tuple[Span, ...]:
    """What is left once the long stretches with little energy between 2 and 4 kHz are removed."""
    samples, hop = vocals.resampled(RATE).samples, round(_HOP_S * RATE)
    if len(samples) < hop:
        return ()
    band = sosfilt(butter(6, _BAND_HZ, "bandpass", fs=RATE, output="sos").astype(np.float32), samples)
    energy = uniform_filter1d(
        np.square(band, out=band)[: len(band) // hop * hop].reshape(-1, hop).sum(1), _HOPS_A_FRAME
    )
    sung = energy > _SHARE_OF_MEAN * energy.mean()
    for start, stop in runs(~sung):
        sung[start:stop] = start > 0 and stop < len(sung) and stop - start < to_frames(shortest_gap_s, _HOP_S)
    spans = (Span(round(start * _HOP_S, 3), round(stop * _HOP_S, 3)) for start, stop in runs(sung).tolist())
    return tuple(span for span in spans if span.duration >= _SHORTEST_STRETCH_S)
