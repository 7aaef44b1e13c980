"""Settings of the numerical libraries. They are the whole process's, so they are made before searches overlap."""

import warnings
from contextlib import ExitStack

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the limit below reaches it)
from threadpoolctl import threadpool_limits


def restrain_libraries() -> ExitStack:
    """Until the result is closed."""
    with ExitStack() as held:
        # The cores are ours to share out, and sums must not depend on how many there are.
        held.enter_context(threadpool_limits(1, "blas"))
        held.enter_context(warnings.catch_warnings())
        # Models say the first in an experiment file's words. The second only means that inputs differ in size.
        warnings.filterwarnings("ignore", "lbfgs failed|.*ill-conditioned", module=r"sklearn\.linear_model\.")
        return held.pop_all()
