import pytest


@pytest.mark.parametrize(
    "gap", ["#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "None", "missing", ".", "-", "\N{EM DASH}"]
)
def test_a_rarer_word_for_a_gap_is_one_among_numbers_and_is_named(read, cells, gap):
    table = read(f"x,y\n1.5,a\n{gap},b\n2.5,a\n")
    assert cells(table)["x"] == [1.5, None, 2.5]
    assert f'gaps are written "{gap}"' in table.notices[0]


def test_a_few_numbers_with_a_letter_are_names_unless_a_blank_makes_it_a_unit(read, cells):
    table = read("net,mass\n3G,3 g\n4G,4 g\n3G,5 g\n")
    assert cells(table) == {"net": ["3G", "4G", "3G"], "mass": [3, 4, 5]}
