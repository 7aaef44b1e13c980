"""Times of day, durations, and dates with a time as programs write them."""

import datetime

import pandas as pd
import pytest

from evoframe.errors import UsageError
from evoframe.tables.builder import table_from_frame
from evoframe.tables.options import ReadOptions


def column_of(*values):
    return "x;y\n" + "".join(f"{value};{place}\n" for place, value in enumerate(values))


@pytest.mark.parametrize(
    "stamp",
    [
        "2021-03-21-06:00:00",
        "2021-03-21_06-00-00",
        "2021-03-21-06.00.00.000000",
        "2021:03:21 06:00:00",
        "20210321T060000Z",
        "20210321 06:00",
        "21.03.2021-06:00",
        "03/21/2021_06:00:00",
        "21/Mar/2021:07:00:00 +0100",
        "21MAR2021:06:00:00",
        "Sun Mar 21 06:00:00 UTC 2021",
    ],
)
def test_stamps_are_dates(read, stamp):
    column = read(column_of(stamp), header=True).columns[0]
    assert (column.kind, column.values.tolist()) == ("date", [18707.25])


def test_digits_are_a_stamp_only_if_the_user_says_so(read):
    content = column_of("20210321-0600", "20210321-1800")
    assert read(content).columns[0].has_levels
    assert read(content, date="x").columns[0].values.tolist() == [18707.25, 18707.75]


@pytest.mark.parametrize(
    "minutes",
    [
        {"00:00": 0, "5:07": 307, "23:59": 1439},
        {"12:30 AM": 30, "12:30:30 pm": 750.5, "7 p.m.": 1140, "07.30.00 PM": 1170},
        {"13:10": 790, "14:02:30": 842.5},
        {"58:30": 58.5, "1:02:30": 62.5},
        {"1:30": 1.5, "2:30": 2.5, "40:00": 40, "1:02:30": 62.5},
        {"18.00.00": 1080, "10.05.30": 605.5, "11.06.30": 666.5},
        {"3:07.5": 3.125, "-0:00:30": -0.5, "100:00:00": 6000},
        {"0 days 01:30:00": 90, "1 day, 0:01:00": 1441, "-1 days +23:00:00": -60},
        {"1h 30m": 90, "45m": 45, "50m": 50},
        {"45 min": 45, "2 hours": 120},
        {"PT1H30M": 90, "P1DT30S": 1440.5},
    ],
)
def test_times_are_numbers_of_days(read, minutes):
    table = read(column_of(*minutes))
    assert (table.columns[0].values * 1440).tolist() == pytest.approx(list(minutes.values()))
    assert "numbers of days" in table.notices[0]


def test_a_frames_times_are_the_same_as_a_files():
    frame = pd.DataFrame({"a": [datetime.time(6), datetime.time(18)], "b": pd.to_timedelta(["6h", "18h"])})
    for column in table_from_frame(frame, ReadOptions()).columns:
        assert (column.values.tolist(), column.unit) == ([0.25, 0.75], "days")


def test_a_few_recurring_times_are_labels_unless_listed(read):
    content = column_of(*["06:00", "18:00"] * 2)
    assert read(content).columns[0].levels == ("06:00", "18:00")
    assert read(content, numeric="x").columns[0].values.tolist() == [0.25, 0.75] * 2


def test_a_word_among_times_is_named(read):
    with pytest.raises(UsageError, match='line 4, column "x": "DNF" is not a time'):
        read(column_of("1:02:03", "1:04:05", "DNF"))


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", '"%B %d, %Y"', "%d-%b-%y"]
)
@pytest.mark.parametrize(("time", "share"), [("", 0), (" 18:00", 0.75), (" 6:00 PM", 0.75), (" 19:00:00+01:00", 0.75)])
def test_dates_become_days_since_1970(read, cells, spelling, time, share):
    days = [datetime.date(1970, 2, 1), datetime.date(2024, 1, 31)]
    table = read("day,x\n" + "".join(f'"{day.strftime(spelling.strip(chr(34)))}{time}",1\n' for day in days))
    assert table.columns[0].kind == "date"
    assert cells(table)["day"] == [31 + share, 19_753 + share]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("31/12/25", "2025-12-31"),
        ("2024-Jan-15", "2024-01-15"),
        ("2024.Jan.15", "2024-01-15"),
        ("2024 January 5", "2024-01-05"),
        ("1.3.2021 8.05", "2021-03-01 08:05"),
        ("13/03/21 18.00.30", "2021-03-13 18:00:30"),
        ("31/12/69", "1969-12-31"),
        ("1 Mar 08", "2008-03-01"),
        ("01.02.2024", "2024-02-01"),  # Nobody writes the month first with dots.
    ],
)
def test_the_century_and_the_order_follow_custom(read, cells, written, meant):
    assert cells(read(f"day,x\n{written},1\n")) == cells(read(f"day,x\n{meant},1\n"))
