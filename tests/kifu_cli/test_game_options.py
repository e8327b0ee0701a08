import pytest

from kifu._errors import SetupError
from kifu_cli.game_options import parse_options, read_options
from tests.support.broken_games import pb


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    file = tmp_path / "options.json"
    file.write_bytes('{\r\n\t"dice": 2,\r\n\t"wildOnes": true\r\n}\r\n'.encode(encoding))
    assert parse_options(str(file), pb.Options) == pb.Options(dice=2, wild_ones=True)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("dice=2", "neither a JSON object nor a file"),
        ("{dice: 2}", "not valid JSON: .* column 2"),
        ('{"dice": 1, "dice": 2}', "'dice' is given twice"),
        ("[2]", "must be a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        ('{"dice": "many"}', "does not fit this game: .*dice"),
        ('{"\\u001b[2J": 1}', r'no field named "\\u001b\[2J"'),
    ],
)
def test_bad_options_are_refused_with_the_cause(given, words):
    with pytest.raises(SetupError, match=words):
        parse_options(given, pb.Options)


@pytest.mark.parametrize(
    ("text", "place"),
    [('{"dice": null}', "dice"), ('{"a": [1, {"b": null}]}', "a[1].b"), ('{"a": [null]}', "a[0]")],
)
def test_a_null_is_refused_with_its_place(tmp_path, text, place):
    (file := tmp_path / "options.json").write_text(text)
    with pytest.raises(SetupError) as refused:
        read_options(str(file))
    assert f"has null at {place}." in str(refused.value)
