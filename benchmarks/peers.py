"""Other libraries doing a command's job, as a user would script them, for `benchmarks.commands` to time.

python -m benchmarks.peers split|hpss|resemblyzer|diffsinger PATH...
"""

import sys
from pathlib import Path


def split(songs: Path, output: Path) -> None:
    import librosa
    import numpy as np

    output.mkdir()
    for path in sorted(path for path in songs.iterdir() if path.suffix != ".txt"):
        samples, rate = librosa.load(path, sr=None)
        np.savetxt(output / f"{path.stem}.csv", librosa.effects.split(samples, top_db=30) / rate, delimiter=",")


def hpss(mixes: Path, output: Path) -> None:
    import librosa
    import soundfile

    output.mkdir()
    for path in sorted(mixes.iterdir()):
        samples, rate = librosa.load(path, sr=None)
        for name, part in zip(("harmonic", "percussive"), librosa.effects.hpss(samples), strict=True):
            soundfile.write(output / f"{path.stem}.{name}.flac", part, rate)


def resemblyzer(recordings: Path) -> None:
    from resemblyzer import VoiceEncoder, preprocess_wav

    encoder = VoiceEncoder("cpu")
    for path in sorted(recordings.iterdir()) if recordings.is_dir() else [recordings]:
        encoder.embed_utterance(preprocess_wav(path))


def diffsinger(voice: Path, score: Path, output: Path) -> None:
    from benchmarks.voice import full_size
    from svsprep.api import load_voice
    from svsprep.core.audio import write_audio
    from svsprep.formats.dataset import read_dataset

    singer = full_size(load_voice(voice, "cpu"))
    for clip in read_dataset(score).clips:
        write_audio(output / f"{clip.phrase.id}.wav", singer.sing(clip.phrase))


if __name__ == "__main__":
    job = {job.__name__: job for job in (split, hpss, resemblyzer, diffsinger)}[sys.argv[1]]
    job(*map(Path, sys.argv[2:]))
