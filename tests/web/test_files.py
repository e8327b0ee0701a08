"""How the app's files are served."""

import re

import pytest

pytestmark = pytest.mark.heavy


def test_a_page_names_files_that_are_kept_for_good_unless_they_are_another_releases(site):
    page = site.stranger.get("/table")
    folders = dict(re.findall(r'"(/[\w/]+/)": "(/cached/[\w/]+/)"', page.text))
    assert page.headers["Cache-Control"] == "no-cache"
    assert f'src="{folders["/static/"]}table/page.js"' in page.text

    for folder, name in ("/static/", "kit.js"), ("/games/bossa/", "board.js"):
        paths = folders[folder], f"/cached/older{folder}", folder
        current, older, plain = (site.stranger.get(path + name) for path in paths)
        assert current.text == older.text == plain.text
        assert "immutable" in current.headers["Cache-Control"]
        assert older.headers["Cache-Control"] == plain.headers["Cache-Control"] == "no-cache"


@pytest.mark.parametrize("name", ["client.js", "contract.js", "kit.js"])
def test_a_public_file_is_at_its_address_zipped_or_not_and_is_not_sent_twice(site, name):
    def get(encoding, **headers):
        asked = {"Accept-Encoding": encoding, **headers}
        return site.stranger.request("GET", f"/static/{name}", asked)

    zipped, plain = get("gzip"), get("identity")

    assert (zipped.headers["Content-Encoding"], zipped.content) == ("gzip", plain.content)
    assert "Content-Encoding" not in plain.headers
    assert get("gzip", **{"If-None-Match": zipped.headers["ETag"]}).status_code == 304
    assert get("identity", **{"If-None-Match": zipped.headers["ETag"]}).status_code == 200
