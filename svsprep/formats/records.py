"""A phrase as JSON, with nothing lost."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError

from svsprep.core.errors import InputError
from svsprep.core.files import read_text, write_text
from svsprep.core.records import Phrase

FORMAT_VERSION = 1
_PHRASE = TypeAdapter(tuple[Phrase], config=ConfigDict(extra="forbid", allow_inf_nan=False))


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else vars(value)


def phrase_to_json(phrase: Phrase) -> str:
    document = {"format": FORMAT_VERSION, "phrase": phrase}
    return json.dumps(document, default=_plain, ensure_ascii=False, allow_nan=False)


def phrase_from_json(text: str, source: Path | str = "JSON") -> Phrase:
    """`source` names the text in errors."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(source, f"is not JSON ({error.msg})", error.lineno) from error
    if not isinstance(document, dict) or not isinstance(document.get("format"), int):
        raise InputError(source, "is not a phrase record: it has no format version")
    if document["format"] > FORMAT_VERSION:
        raise InputError(source, f"has format {document['format']}, which needs a newer svsprep")
    try:
        (phrase,) = _PHRASE.validate_python([document.get("phrase")])
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(source, f"{'.'.join(map(str, ('phrase', *fault['loc'][1:])))}: {fault['msg']}") from error
    for word in phrase.words:
        if not word.syllables or not all(0 <= s.nucleus < len(s.phones) for s in word.syllables):
            raise InputError(source, f"the word {word.text!r} needs syllables, each with its nucleus among its phones")
    return phrase


def write_phrase(path: Path, phrase: Phrase) -> None:
    write_text(path, phrase_to_json(phrase) + "\n")


def read_phrase(path: Path) -> Phrase:
    return phrase_from_json(read_text(path), path)
