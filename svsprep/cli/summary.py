"""What a work folder holds, in a few lines on standard output."""

from svsprep import api
from svsprep.core.errors import listed

_MAIN_OUTPUTS = {"SEGMENT": "segments", "ALIGN": "align", "SCORE": "notes", "REPORT": "report.html"}


def _length(minutes: float) -> str:
    return f"{minutes:.1f} min" if minutes >= 1 else f"{60 * minutes:.1f} s"


def _some(names: list[str]) -> str:
    return listed(names, 3)


def print_summary(result: "api.Preparation") -> None:
    reused = f" ({result.reused} already up to date)" if result.reused else ""
    print(f"Songs    {len(result.songs)} done{reused}, with {_length(result.sung_minutes)} of singing")
    if result.failures:
        print(f"Failed   {', '.join(result.failures)}")
    splits = ", ".join(f"{size} {split}" for split, size in result.splits.items())
    for status, count in result.clips.items():
        if count or status == "kept":
            detail = f" ({splits})" if status == "kept" and splits else ""
            print(f"{status.title():8} {_length(result.minutes[status])} in {count} clip{'s' * (count != 1)}{detail}")
    for index, (reason, minutes) in enumerate(result.reasons.items()):
        print(f"{'' if index else 'Why':8} {reason} ({_length(minutes)})")
    if result.separated:
        print(f"Stems    {_some(result.separated)} (separated from the backing)")
    if result.mixes:
        print(f"Mixes    {_some(result.mixes)} (used with the backing, which a voice will learn)")
    if result.duplicates:
        print(f"Twice    {_some([' = '.join(group) for group in result.duplicates])} (duplicate recordings)")
    for flaw, songs in result.flaws.items():
        print(f"{flaw.title():8} {_some(songs)}\n{'':8} Next time: {result.advice[flaw]}")
    if result.songs:
        print(f"See      {result.work / _MAIN_OUTPUTS[result.stage.name]}")
    if result.clips.get("flagged"):
        print(f"Next     svsprep review {result.work}")
