from evoframe_example import Rewire

from evoframe.contracts import check_component


def test_rewire():
    check_component(Rewire, moves=5)
