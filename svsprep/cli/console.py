"""Progress bars and messages, on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from svsprep.core.progress import Reporter

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


class ConsoleReporter(Reporter):
    def __init__(self, bars: "Progress") -> None:
        self._bars = bars
        self._tasks: dict[str, TaskID] = {}

    def progress(self, task: str, done: float, total: float) -> None:
        if task not in self._tasks:
            self._tasks[task] = self._bars.add_task(task)
        self._bars.update(self._tasks[task], completed=done, total=total)

    def message(self, text: str) -> None:
        self._bars.console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def console_reporter() -> Iterator[Reporter]:
    from rich.console import Console  # here, since commands with no bars must answer at once
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), redirect_stdout=False) as bars:
        yield ConsoleReporter(bars)
