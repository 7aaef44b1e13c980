"""What a search takes of its process: the libraries' threads, CPU time, and room in the journal."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from evoframe.pipeline.tasks import FitResult
from evoframe.records import FitRecord
from evoframe.training.cpu_time import MeteredPool, metered
from evoframe.training.libraries import restrain_libraries


def threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_blas_gets_its_threads_back_though_another_thread_is_the_last_to_leave():
    first, second = restrain_libraries(), restrain_libraries()
    with ThreadPoolExecutor(1) as gone:  # While it lived, no other thread could set the limit.
        usual = gone.submit(threadpool_limits, 2, "blas").result()
    with usual, ThreadPoolExecutor(1) as other:
        before = threads()
        first.__enter__()
        other.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        assert threads() <= {1}
        other.submit(second.__exit__, None, None, None).result()
        assert threads() == before


def test_a_search_is_charged_for_its_own_work_on_other_threads():
    def work():
        end = time.thread_time() + 0.01
        while time.thread_time() < end:
            pass

    with MeteredPool(1) as pool:
        with metered(spans := []):
            pool.submit(work).result()
        pool.submit(work).result()
    assert (len(spans), spans[0] >= 0.01) == (2, True)


def test_a_long_label_is_stored_once():
    labels = np.array(["a"] * 999 + ["x" * 2000], object)
    stored = FitResult(fold=1, record=FitRecord(), train={}, columns={"prediction": labels}).model_dump_json()
    assert len(stored) < 10_000
    assert FitResult.model_validate_json(stored).columns["prediction"].tolist() == labels.tolist()


def test_a_limit_of_the_users_own_gives_way_and_comes_back():
    with threadpool_limits(2, "blas"):
        before = threads()
        with restrain_libraries():
            assert threads() <= {1}
        assert threads() == before
