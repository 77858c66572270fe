"""Where folds run."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def cores(executor: Executor | None) -> Iterator[Executor]:
    """The matrices are small, so a fold on each core beats one fold on all of them."""
    own = ThreadPoolExecutor(os.cpu_count())
    try:
        with threadpool_limits(1):
            yield executor or own
    finally:
        own.shutdown(cancel_futures=True)
