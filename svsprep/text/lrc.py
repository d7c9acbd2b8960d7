"""The time stamps of LRC lyrics."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_TIME = r"\s*(?:(\d{1,2}):(?=\d\d:\d\d[.,]))?(\d{1,3}):(\d{1,2})(?:[.,:](\d{1,6}))?\s*"
_STAMP = re.compile(rf"[\[<]{_TIME}[\]>]")
_LINE_STAMPS = re.compile(rf"\s*(?:\[{_TIME}\]\s*)+|\s*<{_TIME}>")
_TAG_NAMES = "ar|al|ti|au|by|re|ve|id|la|lr|lang|length|offset|tool|encoding|hash|#"
_TAG = re.compile(rf"\[\s*({_TAG_NAMES})\s*:([^\]]{{0,300}})\]", re.I)


class TimedLine(NamedTuple):
    number: int
    text: str
    time: float | None = None


def _seconds(stamp: re.Match[str]) -> float:
    hours, minutes, seconds, fraction = stamp.groups("0")
    return 3600 * int(hours) + 60 * int(minutes) + int(seconds) + int(fraction) / 10 ** len(fraction)


def order_lines(lines: Sequence[str]) -> list[TimedLine]:
    """The lines without stamps and tags, in the order sung: one for each stamp. Plain lines keep their place."""
    offset, latest = 0.0, -1.0
    found: list[tuple[float, TimedLine]] = []
    for number, line in enumerate(lines, 1):
        for name, value in _TAG.findall(line):
            if name.lower() == "offset" and (milliseconds := re.match(r"\s*([+-]?\d{1,9})", value)):
                offset = int(milliseconds[1]) / 1000
        line = _TAG.sub("", line)
        stamps = _LINE_STAMPS.match(line)
        times = [_seconds(stamp) for stamp in _STAMP.finditer(stamps[0])] if stamps else []
        text = _STAMP.sub("", line)
        latest = times[0] if times else latest
        found += [(time, TimedLine(number, text, time)) for time in times] or [(latest, TimedLine(number, text))]
    found.sort(key=lambda item: item[0])
    return [line if line.time is None else line._replace(time=max(0.0, line.time - offset)) for _, line in found]
