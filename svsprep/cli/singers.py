"""`svsprep singers`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from svsprep import api
from svsprep.cli.console import console_reporter
from svsprep.cli.options import Config, Device, Json, Minutes, ModelFolder, Overwrite, Steps

app = typer.Typer(no_args_is_help=True, help="Who sings this? Train a model, enrol singers, identify and verify them.")

Singers = Annotated[Path, typer.Argument(help="Recordings named SINGER/SONG or SINGER_SONG.")]
Roster = Annotated[Path, typer.Argument(help="The file that `singers enrol` wrote.")]
Recording = Annotated[Path, typer.Argument(help="Vocals. Separate a mix first.")]
Model = Annotated[
    str | None, typer.Option(help="A folder from `singers train`, or a SpeechBrain ECAPA. One is built in.")
]


@app.command()
def train(
    folder: Singers,
    output: ModelFolder,
    system: Annotated[str | None, typer.Option(help="ecapa (the default), xvector, attention or ivector.")] = None,
    loss: Annotated[
        str | None, typer.Option(help="margin (the default), softmax, supervised-contrastive or self-supervised.")
    ] = None,
    front_end: Annotated[str | None, typer.Option(help="WavLM or the like, by hub id or folder.")] = None,
    steps: Steps = None,
    minutes: Minutes = None,
    config: Config = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Train a singer model."""
    with console_reporter() as reporter:
        done = api.train_singers(
            folder,
            output,
            system=system,
            loss=loss,
            front_end=front_end,
            steps=steps,
            minutes=minutes,
            config=config,
            device=device,
            overwrite=overwrite,
            reporter=reporter,
        )
    print(f"{output}: {done} steps")


@app.command()
def enrol(
    folder: Singers,
    output: Annotated[Path, typer.Option("--output", "-o", help="The roster, a JSON file.")],
    model: Model = None,
    scorer: Annotated[str, typer.Option(help="lda, plda or cosine.")] = "lda",
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Learn what some singers sound like."""
    with console_reporter() as reporter:
        singers = api.enrol_singers(
            folder, output, model=model, scorer=scorer, device=device, overwrite=overwrite, reporter=reporter
        )
    print(f"{output}: {', '.join(singers)}")


@app.command()
def identify(roster: Roster, recording: Recording, device: Device = "auto", as_json: Json = False) -> None:
    """Rank the enrolled singers by how well a recording matches them."""
    verdicts = api.identify_singer(roster, recording, device=device)
    lines = (_line(each.singer, each.log_ratio, each.accepted) for each in verdicts)
    print(json.dumps(list(map(asdict, verdicts)), ensure_ascii=False) if as_json else "\n".join(lines))


@app.command()
def verify(roster: Roster, singer: str, recording: Recording, device: Device = "auto", as_json: Json = False) -> None:
    """Say whether a recording is by one enrolled singer."""
    verdict = asdict(api.verify_singer(roster, singer, recording, device=device))
    print(json.dumps(verdict, ensure_ascii=False) if as_json else _line(**verdict))


@app.command()
def evaluate(
    folder: Singers,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A folder for det.png and tsne.png.")] = None,
    model: Model = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Measure a model on singers that it was not trained on."""
    with console_reporter() as reporter:
        results = api.evaluate_singers(
            folder, output, model=model, device=device, overwrite=overwrite, reporter=reporter
        )
    lines = (
        f"{scorer}\taccuracy {each.accuracy:.1%}\tEER {each.eer:.1%}\tminDCF {each.min_dcf:.2f}\tCllr {each.cllr:.2f}"
        for scorer, each in results.items()
    )
    print(json.dumps({scorer: asdict(each) for scorer, each in results.items()}) if as_json else "\n".join(lines))


def _line(singer: str, log_ratio: float, accepted: bool) -> str:
    return f"{singer}\t{log_ratio:+.1f}\t{'yes' if accepted else 'no'}"
