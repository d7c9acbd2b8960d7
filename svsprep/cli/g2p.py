"""The `g2p` command."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
import webencodings

from svsprep import api
from svsprep.cli.options import Json, Lexicon, Phones
from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.files import write_text

_LARGEST_INPUT_MB = 8


def _standard_input() -> list[str]:
    limit = _LARGEST_INPUT_MB * 1_000_000
    if len(data := sys.stdin.buffer.read(limit + 1)) > limit:
        raise InputError("standard input", f"is larger than the limit of {_LARGEST_INPUT_MB} MB")
    try:
        return webencodings.decode(data, "utf-8", errors="strict")[0].split()
    except UnicodeDecodeError as error:
        raise InputError("standard input", "is not Unicode text; save it as UTF-8") from error


def g2p(
    words: Annotated[list[str] | None, typer.Argument(help="With none, standard input, one a line.")] = None,
    top: Annotated[
        int | None, typer.Option(min=1, help="Pronunciations a word.", show_default="1, or all with --songs")
    ] = None,
    songs: Annotated[
        Path | None, typer.Option(help="List every word of these songs' sheets, as a dictionary for MFA.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A new file to write to.")] = None,
    lexicon: Lexicon = None,
    phones: Phones = None,
    as_json: Json = False,
) -> None:
    """Print word<TAB>phones, best first."""
    if output and output.resolve().exists():  # in new/../old.txt, writing would make the folder
        raise InputError(output, "exists already; remove it or choose another name")
    if songs and words:
        raise SvsprepError("give words or --songs, not both")
    if songs:
        result = api.song_lexicon(songs, lexicon=lexicon, phones=phones)
        found, problems = list(result.words), [str(problem) for problem in result.problems]
    else:
        if path := next((word for word in words or () if "/" in word or word.endswith((".txt", ".lrc"))), None):
            raise SvsprepError(f"{path} is a path, not a word; for lyric sheets, use --songs {path}")
        given = " ".join(words).split() if words else _standard_input()
        found = list(api.g2p(given, top=top or 1, lexicon=lexicon, phones=phones))
        problems = list(dict.fromkeys(f"cannot pronounce {w.text[:200]!r}" for w in found if not w.pronunciations))

    # A dictionary needs the data set's own labels. Single words follow the Common Label Set.
    nasal = "~" if songs or phones else " mq"
    rows = [(w.text, " ".join(p.phones).replace("~", nasal), p.cost) for w in found for p in w.pronunciations[:top]]
    if as_json:
        records = [{"word": word, "phones": labels.split(), "cost": cost} for word, labels, cost in rows]
        text = json.dumps(records, ensure_ascii=False) + "\n"
    else:
        text = "".join(f"{word}\t{labels}\n" for word, labels, _ in rows)
    for problem in problems:
        print(problem, file=sys.stderr)
    if not rows:
        raise SvsprepError("there is no word that can be pronounced")
    if output:
        write_text(output, text)
    else:
        print(text, end="")
    raise typer.Exit(1 if problems else 0)
