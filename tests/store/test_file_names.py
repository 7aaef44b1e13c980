import pytest

from evoframe.store.files import file_name


@pytest.mark.parametrize(
    ("encoding", "kept"), [("utf-8", ["größe", "試験", "線形"]), ("latin-1", ["größe"]), ("ascii", [])]
)
def test_file_names_suit_the_locale_and_stay_apart(monkeypatch, encoding, kept):
    monkeypatch.setattr("sys.getfilesystemencoding", lambda: encoding)
    names = ["größe", "試験", "線形"]
    assert [name for name in names if file_name(name) == name] == kept
    assert len({file_name(name).encode(encoding) for name in names}) == 3
