"""The `review` command."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from svsprep import api
from svsprep.cli.console import console_reporter

app = typer.Typer()


@app.command()
def review(
    work: Annotated[Path, typer.Argument(help="A work folder, from prepare or import.")],
    port: Annotated[int | None, typer.Option(min=0, max=65535, show_default="8765, or any free one")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Listen to the clips, worst first, and correct them in the browser."""
    with console_reporter() as reporter:
        api.review(work, port=port, browser=browser, announce=partial(print, flush=True), reporter=reporter)
