import numpy as np

from evoframe.training.libraries import restrain_libraries


def test_an_underflow_is_no_error_whatever_the_caller_has_set():
    with np.errstate(all="raise"):  # as after importing emlearn
        with restrain_libraries():
            assert np.float32(1e-30) * np.float32(1e-30) == 0
        assert np.geterr()["under"] == "raise"
