"""Rewrite rules over sounds, and the sung variants that they make."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from svsprep.core.errors import InputError
from svsprep.text.sounds import CONSONANTS, SOUNDS, VOWELS
from svsprep.text.tables import read_rows

EDGE = "#"
_CLASSES = SOUNDS | {"V": VOWELS, "C": CONSONANTS, EDGE: EDGE}
_RULE = re.compile(r"(?P<old>[^>]+)>(?P<new>[^/]*)(?:/(?P<before>[^_]*)_(?P<after>.*))?")
_REACHES = ("each", "all", "always")
_DEAREST = 3.0  # changes stop piling up at this cost
_LIKELY = 0.5


@dataclass(frozen=True)
class Rule:
    pattern: re.Pattern[str]
    new: str

    def _replacement(self, match: re.Match[str]) -> str:
        return match[1] + self.new.replace("=", match.string[match.end(1) - 1])

    def everywhere(self, sounds: str) -> str:
        return self.pattern.sub(self._replacement, sounds)

    def at_each_place(self, sounds: str) -> Iterator[str]:
        for match in self.pattern.finditer(sounds):
            yield sounds[: match.start()] + self._replacement(match) + sounds[match.end() :]


@dataclass(frozen=True)
class Variant:
    reach: str
    cost: float
    rules: tuple[Rule, ...]
    trigger: re.Pattern[str]  # matches wherever one of the rules does

    def of(self, sounds: str) -> list[str]:
        if self.reach == "each":
            return [changed for rule in self.rules for changed in rule.at_each_place(sounds)]
        return [rewrite(sounds, self.rules)]


def rewrite(sounds: str, rules: Sequence[Rule]) -> str:
    for rule in rules:
        if rule.pattern.search(sounds):
            sounds = rule.everywhere(sounds)
    return sounds


def vary(readings: Mapping[str, float], variants: Sequence[Variant], limit: int) -> list[tuple[str, float]]:
    """The ways to sing a word's readings, by cost: the likely readings' "always" variants, and the cheapest others."""
    costs = {EDGE + sounds + EDGE: cost for sounds, cost in readings.items()}
    kept = set(costs)
    pinned = {sounds for sounds, cost in costs.items() if cost <= _LIKELY}
    spoken = "".join(costs)
    for variant in variants:
        if not variant.trigger.search(spoken):
            continue
        for old, cost in list(costs.items()):
            pin = variant.reach == "always" and old in pinned
            cost += variant.cost
            if pin or cost <= _DEAREST:
                for new in variant.of(old):
                    if cost < costs.get(new, math.inf):
                        costs[new] = cost
                    if pin:
                        pinned.add(new)
                        kept.add(new)
        if len(costs) > limit:
            costs = dict(sorted(costs.items(), key=lambda item: (item[0] not in kept, item[1]))[:limit])
    return [(sounds[1:-1], costs[sounds]) for sounds in sorted(costs, key=costs.__getitem__)]


def _pattern(text: str | None) -> str:
    return "".join(
        "[" + "".join(_CLASSES[name] for name in term.removesuffix("?").split("|")) + "]" + "?" * term.endswith("?")
        for term in (text or "").split()
    )


def _parse_rule(text: str, path: Path, line: int) -> Rule:
    parts = _RULE.fullmatch(text)
    if not parts:
        raise InputError(path, f"{text.strip()!r} is not a rule of the form 'from > to / before _ after'", line)
    try:
        new = "".join("=" if name == "=" else SOUNDS[name] for name in parts["new"].split())
        pattern = f"({_pattern(parts['before'])}){_pattern(parts['old'])}(?={_pattern(parts['after'])})"
    except KeyError as error:
        raise InputError(path, f"{error} is not a Hindi phone", line) from error
    return Rule(re.compile(pattern), new)


def read_rules(path: Path) -> tuple[Rule, ...]:
    return tuple(_parse_rule(" ".join(cells), path, line) for line, cells in read_rows(path))


def read_variants(path: Path) -> tuple[Variant, ...]:
    variants = []
    for line, cells in read_rows(path):
        if len(cells) != 4 or cells[1] not in _REACHES or not re.fullmatch(r"\d+(\.\d*)?|\.\d+", cells[2]):
            raise InputError(path, f"needs a name, a reach ({', '.join(_REACHES)}), a cost and rules, with tabs", line)
        rules = tuple(_parse_rule(text, path, line) for text in cells[3].split(","))
        trigger = re.compile("|".join(rule.pattern.pattern for rule in rules))
        variants.append(Variant(cells[1], float(cells[2]), rules, trigger))
    return tuple(variants)
