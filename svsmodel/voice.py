"""A trained voice, which sings phrases."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from torch import Tensor

from svsmodel.acoustic.encoder import from_log_seconds
from svsmodel.acoustic.model import DiffSinger
from svsmodel.data.examples import Batch, Example
from svsmodel.devices import choose_device
from svsmodel.folder import VoiceCard, VoiceFolder
from svsmodel.harmonics import HIGHEST_MIDI, LOWEST_MIDI
from svsmodel.melody import Melody, pitch_at
from svsmodel.passages import faded, passages
from svsmodel.pretrained.encoders import NO_ENCODERS, BuiltInEncoders, Encoders
from svsmodel.scale import MEL_FLOOR, to_nepers
from svsmodel.score import Score, vocabulary
from svsmodel.vocoders import Vocoder, fitting_vocoder
from svsprep.core.audio import Audio
from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.f0 import PitchTrack
from svsprep.core.frames import to_frames
from svsprep.core.records import BREATH, SILENCE, Phrase

_LONGEST_PHRASE_S = 3600
_LONGEST_PASSAGE_S = 300  # with no rest; each minute of one takes 0.25 GB
_PITCH_SMOOTHING_S = 0.01
_REST_GAIN = 0.03
_REST_FADE_S = 0.03
_PEAK = 0.98


@dataclass(frozen=True)
class SingOptions:
    predict_durations: bool = False  # keep only where each vowel, slur and rest starts, and place the consonants
    transpose: float = 0.0  # semitones, for the notes and any given F0
    steps: int | None = None  # of the denoiser; 0 gives the auxiliary decoder's mel
    seed: int = 0
    boundary: int | Literal["kl", "dynamic"] | None = None  # where shallow diffusion starts


@dataclass(frozen=True, eq=False)
class Rendering:
    """What a vocoder needs, one row for each frame."""

    log_mel: Tensor
    pitch: Tensor  # fractional MIDI
    voiced: Tensor

    @classmethod
    def of_silence(cls, frames: int, bins: int) -> Self:
        log_mel = torch.full((frames, bins), float(np.log(MEL_FLOOR)))
        return cls(log_mel, torch.zeros(frames), torch.zeros(frames, dtype=torch.bool))

    def paste(self, part: "Rendering", first: int) -> None:
        for whole, values in zip(vars(self).values(), vars(part).values(), strict=True):
            whole[first : first + len(values)] = values[: len(whole) - first]


@dataclass(frozen=True, eq=False)
class Performance:
    audio: Audio
    rendering: Rendering


class Voice:
    def __init__(
        self,
        card: VoiceCard,
        model: DiffSinger,
        lexicon: Path | None = None,
        vocoder: Vocoder | None = None,
        encoders: Encoders = NO_ENCODERS,
    ) -> None:
        self.settings, self.singer, self.phone_set = card.settings, card.singer, card.singer.phone_set
        self.lexicon = lexicon  # the user's own, if the voice was trained with one
        self.model, self.encoders = model, encoders
        self.vocoder = fitting_vocoder(vocoder, card.settings.mel)

    @classmethod
    def load(
        cls, path: Path, device: str = "auto", vocoder: Vocoder | None = None, built_in: BuiltInEncoders | None = None
    ) -> Self:
        folder = VoiceFolder(path)
        card = folder.read_card()
        model = folder.read_model(card).to(choose_device(device))
        encoders = Encoders.load(card.settings, model.device, built_in)
        if encoders.described(card.settings).differences(card.settings):
            raise InputError(folder.card, "names a pretrained encoder that is no longer the one it was trained with")
        return cls(card, model, folder.lexicon if folder.lexicon.is_file() else None, vocoder, encoders)

    def substitutes(self, phrase: Phrase) -> dict[str, str]:
        """What is sung in place of each phone of the phrase that the voice never heard."""
        labels = {phone.label for word in phrase.words for phone in word.phones}
        if unknown := sorted(label for label in labels if label not in self.phone_set):
            raise SvsprepError(f"{phrase.id}: {', '.join(map(repr, unknown))} is not in the voice's phone table")
        heard = [label for label in self.phone_set.labels if label in self.singer.heard]
        found = {label: self.phone_set.nearest(label, heard) for label in sorted(labels.difference(heard))}
        return found | ({BREATH: SILENCE} if phrase.breaths and BREATH not in self.singer.heard else {})

    def check_options(self, options: SingOptions) -> None:
        boundary = self.settings.model.diffusion.boundary
        if options.steps is not None and not 0 <= options.steps <= boundary:
            raise SvsprepError(f"this voice samples in 0 to {boundary} steps, not {options.steps}")
        if isinstance(options.boundary, int) and not 1 <= options.boundary <= boundary:
            raise SvsprepError(f"this voice was trained for boundaries from 1 to {boundary}, not {options.boundary}")

    def check(self, phrase: Phrase, options: SingOptions) -> None:
        """Raise what `sing` would, without the work."""
        self.check_options(options)
        if phrase.duration > _LONGEST_PHRASE_S:
            raise SvsprepError(f"{phrase.id}: lasts {phrase.duration:.0f} s, and the limit is {_LONGEST_PHRASE_S} s")
        if not all(LOWEST_MIDI <= note.midi + options.transpose <= HIGHEST_MIDI for note in phrase.notes):
            raise SvsprepError(f"{phrase.id}: has a note outside C1 to C8, counting any transposition")
        for passage in passages(phrase, self.settings.mel.frame_s):
            if not passage.notes:
                raise SvsprepError(f"{phrase.id}: the phones from {passage.words[0].start:.2f} s have no note")
            if passage.duration > _LONGEST_PASSAGE_S:
                start = passage.words[0].start
                raise SvsprepError(f"{phrase.id}: has no rest for over {_LONGEST_PASSAGE_S} s, from {start:.0f} s on")
        self.substitutes(phrase)

    def sing(self, phrase: Phrase, options: SingOptions | None = None, f0: PitchTrack | None = None) -> Audio:
        """Audio exactly as long as the phrase. `f0` starts where the phrase does, and replaces the predicted pitch."""
        return self.perform(phrase, options, f0).audio

    def perform(self, phrase: Phrase, options: SingOptions | None = None, f0: PitchTrack | None = None) -> Performance:
        """As `sing`, with what the vocoder was given."""
        options = options or SingOptions()
        self.check(phrase, options)
        phrase, mel = phrase.shifted(-phrase.start), self.settings.mel
        generator = torch.Generator().manual_seed(options.seed)
        samples = np.zeros(to_frames(phrase.duration, 1 / mel.rate), np.float32)
        whole = Rendering.of_silence(len(samples) // mel.hop + 1, mel.bins)
        for passage in passages(phrase, mel.frame_s):
            part = self.render(passage, options, generator, f0)
            sung = self.vocoder(part.log_mel, part.pitch, part.voiced, generator).samples
            start, stop = to_frames([passage.start, passage.end], 1 / mel.rate)
            samples[start:stop] = faded(sung[: stop - start], passage, mel.rate)
            whole.paste(part, start // mel.hop)
        return Performance(Audio(samples, mel.rate).within(_PEAK), whole)

    @torch.inference_mode()
    def render(
        self, passage: Phrase, options: SingOptions, generator: torch.Generator, f0: PitchTrack | None = None
    ) -> Rendering:
        """Score to durations, to F0, to mel. Here `f0` is on the passage's own clock."""
        model, frame_s = self.model, self.settings.mel.frame_s
        substitutes = self.substitutes(passage)
        score = Score.of(replace(passage, tuning=passage.tuning + options.transpose))
        score = replace(score, labels=tuple(substitutes.get(label, label) for label in score.labels))
        text = self.encoders.of_text(score, [word.text for word in passage.words], self.phone_set)
        melody, batch = self._read(score, text)
        tokens = model.encoder(batch)
        if options.predict_durations:
            durations = from_log_seconds(model.duration_predictor(tokens, batch.token_mask))
            score = score.retimed(durations[0].cpu().numpy())
            melody, batch = self._read(score, text)
        frames, mask = model.expand(tokens, batch), batch.frame_mask
        frame_tokens = batch.token[0].cpu().numpy()

        if f0 is None:
            curve, voicing = self._predict_pitch(frames, batch, score, melody)
        else:
            curve, voicing = pitch_at(f0, passage.start + np.arange(len(frame_tokens)) * frame_s)
            curve = curve + np.float32(options.transpose)
        voicing = voicing & ~score.pauses[frame_tokens]
        pitch, voiced = (torch.from_numpy(values)[None].to(frames.device) for values in (curve, voicing))

        condition, mel = model.decode(frames, pitch, voiced, mask)
        steps = self.settings.model.diffusion.sampling_steps if options.steps is None else options.steps
        if steps and model.diffusion.trained_steps:
            priors = batch.priors
            if self.encoders.audio:
                heard = self.vocode(mel, pitch, voiced, generator)
                priors = torch.from_numpy(self.priors(heard, len(curve)))[None].to(mel)
            mel = model.refine(condition, priors, mel, mask, options.boundary, steps, generator)
        if self.settings.model.contrast:
            mel = torch.where(batch.sung[..., None], model.contrast(mel, pitch, voiced), mel)
        log_mel = to_nepers(mel[0].clamp(-1, 1)).cpu()
        if self.settings.data.remove_steady_noise:
            resting = (np.array(score.labels) == SILENCE)[frame_tokens].astype(np.float32)
            hush = (2 * gaussian_filter1d(resting, _REST_FADE_S / frame_s, mode="nearest") - 1).clip(0) * resting
            log_mel += torch.from_numpy(hush)[:, None] * float(np.log(_REST_GAIN))
        return Rendering(log_mel, pitch[0].cpu(), voiced[0].cpu())

    def vocode(self, mel: Tensor, pitch: Tensor, voiced: Tensor, generator: torch.Generator) -> Audio:
        """A batch of one, as the decoder gives it."""
        return self.vocoder(to_nepers(mel[0].clamp(-1, 1)).cpu(), pitch[0].cpu(), voiced[0].cpu(), generator)

    def priors(self, heard: Audio, frames: int) -> NDArray[np.float16]:
        return self.encoders.of_audio(heard, np.arange(frames) * self.settings.mel.frame_s)

    def _read(self, score: Score, text: NDArray[np.float16]) -> tuple[Melody, Batch]:
        mel = self.settings.mel
        melody = Melody.of(score, int(to_frames(score.edges[-1], mel.frame_s)) + 2, mel.frame_s)
        example = Example.of(score, melody, text, vocabulary(self.phone_set), mel.bins)
        return melody, Batch.of([example], self.model.device)

    def _predict_pitch(
        self, frames: Tensor, batch: Batch, score: Score, melody: Melody
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        pitch, voicing = (values[0].cpu().numpy() for values in self.model.pitch_predictor(frames, batch))
        pitch = gaussian_filter1d(pitch, _PITCH_SMOOTHING_S / melody.frame_s, mode="nearest")
        if not self.settings.model.follow_notes:
            return pitch, voicing > 0
        tuneful = [label in self.phone_set and self.phone_set.has(label, "voiced") for label in score.labels]
        tokens, times = batch.token[0].cpu().numpy(), np.arange(len(pitch)) * melody.frame_s
        held = (score.nuclei & tuneful)[tokens]
        pitch += held * self.singer.vibrato.wave(times - score.edges[tokens], score.edges[tokens + 1] - times)
        return melody.centred(pitch, held), (voicing > 0) | held
