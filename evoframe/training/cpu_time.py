"""The CPU time of one search, on whichever threads work for it. The process's clock would count other searches too."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_spans: ContextVar[list[float]] = ContextVar("spans")


@contextmanager
def metered(spans: list[float]) -> Iterator[None]:
    """Add this thread's seconds to `spans`, and those of all that it gives to a `MeteredPool`."""
    token, start = _spans.set(spans), time.thread_time()
    try:
        yield
    finally:
        spans.append(time.thread_time() - start)
        _spans.reset(token)


class MeteredPool(ThreadPoolExecutor):
    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        spans = _spans.get([])

        def call() -> Any:
            with metered(spans):
                return function(*arguments, **keywords)

        return super().submit(call)
