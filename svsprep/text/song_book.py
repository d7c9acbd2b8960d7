"""The TeX markup of the ITRANS Song Book."""

import re

_SIGN = re.compile(r"\\(?:startsong|stitle|printtitle|threedots)\b|^[ \t]*#(?:end)?indian\b", re.MULTILINE)
_COMMENT = re.compile(r"(?<![\\\d])%.*|^\s*#(?!#)(?:end|indian|hindi|include|output).*")
_HEADER = re.compile(r"^\s*\\(?!threedots|text|emph|it\b|bf\b)[A-Za-z]+\s*\{.*")
_COMMAND = re.compile(r"\\[A-Za-z]+|\\[,;:! \\]")


def is_song_book(text: str) -> bool:
    return bool(_SIGN.search(text))


def without_markup(line: str) -> str:
    line = _HEADER.sub("", _COMMENT.sub("", line))
    line = re.sub(r"\\(?:threedots|ldots|dots)\b", "...", line).replace("{}", "_")
    return re.sub(r"[\\{}]", "", _COMMAND.sub(" ", line))
