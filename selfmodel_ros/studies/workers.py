"""Independent tasks, on this computer's cores or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import joblib

from selfmodel_ros.errors import BadInput

Task = TypeVar("Task")
Result = TypeVar("Result")
Runner = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]

CONNECT_SECONDS = 10


def run_all(
    function: Callable[[Task], Result], tasks: Sequence[Task], workers: int | None = None
) -> Iterator[Result]:
    """Yield the results in order as they come, from one process a core unless `workers` says how many."""
    count = min(workers or joblib.cpu_count(), max(len(tasks), 1))
    return joblib.Parallel(count, return_as="generator", batch_size=1)(map(joblib.delayed(function), tasks))


@contextmanager
def open_runner(workers: int | None = None, scheduler: str | None = None) -> Iterator[Runner]:
    """`run_all`, or its like on the cluster at this address, where results come in any order."""
    if scheduler is None:
        yield partial(run_all, workers=workers)
        return
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise BadInput("--scheduler needs Dask; install it with: pip install 'dask[distributed]'") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        fix = "give the address that `dask scheduler` printed"
        raise BadInput(f"no Dask scheduler at {scheduler} ({error}); {fix}") from None
    with client:
        yield lambda function, tasks: (
            future.result()
            for future in as_completed(client.map(function, tasks, pure=False), loop=client.loop)
        )
