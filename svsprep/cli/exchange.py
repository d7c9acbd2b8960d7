"""The `check`, `import` and `export` commands."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from svsprep import api
from svsprep.cli.console import console_reporter
from svsprep.cli.options import Json, Overwrite, Work
from svsprep.cli.summary import print_summary
from svsprep.core.errors import SvsprepError
from svsprep.formats import DatasetFormat

app = typer.Typer()

Dataset = Annotated[Path, typer.Argument(help="A data set's folder in any format, or one of its label files.")]
Format = Annotated[DatasetFormat | None, typer.Option(help="Which labels to read.", show_default="the first found")]
Phones = Annotated[Path | None, typer.Option(metavar="FILE", help="phone<TAB>IPA, for a set with no phones.tsv.")]
Audio = Annotated[Path | None, typer.Option(metavar="DIR", help="The recordings, if not near the labels.")]
Jobs = Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Clips at a time.", show_default="all cores")]


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _print_json(fields: dict[str, object]) -> None:
    print(json.dumps(fields, default=str, ensure_ascii=False, indent=2))


@app.command()
def check(
    dataset: Dataset,
    format: Format = None,
    phones: Phones = None,
    audio: Audio = None,
    pitch: Annotated[bool, typer.Option(help="Compare the notes with the sung pitch: the slow part.")] = True,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """List every fault in a data set, with its file and line."""
    with console_reporter() as reporter:
        result = api.check(
            dataset, format=format, phones=phones, audio=audio, pitch=pitch, jobs=jobs, reporter=reporter
        )
    if as_json:
        _print_json(asdict(result))
    else:
        for fault in result.faults:
            print(f"{fault.path}{f':{fault.line}' if fault.line else ''}: {fault.level}: {fault.cause} [{fault.kind}]")
        kinds = ", ".join(f"{count} {kind}" for kind, count in Counter(f.kind for f in result.faults).most_common())
        totals = f"{_count(result.errors, 'error')} and {_count(len(result.faults) - result.errors, 'warning')}"
        size = f"{_count(result.clips, f'{result.format} clip')}, {result.minutes:.1f} min"
        print(f"{size}: {f'{totals} ({kinds})' if kinds else 'no faults'}")
    raise typer.Exit(1 if result.errors else 0)


@app.command("import")
def import_dataset(
    dataset: Dataset,
    work: Work,
    format: Format = None,
    phones: Phones = None,
    audio: Audio = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Make a work folder of a labelled data set, to review and train on. Clips with no notes gain them."""
    with console_reporter() as reporter:
        result = api.import_dataset(
            dataset, work, format=format, phones=phones, audio=audio, jobs=jobs, reporter=reporter
        )
    if as_json:
        _print_json(asdict(result) | {"stage": result.stage.name.lower()})
    else:
        print_summary(result)
    if not result.usable:
        raise SvsprepError("no clip is fit to train on")
    raise typer.Exit(1 if result.failures else 0)


@app.command()
def export(
    work: Annotated[Path, typer.Argument(help="A work folder, or a data set in any format.")],
    format: Annotated[DatasetFormat, typer.Option(help="The format to write.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    phones: Phones = None,
    audio: Audio = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write the kept clips for another tool."""
    with console_reporter() as reporter:
        result = api.export(work, output, format, phones=phones, audio=audio, overwrite=overwrite, reporter=reporter)
    if as_json:
        _print_json(asdict(result))
    else:
        failed = f"; {len(result.failures)} left out" if result.failures else ""
        print(f"{result.folder}: {_count(result.clips, f'{result.format} clip')}, {result.minutes:.1f} min{failed}")
    raise typer.Exit(1 if result.failures else 0)
