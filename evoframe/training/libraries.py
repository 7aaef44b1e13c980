"""Settings of the numerical libraries. They are the whole process's, so runs and fits that overlap share them."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the limit below reaches it)
from threadpoolctl import threadpool_limits

_lock, _settings, _holders = threading.Lock(), ExitStack(), 0


@contextmanager
def restrain_libraries() -> Iterator[None]:
    """The first to come makes the settings, and the last to leave undoes them."""
    global _holders
    with _lock:
        if not _holders:
            # The cores are ours to share out, and sums must not depend on how many there are.
            # Not as a context, which only the thread that entered it can leave.
            _settings.callback(threadpool_limits(1, "blas").restore_original_limits)
            _settings.enter_context(warnings.catch_warnings())
            # Models say the first in an experiment file's words. The second only means that inputs differ in size.
            warnings.filterwarnings("ignore", "lbfgs failed|.*ill-conditioned", module=r"sklearn\.linear_model\.")
        _holders += 1
    try:
        with np.errstate(all="warn", under="ignore"):  # NumPy's defaults: importing emlearn, for one, changes them
            yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _settings.close()
