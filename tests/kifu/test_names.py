import pytest

from kifu._names import visible_or_empty


@pytest.mark.parametrize(
    "name",
    [
        *"\u200b\u200d\u2060\ufeff\u00ad\u034f\u3164\uffa0\u2800\ufe0f\u180e\U000e0041",
        " \u200b\u3000",
    ],
)
def test_a_name_that_shows_nothing_is_empty(name):
    assert visible_or_empty(name) == ""


@pytest.mark.parametrize("name", ["杏", "👩\u200d👧", "❤\ufe0f", "می\u200cخواهم", "e\u0301", "-"])
def test_any_other_name_is_kept_whole(name):
    assert visible_or_empty(name) == name
