"""No part of a user's name starts a line on the terminal."""

import pytest

from tests.study import edit


@pytest.mark.parametrize("flags", [["--dry-run"], [], ["--only", "absent"]])
def test_a_line_break_in_a_name_is_spelt_out(run, flags):
    edit("study.toml", "second.models.evolved]", '"a\\nFORGED".models."b\\nFORGED"]\nuse = "evolved"')
    ending = run(*flags)
    assert "a\\nFORGED" in ending.out + ending.err
    assert not [line for line in (ending.out + ending.err).splitlines() if line.lstrip().startswith("FORGED")]
