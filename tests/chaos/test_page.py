import re

from tests.chaos.checks import PROMISES
from tests.chaos.switchboard import CHECKOUT

PAGE = (CHECKOUT / "docs" / "operate" / "faults.md").read_text("utf-8")


def test_each_test_that_the_page_names_exists():
    named = re.findall(r"`(tests/[\w/]+\.py)::(?:\w+::)?(\w+)`", PAGE)
    assert named
    for file, test in named:
        assert f"def {test}(" in (CHECKOUT / file).read_text("utf-8"), test


def test_the_page_lists_every_promise_that_is_checked():
    assert [promise for promise in PROMISES.values() if f"| {promise} |" not in PAGE] == []
