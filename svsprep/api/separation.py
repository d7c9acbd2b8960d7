"""Vocals and backing out of mixes, and training the networks that do it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from svsmodel.devices import choose_device
from svsprep.core.audio import Audio, read_audio, read_recording, write_audio
from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.f0 import padded_slice
from svsprep.core.progress import SILENT, Reporter
from svsprep.core.settings import configured
from svsprep.formats.tables import write_segments
from svsprep.learning.store import check_vacant
from svsprep.separate import Stems, cancel_backing, load_separator, vocal_stretches
from svsprep.separate.networks import SeparatorSettings
from svsprep.separate.training import train_network
from svsprep.work.songs import Song, find_songs

_VOICES = ("vocals", "vocal", "voice")
_BACKINGS = ("backing", "accompaniment", "instrumental", "no_vocals", "drums", "bass", "other")
_MIXES = ("mix", "mixture")


@dataclass(frozen=True)
class Separation:
    written: dict[str, list[Path]] = field(default_factory=dict)  # by the mix's name
    failures: dict[str, str] = field(default_factory=dict)


def separate(
    mixes: Sequence[Path],
    output: Path,
    *,
    method: str | Path | None = None,
    backing: Path | None = None,
    stretches: bool = False,
    device: str = "auto",
    overwrite: bool = False,
    reporter: Reporter = SILENT,
) -> Separation:
    """Write NAME.vocals.flac and NAME.backing.flac for each recording or folder of them, by Demucs unless told.

    `backing` is the released backing track to cancel, or a folder of them under the mixes' names.
    """
    if method and backing:
        raise SvsprepError("--backing separates by phase cancellation, so it takes no --method")
    songs, tracks = _find_mixes(mixes, reporter), find_songs(backing)[0] if backing else []
    inputs, result = {song.audio.resolve() for song in (*songs, *tracks)}, Separation()
    separator = None if backing else load_separator(method or "demucs", choose_device(device))
    for song in reporter.track("Separating", songs, len(songs)):
        paths = [
            output / f"{song.name}.{end}" for end in ("vocals.flac", "backing.flac", "vocals.csv")[: 2 + stretches]
        ]
        try:
            for path in paths:
                if path.resolve() in inputs:
                    raise InputError(path, "is an input, and would be overwritten; choose another output folder")
                if path.exists() and not overwrite:
                    raise InputError(path, "already exists; pass --overwrite to replace it")
            mix = _within_full_scale(song, reporter)
            stems = separator(mix) if separator else _cancel(song, mix, tracks, backing, reporter)
        except SvsprepError as error:
            result.failures[song.name] = str(error)
            continue
        write_audio(paths[0], stems.vocals)
        write_audio(paths[1], stems.backing)
        if stretches:
            write_segments(paths[2], vocal_stretches(stems.vocals))
        result.written[song.name] = paths
    return result


def _find_mixes(sources: Sequence[Path], reporter: Reporter) -> list[Song]:
    songs: dict[str, Song] = {}
    for source in sources:
        found, remarks = find_songs(source)
        for remark in remarks:
            reporter.message(remark)
        for song in found:
            if source.is_file() or not song.name.endswith((".vocals", ".backing")):
                twin = songs.setdefault(song.name.casefold(), song)
                if twin.audio != song.audio:
                    raise InputError(song.audio, f"has the same name as {twin.audio}, so their stems would collide")
    if not songs:
        raise SvsprepError("there is nothing to separate: every recording is already a stem")
    return list(songs.values())


def _within_full_scale(song: Song, reporter: Reporter) -> Audio:
    """A loud MP3 decodes a little past full scale, but only a floating-point file can be far past it."""
    mix = read_audio(song.audio)
    if (peak := max(mix.samples.max(), -mix.samples.min())) > 2:
        reporter.message(f"{song.name}: turned down by {20 * np.log10(peak):.1f} dB, or its stems would clip")
        return Audio(mix.samples / peak, mix.rate)
    return mix


def _cancel(song: Song, mix: Audio, tracks: list[Song], source: Path | None, reporter: Reporter) -> Stems:
    names = (song.name.casefold(), f"{song.name}.backing".casefold())
    track = next((each for each in tracks if each.audio == source or each.name.casefold() in names), None)
    if track is None:
        raise InputError(song.audio, f"has no backing track of its name in {source}")
    found = cancel_backing(mix, read_audio(track.audio, mix.rate))
    reporter.message(f"{song.name}: the backing track is {found.offset_s:+.3f} s off, at {found.gain_db:+.1f} dB")
    return found.stems


def train_separator(
    stems: Path,
    output: Path,
    *,
    network: str | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    config: Path | None = None,
    device: str = "auto",
    overwrite: bool = False,
    reporter: Reporter = SILENT,
) -> int:
    """Train on a folder of vocals and backings, and return the number of steps."""
    settings = configured(SeparatorSettings(), config, steps, minutes, network=network)
    voices, backings = _find_stems(stems, reporter)
    check_vacant(output, overwrite)
    torch.manual_seed(0)

    def played_together() -> Iterator[Audio]:
        for paths in backings:
            parts = [read_audio(path, settings.rate).samples for path in paths]
            yield Audio(np.sum([padded_slice(part, 0, max(map(len, parts))) for part in parts], 0), settings.rate)

    sung = (read_recording(path, settings.rate) for path in reporter.track("Reading", voices, len(voices)))
    return train_network(sung, played_together(), settings, output, choose_device(device), reporter)


def _find_stems(folder: Path, reporter: Reporter) -> tuple[list[Path], list[list[Path]]]:
    """A stem says what it is at the end of its name (SONG.vocals, SONG/vocals) or at the start (vocals/SONG)."""
    voices, backings = [], defaultdict[tuple[str, ...], dict[str, Path]](dict)
    for song in find_songs(folder)[0]:
        parts = song.name.casefold().replace(".", "/").split("/")
        role = parts.pop(-1 if parts[-1] in _VOICES + _BACKINGS + _MIXES else 0)
        if role in _VOICES:
            voices.append(song.audio)
        elif role in _BACKINGS:
            backings[tuple(parts)][role] = song.audio
        elif role not in _MIXES:
            reporter.message(f"{song.audio} is left out: its name says neither vocals nor backing")
    if not (voices and backings):
        raise InputError(folder, "needs vocals and backings: voice/ and backing/, or SONG.vocals and SONG.backing")
    return voices, [list(parts.values()) for parts in backings.values()]
