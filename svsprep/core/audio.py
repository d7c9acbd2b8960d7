"""Mono audio with its sample rate, and the files that hold it."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from svsprep.core.errors import InputError
from svsprep.core.files import replacing
from svsprep.core.frames import to_frames

AUDIO_SUFFIXES = (".wav", ".flac", ".aiff", ".aif", ".m4a", ".opus", ".ogg", ".oga", ".mp3", ".aac", ".webm")
LONGEST_RECORDING_S = 2 * 3600
SHORTEST_RECORDING_S = 0.1
SILENT_SWING = 2e-4  # three steps of 16-bit dither either way
RECORDING_PEAK = 0.9

_BLOCK_SAMPLES = 1 << 18
_OPUS_RATE = 48000
_OPPOSED_CORRELATION = -0.3
_CODEC_SLACK_S = 0.25  # encoders pad, so a header's length is only nearly right
_UNKNOWN_SIZE = 0x7FFF0000  # what a program that wrote to a pipe puts in the header, or more

Block = tuple[NDArray[np.float32], int]  # (samples, channels), and the rate


@dataclass(frozen=True, eq=False)
class Audio:
    samples: NDArray[np.float32]
    rate: int

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    def resampled(self, rate: int) -> "Audio":
        return self if rate == self.rate else Audio(soxr.resample(self.samples, self.rate, rate), rate)

    def cut(self, start: float, end: float) -> "Audio":
        first, stop = to_frames([start, end], 1 / self.rate)
        return Audio(self.samples[max(first, 0) : stop], self.rate)


def read_audio(path: Path, rate: int | None = None) -> Audio:
    """A file mixed down to mono, at its own rate or at `rate`. Only the result is ever held whole in memory."""
    audio, products = _mix_down(path, rate)
    power = np.diag(products)
    loudest = power.argmax()
    opposed = products[loudest] < _OPPOSED_CORRELATION * np.sqrt(power * power[loudest])
    if not opposed.any():
        return audio
    del audio
    return _mix_down(path, rate, np.where(opposed, -1, 1))[0]


def read_recording(path: Path, rate: int | None = None) -> Audio:
    """A song to work on: audible, with no DC offset, and at one peak level however loud the file is."""
    audio = read_audio(path, rate)
    if audio.duration < SHORTEST_RECORDING_S:
        raise InputError(path, f"is only {1000 * audio.duration:.0f} ms long")
    samples = audio.samples
    if np.ptp(samples) < SILENT_SWING:
        raise InputError(path, "is silent")
    samples -= samples.mean(dtype=np.float64)
    samples *= RECORDING_PEAK / max(samples.max(), -samples.min())
    return audio


def write_audio(path: Path, audio: Audio) -> None:
    """16-bit WAV or FLAC, by the path's suffix."""
    encoded = io.BytesIO()  # libsndfile does not report a disk that fills as it closes a FLAC file
    soundfile.write(encoded, np.clip(audio.samples, -1, 1), audio.rate, subtype="PCM_16", format=path.suffix[1:])
    with replacing(path) as scratch:
        scratch.write_bytes(encoded.getbuffer())


def _mix_down(path: Path, rate: int | None, signs: NDArray | None = None) -> tuple[Audio, NDArray[np.float64]]:
    """The mean of the channels, each times its sign, and the inner product of every pair of them."""
    blocks = decode_blocks(path)
    first, own_rate = next(blocks, (None, 0))
    if first is None:
        raise InputError(path, "is empty: it has a header and no sound")
    channels = first.shape[1]
    weights = np.full(channels, (1 if signs is None else signs) / channels, dtype=np.float32)
    resampler = soxr.ResampleStream(own_rate, rate, 1) if rate and rate != own_rate else None
    mixed, products, count = bytearray(), np.zeros((channels, channels)), 0
    for block in chain([first], (block for block, _ in blocks)):
        count += len(block)
        _check_length(path, count / own_rate)
        block[~np.isfinite(block)] = 0
        if channels > 1:
            products += block.T @ block
        mono = block @ weights if channels > 1 else block[:, 0]
        mixed += (resampler.resample_chunk(mono) if resampler else mono).tobytes()
    if resampler:
        mixed += resampler.resample_chunk(np.zeros(0, np.float32), last=True).tobytes()
    return Audio(np.frombuffer(mixed, np.float32), rate or own_rate), products


def _check_length(path: Path, seconds: float) -> None:
    if seconds > LONGEST_RECORDING_S:
        raise InputError(path, f"is longer than the limit of {LONGEST_RECORDING_S // 60} minutes; cut it into songs")


def _truncated(path: Path, seconds: float) -> InputError:
    return InputError(path, f"is truncated or damaged: the sound breaks off after {seconds:.1f} s")


def decode_blocks(path: Path) -> Iterator[Block]:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror})") from error
    if not magic:
        raise InputError(path, "is empty (0 bytes)")
    # libsndfile also opens MP3, but stops early where the bit rate varies and no header gives the length.
    if magic in (b"RIFF", b"RF64", b"FORM", b"fLaC", b"OggS"):
        try:
            sound = soundfile.SoundFile(path)
        except soundfile.LibsndfileError:
            return _decode_with_ffmpeg(path)
        if sound.frames < np.iinfo(np.int64).max:
            return _decode_with_sndfile(path, sound)
        sound.close()
    return _decode_with_ffmpeg(path)


def _decode_with_sndfile(path: Path, sound: soundfile.SoundFile) -> Iterator[Block]:
    with sound:
        rate, count = sound.samplerate, 0
        _check_length(path, sound.frames / rate)
        # libsndfile shortens a file that was cut off without an error, and says so only in its log.
        sizes = re.search(r"(?:data|SSND) : (\d+) \(should be (\d+)\)", sound.extra_info)
        if (sizes and int(sizes[2]) < int(sizes[1]) < _UNKNOWN_SIZE) or "Junk after the last page" in sound.extra_info:
            raise _truncated(path, sound.frames / rate)
        if sound.subtype == "OPUS" and rate == _OPUS_RATE:
            yield from _decode_with_ffmpeg(path)  # twice as fast, but it knows no other rate
            return
        try:
            while len(block := sound.read(_BLOCK_SAMPLES, dtype="float32", always_2d=True)):
                count += len(block)
                yield block, rate
        except soundfile.LibsndfileError as error:
            raise InputError(path, "is truncated or damaged: it cannot be decoded to its end") from error
        if (sound.frames - count) / rate > _CODEC_SLACK_S:
            raise _truncated(path, count / rate)


def _decode_with_ffmpeg(path: Path) -> Iterator[Block]:
    import av  # takes a while to load, and WAV and FLAC do without it

    seconds = 0.0
    # Named formats only: FFmpeg would also follow a playlist to other files.
    options = {"format_whitelist": "mp3,mov,aac,ogg,flac,wav,w64,aiff,caf,matroska"}
    try:
        with av.open(str(path.resolve()), options=options, metadata_errors="ignore") as container:
            if not container.streams.audio:
                raise InputError(path, "has no audio track")
            stream = container.streams.audio[0]
            promised = float((stream.duration or 0) * (stream.time_base or 0))
            _check_length(path, promised)
            planar = av.AudioResampler("fltp", frame_size=_BLOCK_SAMPLES)
            for frame in chain(container.decode(stream), [None]):
                for block in planar.resample(frame):
                    seconds += block.samples / block.sample_rate
                    yield np.asarray(block.to_ndarray().T, np.float32), block.sample_rate
            # A length that FFmpeg only guessed from the file's size can be wrong, but then no bytes are missing.
            lacks_bytes = promised * (stream.bit_rate or np.inf) / 8 > path.stat().st_size
            if promised - seconds > _CODEC_SLACK_S and lacks_bytes:
                raise _truncated(path, seconds)
    except (av.FFmpegError, ValueError) as error:
        if seconds:
            raise _truncated(path, seconds) from error
        raise InputError(path, "is not audio, or is truncated or damaged so that it cannot be decoded") from error
