"""Settings of the numerical libraries. They are the whole process's, so runs and fits that overlap share them."""

import threading
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager

import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the limit below reaches it)
from threadpoolctl import threadpool_limits

_lock, _holders, _settings = threading.Lock(), Counter[int | None](), defaultdict[int | None, ExitStack](ExitStack)


@contextmanager
def restrain_libraries() -> Iterator[None]:
    with (
        _shared(None, _for_the_process),
        # Some builds of BLAS have a limit for each thread, and the caller may hold one of its own.
        _shared(threading.get_ident(), lambda: threadpool_limits(1, "blas")),
        np.errstate(all="warn", under="ignore"),  # NumPy's defaults: importing emlearn, for one, changes them
    ):
        yield


@contextmanager
def _shared(thread: int | None, settings: Callable[[], AbstractContextManager]) -> Iterator[None]:
    """The first to come makes the settings, and the last to leave undoes them."""
    with _lock:
        if not _holders[thread]:
            _settings[thread].enter_context(settings())
        _holders[thread] += 1
    try:
        yield
    finally:
        with _lock:
            _holders[thread] -= 1
            if not _holders[thread]:
                del _holders[thread]
                _settings.pop(thread).close()


@contextmanager
def _for_the_process() -> Iterator[None]:
    """Any thread may leave this. threadpoolctl lets only the thread that set a limit lift it, so a keeper does both."""
    with ThreadPoolExecutor(1, "evoframe-blas") as keeper, warnings.catch_warnings():
        # Models say the first in an experiment file's words. The second only means that inputs differ in size.
        warnings.filterwarnings("ignore", "lbfgs failed|.*ill-conditioned", module=r"sklearn\.linear_model\.")
        # The cores are ours to share out, and sums must not depend on how many there are.
        limit = keeper.submit(lambda: threadpool_limits(1, "blas").__enter__()).result()
        try:
            yield
        finally:
            keeper.submit(limit.__exit__, None, None, None).result()
