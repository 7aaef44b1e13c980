from benchmarks.quality.quick import USUAL_CONNECTIONS, USUAL_ERROR, holds_up


def test_a_loss_of_five_percent_fails_even_with_a_lucky_seed():
    assert holds_up(1.02 * USUAL_ERROR, USUAL_CONNECTIONS)
    assert not holds_up(1.05 * 0.98 * USUAL_ERROR, USUAL_CONNECTIONS)
    assert not holds_up(USUAL_ERROR, 1.3 * USUAL_CONNECTIONS)
