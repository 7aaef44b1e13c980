"""What a file leaves open is named, with its place and the option that settles it."""

import pytest

from evoframe import limits
from evoframe.errors import UsageError

# Longer than the rows that the layout is guessed from, so these take pandas' typed parse.
LONG = "x,label,y\n" + "".join(f"{row}.5,{'ab'[row % 2]},{row % 7}\n" for row in range(600))


@pytest.mark.parametrize(
    ("content", "named", "options", "expected"),
    [
        ("x,y\n1,a\nlow,b\n3,a\n", ['line 3, column "x"', "missing"], {"missing": ["low"]}, [1, None, 3]),
        ("x,y\n1,a\nlow,b\n3,a\n", ["numeric"], {"numeric": ["x"]}, [1, None, 3]),
        ("x,y\n1,a\nlow,b\n3,a\n", ["nominal"], {"nominal": [1]}, ["1", "low", "3"]),
        ("x,y\n1,a\ninf,b\n3,a\n", ['line 3, column "x"', "bad_rows"], {"bad_rows": "skip"}, [1, 3]),
        ("x;y\n1,234;a\n12;b\n", ['line 2, column "x"', "decimal"], {"decimal": ","}, [1.234, 12]),
        ("x;y\n1,234;a\n12;b\n", ["1,234"], {"decimal": "."}, [1234, 12]),
        ("x;y\n1.234;0,5\n12;1,5\n", ['line 2, column "x"', "decimal"], {"decimal": ","}, [1234, 12]),
        ("x,y\nred,1\nRed,2\nred,3\n", ['line 3, column "x"', "letter_case"], {"letter_case": "merge"}, ["red"] * 3),
        ("x,y\nA,1\na,2\n", ["letter_case"], {"letter_case": "keep"}, ["A", "a"]),
        ("x,y\n01/02/1970,1\n", ['line 2, column "x"', "date_order"], {"date_order": "dmy"}, [31]),
        ("x,y\n01/02/1970,1\n", ["01/02/1970"], {"date_order": "mdy"}, [1]),
        ("x,y\n1970-01-02,1\n1970-13-01,2\n", ["line 3", "not a date"], {"date": ["x"]}, [1, None]),
        ("x,y\na,1\nb,2\nTotal,3\n", ["line 4", "totals"], {"bad_rows": "skip"}, ["a", "b"]),
        ("x,y\nBP,1\nEni,2\nTotal,9\n", ["nominal"], {"nominal": ["x"]}, ["BP", "Eni", "Total"]),
        ("x,y\n1,5\n2,6\n4,7\n7,18\n", ["line 5", "totals"], {"bad_rows": "skip"}, [1, 2, 4]),
        ("x,y\n1,2,3\n4,5\n6,7\n", ["line 2", "3 fields"], {"bad_rows": "skip"}, [4, 6]),
        ("x,y\n1,2\n4\n6,7\n", ["line 3", "1 field"], {"bad_rows": "skip"}, [1, 6]),
        ("x,y\ncm,kg\n1,2\n3,5\n", ["line 2", '"cm"'], {"bad_rows": "skip"}, [1, 3]),
        ("x,y\n31 Dec 68,1\n", ["1968 or in 2068", "first_year"], {"first_year": 1930}, [-366]),
        ("x,y\n31/12/68,1\n", ["1968 or in 2068"], {"first_year": 2000}, [36159]),
        ("x,y\n24/01/15,1\n24/01/30,5\n", ["year first or last"], {"date_order": "ymd"}, [19737, 19752]),
        ("x,y\n24-Jan-15,1\n24-Jan-30,5\n", ["year first or last"], {"date_order": "ymd"}, [19737, 19752]),
        ("x,y\n1970-01-03,1\n1970-01-04,1\n25570,5\n", ["days since 1970"], {"date": "x"}, [2, 3, 1]),
        ("x,y\n1.2 K,1\n409,5\n3.5 K,2\n", ['"409" has no unit'], {"bad_rows": "skip"}, [1.2, 3.5]),
        ("x,y\na,1\nb,2\nNorth total,3\nc,5\nd,9\ne,1\n", ["line 4", "total"], {"bad_rows": "skip"}, list("abcde")),
        ("x\n1,5\n2,5\n", ["line 2", "separator"], {"separator": ";"}, [1.5, 2.5]),
    ],
)
def test_an_ambiguity_stops_until_an_option_settles_it(read, cells, content, named, options, expected):
    with pytest.raises(UsageError) as caught:
        read(content)
    for part in ["table.csv", *named]:
        assert part in str(caught.value)
    assert cells(read(content, **options))["x"] == expected


@pytest.mark.parametrize(
    "ending", ["1.5,a\n", "1.5,a,2,9\n", "1.5,a,2,\n", "1.5,a,2,9\n1.5,a\n", "oops,a,2\n", "inf,a,2\n", '1.5,"a,b"\n']
)
def test_a_fault_far_down_is_found(read, ending):
    with pytest.raises(UsageError, match="line 602"):
        read(LONG + ending)
    table = read(LONG + ending, bad_rows="skip")
    assert table.columns[0].values.tolist() == [row + 0.5 for row in range(600)]
    assert "602" in table.notices[-1]


def test_a_blank_line_far_down_keeps_line_numbers_true(read):
    assert read(LONG + "\n7.5,a,1\n").lines[-2:].tolist() == [601, 603]


@pytest.mark.parametrize("before", ["x,y,label\n", LONG])
def test_an_open_quote_does_not_swallow_rows(read, before):
    with pytest.raises(UsageError, match=f"line {before.count(chr(10)) + 1} opens a quote"):
        read(before + '1,2,"a\n3,4,b\n5,6,"c"\n')


def test_none_is_a_category_and_na_can_be(read, cells):
    table = read("area,cover,sex\nNA,None,NA\nEU,Full,male\nAS,?,female\n")
    assert cells(table) == {
        "area": ["NA", "EU", "AS"],
        "cover": ["None", "Full", None],
        "sex": [None, "male", "female"],
    }
    assert sum('"NA"' in notice for notice in table.notices) == 2
    assert cells(read("x,y\n1,NA\n2,yes\n", missing=[]))["y"] == ["NA", "yes"]


def test_a_number_can_mean_a_gap(read):
    assert read(LONG + "-999.0,a,1\n", missing=[-999]).columns[0].missing.nonzero()[0].tolist() == [600]


def test_numbers_never_turn_nominal_silently(read):
    table = read("doors,y\n" + "2,a\n4,b\nmore,a\n" * 6)
    assert table.columns[0].levels == ("2", "4", "more")
    assert "doors" in table.notices[0]


def test_a_gap_is_a_third_state_beside_one_and_zero(read):
    column = read("x,y\n1,a\n0,b\n,a\n1,b\n", nominal=["x"]).columns[0]
    assert (column.levels, column.values.tolist()) == (("0", "1"), [1, 0, -1, 1])


def test_a_dropped_column_raises_no_questions(read):
    assert len(read("x;d;y\n1;01/02/2024;1\nlow;03/04/2024;2\n3;;3\n", drop=["x", "d"])) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "is empty"), ("x,y\n", "no rows"), (None, "no such file"), (b"\x1f\x8b\x08" + bytes(range(32)) * 9, "text")],
)
def test_a_file_without_a_table_is_refused(read, content, message):
    with pytest.raises(UsageError, match=f"table.csv.*{message}"):
        read(content)


def test_the_size_limit_is_checked(read, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.FILE_BYTES._replace(most=5))
    with pytest.raises(UsageError, match="over the limit"):
        read("x,y\n1,2\n")


def test_long_codes_lose_no_digits(read):
    assert read("x,y\n123456789012345678,1\n123456789012345679,2\n").columns[0].values.tolist() == [0, 1]
