"""Phase cancellation: a mix less its released backing track."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.signal import oaconvolve
from scipy.signal.windows import tukey

from svsprep.core.audio import Audio
from svsprep.core.errors import SvsprepError
from svsprep.core.f0 import padded_slice
from svsprep.separate.stems import Stems

LONGEST_SHIFT_S = 30
_SHORTEST_S, _EXCERPT_S = 1, 60  # any track can be fitted to a shorter sound
_FADED, _HIGHEST_HZ = 0.02, 8000  # of what the offset is found from
_TAPS, _ROUNDS = 2048, 5
_LEAST_REMOVED_DB = 3.0  # in the median cell of the spectrogram; an unrelated track gives under 1 dB
_BLOCK = 1 << 20


@dataclass(frozen=True)
class Cancellation:
    pieces: Iterator[Stems]  # for `Stems.joined`
    offset_s: float  # how much later the music comes in the backing track
    gain_db: float  # of the backing in the mix, against the track


def cancel_backing(mix: Audio, track: Audio) -> Cancellation:
    """Finds the offset, then a gain and phase for each frequency, which covers polarity and equalisation too."""
    if min(mix.duration, track.duration) < _SHORTEST_S:
        raise SvsprepError(f"the mix and its backing track must each last {_SHORTEST_S} s or more")
    released, reach = track.resampled(mix.rate).samples, LONGEST_SHIFT_S * mix.rate
    first = max(0, (min(len(mix.samples), len(released)) - _EXCERPT_S * mix.rate) // 2)
    excerpt = mix.samples[first : first + _EXCERPT_S * mix.rate]
    earliest = max(0, first - reach)
    offset = earliest - first + _lag(excerpt, released[earliest : first + len(excerpt) + reach], mix.rate)
    aligned = padded_slice(released, first + offset, first + offset + len(excerpt))
    taps = np.fft.fftshift(scipy.fft.irfft(_response(excerpt, aligned)))

    def played(start: int, count: int) -> NDArray[np.float32]:
        since = start + offset - _TAPS // 2 + 1
        return oaconvolve(padded_slice(released, since, since + count + _TAPS - 1), taps, "valid")

    def piece(start: int) -> Stems:
        block = mix.samples[start : start + _BLOCK]
        return Stems.of(Audio(block, mix.rate), block - played(start, len(block)))

    gain_db = float(20 * np.log10(np.std(played(first, len(excerpt))) / np.std(aligned)))
    return Cancellation(map(piece, range(0, len(mix.samples), _BLOCK)), offset / mix.rate, gain_db)


def _lag(mix: NDArray[np.float32], track: NDArray[np.float32], rate: int) -> int:
    """Where in `track` the mix starts. Whitening sharpens the peak, and takes the weight off the voice's partials."""
    size = scipy.fft.next_fast_len(len(mix) + len(track), real=True)
    # Where a sound has no highs, whitening would line up its clicks, and those at the excerpts' ends.
    played, heard = (scipy.fft.rfft(wave * tukey(len(wave), _FADED).astype(np.float32), size) for wave in (track, mix))
    cross = (played * heard.conj())[: size * _HIGHEST_HZ // rate + 1]
    lag = int(np.abs(scipy.fft.irfft(cross / (np.abs(cross) + 1e-20), size)).argmax())
    return lag if lag < len(track) else lag - size


def _response(mix: NDArray[np.float32], track: NDArray[np.float32]) -> NDArray[np.complex64]:
    """Reweighted least squares, so that the moments when the voice leaves a frequency free decide its gain."""
    window = np.hanning(_TAPS).astype(np.float32)
    heard, played = (
        scipy.fft.rfft(sliding_window_view(np.pad(wave, _TAPS // 2), _TAPS)[:: _TAPS // 4] * window)
        for wave in (mix, track)
    )
    cross, power, before = heard * played.conj(), np.abs(played) ** 2, np.abs(heard) ** 2
    floor, left = 1e-4 * np.percentile(before, 75, axis=0) + 1e-12, before
    for _ in range(_ROUNDS):
        weights = 1 / ((left + np.roll(left, 1, 1) + np.roll(left, -1, 1)) / 3 + floor)
        response = (weights * cross).sum(0) / ((weights * power).sum(0) + 1e-3)
        left = np.abs(heard - response * played) ** 2
    loud = power > np.percentile(power, 90)
    if not loud.any() or np.median(10 * np.log10((before + floor) / (left + floor))[loud]) < _LEAST_REMOVED_DB:
        raise SvsprepError(f"the backing track is not in this mix, at any offset of up to {LONGEST_SHIFT_S} s")
    return response
