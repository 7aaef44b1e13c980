"""A damaged journal gives the right answer, no answer or a clear error."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from evoframe.errors import EvoframeError
from evoframe.store.journal import SqliteJournal
from tests.study import computed, outputs

JOURNAL = Path("out/journal.sqlite")


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def damaged(content, rng):
    place = int(rng.choice([rng.integers(100), 4096 * rng.integers(len(content) // 4096), rng.integers(len(content))]))
    place += int(rng.integers(12))
    size = int(rng.choice([1, 4, 300, 5000]))
    match rng.choice(["cut", "zeros", "noise", "noise", "shift", "schema"]):
        case "cut":
            return content[:place]
        case "zeros":
            return content[:place] + bytes(size) + content[place + size :]
        case "shift":
            return content[:place] + content[place + size :]
        case "schema":
            place, size = content.index(b"CREATE TABLE") + int(rng.integers(-30, 70)), 1
    return content[:place] + rng.bytes(size) + content[place + size :]


def test_a_damaged_journal_never_gives_a_wrong_entry(unbroken, tmp_path):
    original, path = unbroken / "journal.sqlite", tmp_path / "journal.sqlite"
    entries, endings = dict(execute(original, "SELECT key, value FROM entries")), set()
    for seed in range(300):
        path.write_bytes(damaged(original.read_bytes(), np.random.default_rng(seed)))
        try:
            with closing(SqliteJournal(path)) as journal:
                lost = {key for key, value in entries.items() if journal.get(key) != value}
                assert all(journal.get(key) is None for key in lost), seed
                for key in lost:
                    journal.put(key, entries[key])
            endings.add("mended" if lost else "whole")
        except EvoframeError as error:
            message = str(error)
            assert str(path) in message, seed
            assert "Delete it" in message or "Upgrade evoframe" in message, seed
            endings.add("refused")
    assert endings == {"whole", "mended", "refused"}


@pytest.mark.parametrize("value", ["zeroblob(40)", "substr(value, 2)", "'text'", "CAST(x'ff' AS TEXT)", "NULL"])
def test_damaged_entries_are_computed_again(rerun, unbroken, value):
    execute(JOURNAL, f"UPDATE entries SET value = {value}")
    assert rerun().status == 0
    assert (outputs("out"), computed("out")) == (outputs(unbroken), computed(unbroken))


def test_an_unreadable_journal_is_refused_and_the_remedy_works(rerun, unbroken):
    JOURNAL.write_bytes(b"not a database" * 100)
    ending = rerun()
    assert ending.status == 2
    assert f"{JOURNAL} is damaged" in ending.err
    assert outputs("out") == outputs(unbroken)
    JOURNAL.unlink()
    assert rerun().status == 0
    assert outputs("out") == outputs(unbroken)


def test_a_newer_versions_journal_is_left_alone(rerun):
    execute(JOURNAL, "PRAGMA user_version = 2")
    before, ending = JOURNAL.read_bytes(), rerun()
    assert (ending.status, JOURNAL.read_bytes()) == (2, before)
    assert "Upgrade evoframe" in ending.err
