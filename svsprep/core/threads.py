"""How many threads torch and numpy take."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def one_thread() -> Iterator[int]:
    """For torch, so that a result does not depend on how many cores made it. Gives the number that it had."""
    import torch  # it takes seconds to load, and most steps do without it

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield threads
    finally:
        torch.set_num_threads(threads)


@contextmanager
def cores_left_to_torch() -> Iterator[None]:
    """For code in which numpy and torch take turns. Their idle threads spin, which slows both several times over."""
    with threadpool_limits(1, "blas"):
        yield


def side_by_side(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`map`, with one of torch's threads for each item at a time."""
    with one_thread() as threads, ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))
