"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what an earlier run wrote there.")]

Work = Annotated[Path, typer.Option("--output", "-o", metavar="WORK", help="The work folder.")]
Lexicon = Annotated[Path | None, typer.Option(metavar="FILE", help="word<TAB>phones: adds to and overrides Hindi.")]
Phones = Annotated[Path | None, typer.Option(metavar="FILE", help="phone<TAB>IPA: another language, with --lexicon.")]

ModelFolder = Annotated[Path, typer.Option("--output", "-o", help="The folder for the model.")]
Steps = Annotated[int | None, typer.Option(help="How long to train.")]
Minutes = Annotated[float | None, typer.Option(help="Finish in this time, if the steps would take longer.")]
Config = Annotated[Path | None, typer.Option(help="A TOML or JSON file of settings.")]

SingingSeed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same audio.")]


def parse_boundary(text: str) -> int | Literal["kl", "dynamic"]:
    match text.lower():
        case "kl":
            return "kl"
        case "dynamic":
            return "dynamic"
        case number if number.isdecimal():
            return int(number)
    raise typer.BadParameter(f"a boundary is a whole number, kl or dynamic, and not {text!r}")
