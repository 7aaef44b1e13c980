"""An encoding is recognised, guessed with a warning, or set."""

import pytest

from evoframe.errors import UsageError


def test_another_code_page_is_an_option_and_the_choice_is_shown(read, cells):
    content = "x,city\n1,Київ\n2,Львів\n".encode("cp1251")
    assert read(content).reading["encoding"] != "cp1251"
    assert cells(read(content, encoding="cp1251"))["city"] == ["Київ", "Львів"]
    with pytest.raises(UsageError, match="not utf-8 text"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize(("city", "encoding"), [("Київ", "cp1251"), ("東京、大阪", "shift_jis"), ("Orléans", "cp1252")])
def test_a_guessed_code_page_is_a_warning_with_a_sample(read, city, encoding):
    content = f"x,city\r\n1,Rome\r\n2,{city}\r\n".encode(encoding)
    table = read(content)
    assert table.notices[0].startswith("Warning")
    assert 'line 3 reads "2,' in table.notices[0]
    assert table.notices[0].isprintable()
    assert (city in table.notices[0]) == (encoding == "cp1252")
    assert read(content, encoding=encoding).notices == read(content.decode(encoding).encode("utf-16")).notices == ()


def test_an_accent_far_down_decides_the_encoding(read):
    table = read(("x,label\n" + "1,plain\n" * 40_000 + "2,café\n").encode("cp1252"))
    assert table.columns[1].levels == ("café", "plain")
