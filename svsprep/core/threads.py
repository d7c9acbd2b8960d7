"""Torch on one thread, so that a result does not depend on how many cores made it."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def one_thread() -> Iterator[int]:
    """Gives the number that torch had."""
    import torch  # it takes seconds to load, and most steps do without it

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield threads
    finally:
        torch.set_num_threads(threads)


def side_by_side(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`map`, with one of torch's threads for each item at a time."""
    with one_thread() as threads, ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))
