"""`svsprep train` and `svsprep synth`."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from svsprep import api
from svsprep.cli.console import console_reporter
from svsprep.cli.prepare import Json

Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]


def train(
    data: Annotated[Path, typer.Argument(help="A work folder, or any Opencpop-style data set.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The voice folder.")],
    preset: Annotated[str | None, typer.Option(help="laptop (the default) or diffsinger.")] = None,
    minutes: Annotated[float | None, typer.Option(help="Finish in this time. laptop takes 30 unless told.")] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML or JSON file of changes to the preset.")] = None,
    device: Device = "auto",
    seed: Annotated[int | None, typer.Option(help="For the first weights and the order of the clips.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Train a finished voice further.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the voice in that folder.")] = False,
    as_json: Json = False,
) -> None:
    """Train a voice. If it is interrupted, the same command carries on."""
    started = time.monotonic()  # before torch loads
    with console_reporter() as reporter:
        result = api.train(
            data,
            output,
            preset=preset,
            minutes=minutes,
            config=config,
            device=device,
            seed=seed,
            resume=resume,
            overwrite=overwrite,
            started=started,
            reporter=reporter,
        )
    losses = ", ".join(f"{name} {loss:.3f}" for name, loss in result.validation.items())
    summary = f"{result.voice}: {result.steps} steps on {result.clips} clips. Validation losses: {losses}"
    print(json.dumps(asdict(result), default=str, ensure_ascii=False) if as_json else summary)
    if result.skipped:
        raise typer.Exit(1)


def synth(
    voice: Annotated[Path, typer.Argument(help="A folder made by train.")],
    score: Annotated[Path, typer.Argument(help="Opencpop transcription lines.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .wav or .flac file, or a folder for ID.wav.")],
    predict_durations: Annotated[
        bool,
        typer.Option("--predict-durations", help="Keep the notes' timing, and let the voice place the consonants."),
    ] = False,
    transpose: Annotated[float, typer.Option(help="Semitones up, or down if negative.")] = 0.0,
    steps: Annotated[int | None, typer.Option(help="Denoising steps; 0 skips the denoiser.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same audio.")] = 0,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Sing a score."""
    with console_reporter() as reporter:
        result = api.synth(
            voice,
            score,
            output,
            predict_durations=predict_durations,
            transpose=transpose,
            steps=steps,
            seed=seed,
            device=device,
            reporter=reporter,
        )
    print(json.dumps(asdict(result), default=str, ensure_ascii=False) if as_json else "\n".join(map(str, result.files)))
