"""`svsprep train-vocoder`."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from svsprep import api
from svsprep.cli.console import console_reporter
from svsprep.cli.options import Device, Json

app = typer.Typer()


@app.command("train-vocoder")
def train_vocoder(
    data: Annotated[Path, typer.Argument(help="A work folder, or any Opencpop-style data set.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The vocoder folder.")],
    preset: Annotated[str | None, typer.Option(help="Train for this preset's mel. The default is laptop.")] = None,
    voice: Annotated[Path | None, typer.Option(help="Train for this voice's mel.")] = None,
    source: Annotated[
        str | None, typer.Option(help="nsf (the default), mini-nsf, or plain, which takes no F0.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="Finish in about this time.")] = None,
    steps: Annotated[int | None, typer.Option(help="Finish after this many steps. The default is 200,000.")] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML or JSON file of changes to the settings.")] = None,
    device: Device = "auto",
    seed: Annotated[int | None, typer.Option(help="For the first weights and the segments.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Train a finished vocoder further.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the vocoder in that folder.")] = False,
    as_json: Json = False,
) -> None:
    """Train a HiFi-GAN vocoder, best on a GPU. If it is interrupted, the same command carries on."""
    started = time.monotonic()  # before torch loads
    with console_reporter() as reporter:
        result = api.train_vocoder(
            data,
            output,
            preset=preset,
            voice=voice,
            source=source,
            minutes=minutes,
            steps=steps,
            config=config,
            device=device,
            seed=seed,
            resume=resume,
            overwrite=overwrite,
            started=started,
            reporter=reporter,
        )
    summary = f"{result.vocoder}: {result.steps} steps on {result.clips} clips. Mel error: {result.mel_error:.3f}"
    print(json.dumps(asdict(result), default=str, ensure_ascii=False) if as_json else summary)
    if result.skipped:
        raise typer.Exit(1)
