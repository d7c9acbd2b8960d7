"""`svsprep synth`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from svsprep import api
from svsprep.cli.console import console_reporter
from svsprep.cli.options import Device, Json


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
