"""The `svsprep` command."""

import io
import sys

import typer

from svsprep.cli import evaluate, exchange, g2p, prepare, quickstart, review, separate, singers, synth, train, vocoder
from svsprep.core.errors import SvsprepError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(quickstart.quickstart)
app.command("prepare")(prepare.prepare)
app.command("segment")(prepare.segment)
app.command("align")(prepare.align)
app.command("score")(prepare.score)
app.command()(g2p.g2p)
app.command()(train.train)
app.command()(synth.synth)
for group in (evaluate, vocoder, review, exchange, separate):
    app.add_typer(group.app)
app.add_typer(singers.app, name="singers")


@app.callback()
def _about() -> None:
    """From Hindi recordings and lyric sheets to a voice that sings new songs."""


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # Windows pipes default to a code page with no Devanagari
    try:
        app()
    except (SvsprepError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
