"""The versions of stored formats."""

import pytest

from cellauto import CellautoError
from cellauto._support.stored_format import StoredFormat

NOTE = StoredFormat("the note", lambda text, mark: text + mark, lambda text, mark: text.upper())


def test_data_gets_each_later_upgrade_in_order():
    assert NOTE.version == 3
    assert [NOTE.upgraded("a", version, "b") for version in (1, 2, 3)] == ["AB", "A", "a"]


@pytest.mark.parametrize(
    ("version", "newest", "words"),
    [(4, None, "format 4, from a later"), (3, 2, "format 3, from a later"), (0, None, "damaged")],
)
def test_a_version_that_cannot_be_read_is_refused(version, newest, words):
    with pytest.raises(CellautoError, match=f"^the note is .*{words}"):
        NOTE.check(version, newest)
