"""`svsprep evaluate` and `svsprep mos`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from svsprep import api
from svsprep.cli.console import console_reporter
from svsprep.cli.options import Device, Json, Overwrite, SingingSeed, parse_boundary
from svsprep.pitch import PitchMethod

app = typer.Typer()


def _items(values: list[str] | None) -> list[str]:
    return [item for value in values or () for item in value.lower().replace(",", " ").split()]


def _model(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="ID_OR_FOLDER", help=help, rich_help_panel="Models")


@app.command()
def evaluate(
    voices: Annotated[list[Path], typer.Argument(help="Folders made by train. The first is the baseline.")],
    data: Annotated[Path, typer.Option(help="A work folder, or any Opencpop-style data set.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder for the results.")] = Path("evaluation"),
    split: Annotated[str, typer.Option(help="test, valid, train or all.")] = "test",
    clips: Annotated[int | None, typer.Option(min=1, help="Only so many, spread over the split.")] = None,
    examples: Annotated[int, typer.Option(min=1, help="Clips to play, to listen to blind and to transpose.")] = 6,
    predict_durations: Annotated[
        bool, typer.Option("--predict-durations", help="Let each voice place the consonants.")
    ] = False,
    given_f0: Annotated[bool, typer.Option("--given-f0", help="Hand each voice the singer's own F0.")] = False,
    pitch: Annotated[
        PitchMethod, typer.Option(help="How to track F0, for all but the paper's table.")
    ] = PitchMethod.GUIDED,
    steps: Annotated[int | None, typer.Option(min=0, help="Denoising steps; 0 skips the denoiser.")] = None,
    boundary: Annotated[str | None, typer.Option(metavar="K", help="Sample from step K, kl or dynamic.")] = None,
    sweep: Annotated[
        list[str] | None, typer.Option(metavar="K,K...", help="Also sample the first voice from each boundary.")
    ] = None,
    vocoder: Annotated[Path | None, typer.Option(help="A HiFi-GAN for every voice, in place of its own.")] = None,
    other_singer: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Somebody else's singing, for the cosine's floor.")
    ] = None,
    speaker_model: Annotated[str | None, _model("For the cosine, in place of the VoxCeleb ECAPA-TDNN.")] = None,
    content_model: Annotated[str | None, _model("For the PCA figure, in place of IndicWav2Vec.")] = None,
    audiobox: Annotated[
        bool, typer.Option("--audiobox", help="Add Audiobox CE and PQ (a 415 MB download).", rich_help_panel="Models")
    ] = False,
    audiobox_model: Annotated[str | None, _model("A copy of Audiobox Aesthetics; implies --audiobox.")] = None,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="PART,PART...", help="speaker, content, griffin-lim, suite, range, page or listening."),
    ] = None,
    seed: SingingSeed = 0,
    jobs: Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Workers.", show_default="all cores")] = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Compare voices with their singer, side by side."""
    chosen, swept = parse_boundary(boundary) if boundary else None, list(map(parse_boundary, _items(sweep)))
    with console_reporter() as reporter:
        result = api.evaluate(
            voices,
            data,
            output,
            split=split,
            clips=clips,
            examples=examples,
            predict_durations=predict_durations,
            given_f0=given_f0,
            pitch=pitch,
            steps=steps,
            boundary=chosen,
            sweep=swept,
            vocoder=vocoder,
            speaker_model=speaker_model,
            other_singer=other_singer,
            content_model=content_model,
            audiobox=audiobox,
            audiobox_model=audiobox_model,
            skip=_items(skip),
            seed=seed,
            jobs=jobs,
            device=device,
            overwrite=overwrite,
            reporter=reporter,
        )
        reporter.message(f"See {result.page or output}")
    print(result.json if as_json else result.summary)
    if result.evaluation.failed_voices or result.evaluation.skipped_clips:
        raise typer.Exit(1)


@app.command()
def mos(
    evaluation: Annotated[Path, typer.Argument(help="A folder made by evaluate.")],
    ratings: Annotated[list[Path], typer.Argument(help="The files that listeners saved, or a folder of them.")],
    as_json: Json = False,
) -> None:
    """Turn a listening test's ratings into mean opinion scores."""
    scores = api.mean_opinion_scores(evaluation, ratings)
    print(json.dumps(asdict(scores), ensure_ascii=False) if as_json else scores.summary)
