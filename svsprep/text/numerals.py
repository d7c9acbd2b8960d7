"""Numerals as the words that a singer may say for them."""

from collections.abc import Mapping
from functools import cache

from svsprep.text.tables import HINDI_FOLDER, read_rows

_LONGEST = 9


@cache
def _names(column: int) -> dict[int, str]:
    rows = (cells for _, cells in read_rows(HINDI_FOLDER / "numbers.tsv"))
    return {int(cells[0]): cells[column] for cells in rows if len(cells) > column}


def _in_words(value: int, names: Mapping[int, str]) -> list[str]:
    if value < 100 and value in names:
        return [names[value]]
    unit = max(unit for unit in names if unit <= value)
    words = [*_in_words(value // unit, names), names[unit]] if unit >= 100 else [names[unit]]
    return words + (_in_words(value % unit, names) if value % unit else [])


def numeral_readings(digits: str) -> list[tuple[list[str], float]]:
    """Word sequences with their costs: Hindi, then English, as a whole and digit by digit."""
    readings = []
    for names, cost in ((_names(1), 0.0), (_names(2), 1.0)):
        if len(digits) <= _LONGEST and int(digits[0]):
            value = int(digits)
            if value >= 100 and value in names:
                readings.append(([names[value]], cost))
            if 1100 <= value < 2000:  # a year
                rest = _in_words(value % 100, names) if value % 100 else []
                readings.append(([names[value // 100], names[100], *rest], cost))
            readings.append((_in_words(value, names), cost))
        readings.append(([names[int(digit)] for digit in digits], cost + 1.5))
    return readings
