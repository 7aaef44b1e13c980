"""An operator gets the credit for its own effect, and not for what happened to its whole generation."""

import numpy as np
import pandas as pd
import pytest

from evoframe.evaluation.operator_gains import operator_gains


def gains_of(rows):
    columns = ["search", "id", "parents", "operators", "generation", "cost", "over_cap"]
    return operator_gains(pd.DataFrame(rows, columns=columns)).set_index("operator")


def test_the_numbers_of_a_small_record():
    gains = gains_of(
        [
            ("1", 0, (), ("dense",), 1, 1.0, True),
            ("1", 1, (), ("dense",), 1, 3.0, True),
            ("1", 2, (), ("dense",), 1, np.inf, True),
            ("1", 3, (0, 1), ("cross", "cut"), 2, 1.0, True),  # gains a half
            ("1", 4, (0,), ("grow", "grow", "cut"), 2, 0.75, True),
            ("1", 5, (1,), ("grow", "cut"), 2, np.inf, True),
            ("1", 6, (1,), (), 2, 2.25, True),  # ties with 4
            ("1", 7, (0,), ("cut",), 2, 9.0, False),  # a scout, which has no rival
            ("1", 8, (2,), ("grow",), 2, 0.1, True),  # Its parent diverged.
            ("2", 0, (), ("dense",), 1, -2.0, True),
            ("2", 1, (0,), ("cross",), 2, -3.0, True),
        ]
    )
    assert gains.children.to_dict() == {"cross": 2, "cut": 4, "grow": 2, "(none)": 1}
    assert gains.compared.to_dict() == {"cross": 1, "cut": 3, "grow": 2, "(none)": 1}
    assert gains.beat_parents.to_dict() == {"cross": 1, "cut": 0.5, "grow": 0.5, "(none)": 1}
    assert gains.beat_rivals.to_dict() == {"cross": 1, "cut": 0.5, "grow": 0.125, "(none)": 0.5}
    assert gains.median_gain["cross"] == 0.5
    assert gains.low.isna().all()


def test_an_operator_that_only_comes_with_bad_generations_is_not_blamed():
    rng, rows = np.random.default_rng(0), [("1", 0, (), (), 1, 1.0, False)]
    for generation in range(2, 62):
        is_cut = generation % 2
        for _ in range(10):
            names = ("idle",) * (rng.random() < (0.8 if is_cut else 0.2)) + ("good",) * (rng.random() < 0.5)
            cost = 0.8 + is_cut - 0.1 * ("good" in names) + rng.normal(0, 0.05)
            rows.append(("1", len(rows), (0,), (*names, "always"), generation, cost, False))
    gains = gains_of(rows)
    assert gains.beat_parents["idle"] == pytest.approx(0.2, abs=0.06)
    assert gains.low["idle"] < 0.5 < gains.high["idle"] < gains.low["good"]
    assert (gains.compared["always"], np.isnan(gains.beat_rivals["always"])) == (0, True)


def test_a_search_without_children_has_no_gains():
    assert gains_of([("1", 0, (), ("dense",), 1, 1.0, False)]).empty
