"""What `benchmarks.commands` runs: every command on a small and a large input, each with its peer if it has one."""

import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.measuring import Command
from svsmodel.evaluate.folder import EvaluationFolder
from svsprep.core.audio import Audio, read_audio, write_audio
from svsprep.core.files import read_text, write_text
from svsprep.core.songs import Song, find_songs

ONE_SONG_S = 240
MFA_OPTIONS = ("--single_speaker", "-j", "2", "--beam", "100", "--retry_beam", "400", "--clean", "--quiet")


@dataclass(frozen=True)
class Peer:
    name: str
    command: Command
    installed: bool = True


@dataclass(frozen=True)
class Case:
    name: str
    input: str
    arguments: Command
    peer: Peer | None = None
    stdin: Path | None = None
    until: str = ""  # what a server prints when it is ready


def _program(name: str, *command: str | Path) -> Peer:
    return Peer(name, command, bool(shutil.which(command[0])))


def _script(name: str, job: str, *paths: Path, needs: str = "librosa") -> Peer:
    return Peer(name, [sys.executable, "-m", "benchmarks.peers", job, *paths], bool(find_spec(needs)))


@dataclass(frozen=True)
class Inputs:
    """Each method is a group of cases, in an order in which later ones use what earlier ones made."""

    data: Path
    folder: Path
    large: bool

    def _gather(self, name: str, songs: Sequence[Song], *, as_wav: bool = False) -> tuple[Path, str]:
        """A folder of copies, and how much it holds. Peers are given WAV, since some read nothing else well."""
        (target := self.folder / name).mkdir(parents=True)
        seconds = 0.0
        for song in songs:
            audio = read_audio(song.audio)
            seconds += audio.duration
            if as_wav:
                write_audio(target / f"{song.name}.wav", audio)
            for path in filter(None, (song.sheet, None if as_wav else song.audio)):
                shutil.copyfile(path, target / path.name)
        return target, f"{len(songs)} files, {seconds / 60:.1f} min"

    def _songs(self, source: str, few: int) -> list[Song]:
        return find_songs(self.data / source)[0][: None if self.large else few]

    def start(self) -> Iterator[Case]:
        if self.large:
            return
        yield Case("--help", "", ["--help"])
        yield Case("quickstart", "2 min of training", ["quickstart", "-o", self.folder / "quickstart"])

    def words(self) -> Iterator[Case]:
        rows = read_text(self.data / "words/wikipron-train.tsv").splitlines() if self.large else ["दिल"]
        words = sorted({row.split("\t")[0] for row in rows})
        write_text(path := self.folder / "words.txt", "\n".join(words))
        peer = _program("espeak-ng", "espeak-ng", "-q", "--ipa", "-v", "hi")
        yield Case("g2p", f"{len(words):,} word{'s' * self.large}", ["g2p"], peer, stdin=path)

    def stages(self) -> Iterator[Case]:
        here, english = self.folder, self.data / "english"
        songs, size = self._gather("english", self._songs("english/songs", 30), as_wav=True)
        peer = _script("librosa's `split`", "split", songs, here / "split")
        yield Case("segment", size, ["segment", songs, "-o", here / "segment"], peer)

        align = ["align", songs, "--lexicon", english / "lexicon.tsv", "--phones", english / "phones.tsv"]
        corpus = [songs, shutil.copyfile(english / "lexicon.tsv", here / "english.dict"), here / "mfa.zip"]
        options = [*MFA_OPTIONS, "--temporary_directory", here / "mfa"]
        peer = _program("`mfa train`", "mfa", "train", *corpus, "--output_directory", here / "mfa-train", *options)
        yield Case("align", size, [*align, "-o", here / "align"], peer)
        peer = _program("`mfa align`", "mfa", "align", *corpus, here / "mfa-align", *options)
        yield Case("align --no-adapt", size, [*align, "-o", here / "no-adapt", "--no-adapt"], peer)

    def notes(self) -> Iterator[Case]:
        songs, size = self._gather("ssvd", self._songs("ssvd/songs", 2), as_wav=True)
        (midi := self.folder / "basic-pitch").mkdir()
        peer = _program("Basic Pitch", "basic-pitch", midi, *sorted(songs.iterdir()), "--model-serialization", "onnx")
        yield Case("score, with no lyrics", size, ["score", songs, "-o", self.folder / "score"], peer)

    def song(self) -> Iterator[Case]:
        """The large one is as long as a recording may be."""
        (songs := self.folder / "song").mkdir(parents=True)
        parts, lines, rate = [], [], 48000
        for song in find_songs(self.data / "gita/songs")[0]:
            samples = read_audio(song.audio, rate).samples
            if sum(map(len, [*parts, samples])) > rate * (7200 if self.large else ONE_SONG_S + 15):
                break
            parts.append(samples)
            lines.append(read_text(song.sheet).strip())
        write_audio(songs / "song.wav", audio := Audio(np.concatenate(parts), rate))
        write_text(songs / "song.txt", "\n".join(lines))
        size = f"1 file, {audio.duration / 60:.1f} min"
        yield Case("prepare --no-adapt", size, ["prepare", songs, "-o", self.folder / "song-work", "--no-adapt"])

    def path(self) -> Iterator[Case]:
        """From songs to a voice and its scores."""
        here = self.folder
        work, voice, (songs, size) = here / "work", here / "voice", self._gather("gita", self._songs("gita/songs", 2))
        yield Case("prepare", size, ["prepare", songs, "-o", work])
        yield Case("prepare again", size, ["prepare", songs, "-o", work])
        yield Case("review, until it serves", size, ["review", work, "--no-browser", "--port", "0"], until="http://")
        lines = read_text(work / "dataset/transcriptions.txt").splitlines()
        clips = f"{len(lines)} clips"
        yield Case("export", clips, ["export", work, "--format", "openvpi", "-o", here / "openvpi"])
        yield Case("check", clips, ["check", here / "openvpi"])
        yield Case("import", clips, ["import", here / "openvpi", "-o", here / "imported"])
        yield Case("train --steps 100", clips, ["train", work, "-o", voice, "--steps", "100"])
        yield Case("train-vocoder --steps 1", clips, ["train-vocoder", work, "-o", here / "vocoder", "--steps", "1"])

        few, chosen = here / "few", lines[: 16 if self.large else 1]
        write_text(few / "transcriptions.txt", "\n".join(chosen))
        (few / "wavs").mkdir(exist_ok=True)
        for line in chosen:
            shutil.copy(work / f"dataset/wavs/{line.partition('|')[0]}.wav", few / "wavs")
        shutil.copy(work / "dataset/phones.tsv", few)
        seconds = sum(float(duration) for line in chosen for duration in line.split("|")[5].split())
        size = f"{len(chosen)} clip{'s' * self.large}, {seconds:.0f} s"
        peer = _script("DiffSinger's 60 steps", "diffsinger", voice, few, here / "diffsinger")
        yield Case("synth", size, ["synth", voice, few / "transcriptions.txt", "-o", here / "sung"], peer)

        evaluate = ["evaluate", voice, "--data", few, "--split", "all", "-o"]
        scorer = [sys.executable, self.data.parent / "tools/score_audio.py", few / "wavs", here / "sung"]
        bare = ["--pitch", "praat", "--skip", "speaker,content,griffin-lim,suite,range,page,listening"]
        yield Case(
            "evaluate, the scorer's measures only", size, [*evaluate, here / "bare", *bare], Peer("The scorer", scorer)
        )
        yield Case("evaluate", size, [*evaluate, here / "evaluation", "--skip", "speaker,content"])
        samples = json.loads(read_text(EvaluationFolder(here / "evaluation").listening_key))["rows"]
        rows = [f"{listener},{sample},3\n" for listener in range(500 if self.large else 2) for sample in samples]
        write_text(here / "ratings.csv", "listener,sample,rating\n" + "".join(rows))
        yield Case("mos", f"{len(rows):,} ratings", ["mos", here / "evaluation", here / "ratings.csv"])

    def mixes(self) -> Iterator[Case]:
        here, songs = self.folder, self._songs("mir1k/voice", 2)[:20]
        seconds = 0.0
        for song in songs:
            voice, backing = (read_audio(self.data / "mir1k" / stem / song.audio.name) for stem in ("voice", "backing"))
            mix = Audio((voice.samples + backing.samples) / 2, voice.rate)
            for name, audio in {"mixes": mix, "stems/voice": voice, "stems/backing": backing}.items():
                write_audio(here / name / f"{song.name}.wav", audio)
            seconds += mix.duration
        size, separate = f"{len(songs)} files, {seconds / 60:.1f} min", ["separate", here / "mixes", "-o"]
        peer = _script("librosa's `hpss`", "hpss", here / "mixes", here / "librosa")
        yield Case("separate --method hpss", size, [*separate, here / "hpss", "--method", "hpss"], peer)
        training = ["train-separator", here / "stems", "-o", here / "u-net", "--steps", "10"]
        yield Case("train-separator --steps 10", size, training)
        yield Case("separate, with that U-Net", size, [*separate, here / "separated", "--method", here / "u-net"])

    def singers(self) -> Iterator[Case]:
        here, roster = self.folder, self.folder / "roster.json"
        songs, size = self._gather("singers", self._songs("mir1k/voice", 25), as_wav=True)
        peer = _script("Resemblyzer", "resemblyzer", songs, needs="resemblyzer")
        yield Case("singers enrol", size, ["singers", "enrol", songs, "-o", roster], peer)
        heard = [read_audio(path) for path in sorted(songs.iterdir())[: 10 if self.large else 1]]
        write_audio(one := here / "who.wav", audio := Audio(np.concatenate([a.samples for a in heard]), heard[0].rate))
        length, peer = f"{audio.duration / 60:.1f} min", _script("Resemblyzer", "resemblyzer", one, needs="resemblyzer")
        yield Case("singers identify", length, ["singers", "identify", roster, one], peer)
        yield Case("singers verify", length, ["singers", "verify", roster, "amy", one], peer)
        yield Case("singers evaluate", size, ["singers", "evaluate", songs])
        yield Case("singers train --steps 10", size, ["singers", "train", songs, "-o", here / "ecapa", "--steps", "10"])


GROUPS = ("start", "words", "stages", "notes", "song", "path", "mixes", "singers")
