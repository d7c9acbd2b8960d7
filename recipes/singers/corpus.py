"""The voices that the shipped singer and scene models learn from: Hindi speech and PJS, also made into new songs."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from joblib import Parallel, delayed
from safetensors.torch import load_file, save_file
from scipy.cluster.hierarchy import fclusterdata
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks
from torch import Tensor

from recipes.singers.sounds import RATE, band, drone
from svsprep.core.audio import Audio, read_audio
from svsprep.core.f0 import praat_pitch, to_semitones
from svsprep.core.files import replacing
from svsprep.core.frames import FRAME_S
from svsprep.core.records import Phone
from svsprep.demo.resing import Style, Tone, resing
from svsprep.singers.front_ends import Filterbanks

PJS_TRAINING_SONGS = 75  # the other ten test the voice
_VERSIONS = {"stories": 4, "news": 1, "read": 1, "songs": 2}
_BANDS, _DRONES = 700, 240
_HARMONY_SHARE = 0.3
_INTERVALS = (-9, -8, -7, -5, -4, -3, 3, 4, 5, 7)
_VOWEL_S, _LONGEST_SPEECH_S = 0.06, 5.5
_SAME_READER = 3.5  # the distance between mean log spectra


def _stored(samples: np.ndarray) -> Tensor:
    return torch.tensor(samples / (samples.std() + 1e-9)).half()


def _sung(speech: Audio, f0: np.ndarray, rng: np.random.Generator) -> Iterator[Audio]:
    """Each peak of voiced sound held on a note, somewhere above the speaking pitch; sometimes a second part too."""
    power = np.square(np.resize(speech.samples, (len(f0), round(FRAME_S * RATE)))).mean(1) ** 0.5
    loudness = gaussian_filter1d(power * (f0 > 0), 2)
    peaks = find_peaks(loudness, 0.15 * loudness.max(), distance=11)[0]
    peaks = peaks[(f0[peaks] > 0) & (peaks > 4) & (peaks < len(f0) - 5)] * FRAME_S
    if not len(peaks):
        return
    phones = [Phone(peak - _VOWEL_S / 2, peak + _VOWEL_S / 2, "a") for peak in peaks]
    register, beat = np.median(to_semitones(f0[f0 > 0])) + rng.uniform(0, 12), rng.uniform(0.12, 0.35)
    notes = [
        [(rng.integers(-5, 6), min(2, beat * rng.lognormal(0, 0.7))) for _ in range(rng.choice([1, 1, 1, 2]))]
        for _ in phones
    ]
    for interval in (0, rng.choice(_INTERVALS))[: 1 + (rng.random() < _HARMONY_SHARE)]:
        vowels = {i: [Tone(register + interval + step, held) for step, held in tones] for i, tones in enumerate(notes)}
        style = Style(
            glide_s=rng.uniform(0.04, 0.2),
            vibrato_cents=90 * rng.random() ** 2,
            vibrato_hz=rng.uniform(4.5, 6.5),
            drift_cents=rng.uniform(3, 20),
        )
        yield resing(speech, phones, vowels, style, int(rng.integers(2**31))).audio


def _versions(path: Path, seed: int) -> tuple[np.ndarray, list[list[Tensor]]]:
    """The recording's mean spectrum, then itself and each song made of it, as lists of parts."""
    rng, audio = np.random.default_rng(seed), read_audio(path, RATE)
    bands = Filterbanks(keep_colour=True)(torch.tensor(audio.samples)[None])[0].numpy()
    spectrum = bands[:, bands.max(0) > np.median(bands.max(0))].mean(1)
    versions, track = [[_stored(audio.samples)]], praat_pitch(audio)
    for _ in range(_VERSIONS[path.parent.name]):
        start = round(rng.uniform(0, max(0, audio.duration - _LONGEST_SPEECH_S)), 2)
        pitch = track.cut(start, start + _LONGEST_SPEECH_S)
        if parts := list(_sung(audio.cut(start, start + _LONGEST_SPEECH_S), pitch.f0 * pitch.voiced, rng)):
            versions.append([_stored(part.samples) for part in parts])
    return spectrum - spectrum.mean(), versions


def _speakers(paths: list[Path], spectra: np.ndarray) -> np.ndarray:
    """File names give the speaker, except in the news, where each station's readers are told apart by clustering."""
    names = np.array(
        [{"songs": "pjs", "read": p.stem[:7]}.get(p.parent.name, p.stem.split("_")[0]) for p in paths], object
    )
    for station in {name for name, path in zip(names, paths, strict=True) if path.parent.name == "news"}:
        if len(members := np.flatnonzero(names == station)) > 1:
            readers = fclusterdata(spectra[members], _SAME_READER, "distance", method="average")
            names[members] = [f"{station}-{reader}" for reader in readers]
    return names


def make_corpus(data: Path, file: Path, every: int = 1) -> None:
    paths = sorted((data / "hindi-speech").glob("*/*.opus"))
    paths = [*paths, *sorted((data / "pjs" / "songs").glob("*.flac"))[:PJS_TRAINING_SONGS]][::every]
    with Parallel(-1) as parallel:
        spectra, made = zip(*parallel(delayed(_versions)(path, i) for i, path in enumerate(paths)), strict=True)
        waves = {
            f"{kind.__name__}/{seed}": _stored(wave)
            for kind, count in ((band, _BANDS), (drone, _DRONES))
            for seed, wave in enumerate(parallel(map(delayed(kind), range(0, count, every))))
        }
    for number, (speaker, versions) in enumerate(zip(_speakers(paths, np.array(spectra)), made, strict=True)):
        for index, parts in enumerate(versions):
            kind = "sung" if index or speaker == "pjs" else "spoken"
            waves[f"{kind}/{speaker}/{number}-{index}"] = parts[0]
            if len(parts) > 1:
                waves[f"harmony/{number}-{index}"] = torch.stack(parts, dim=1)
    with replacing(file) as scratch:
        save_file(waves, scratch)


def read_corpus(file: Path, *kinds: str) -> dict[str, Tensor]:
    """By name: band/N, drone/N, harmony/N with two channels, sung/SPEAKER/N and spoken/SPEAKER/N."""
    return {name: wave for name, wave in load_file(file).items() if name.startswith(kinds)}
