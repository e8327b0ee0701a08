import json
import re
import tomllib
from pathlib import Path

import pytest
from google.protobuf.json_format import Parse
from typer.testing import CliRunner

from kifu._textfile import decode
from kifu.rules import BadOptions
from kifu_household import GAME
from kifu_household._files import (
    BadFile,
    parse_pack,
    read_pack,
    read_sheet,
    starter_pack,
    starter_text,
)
from kifu_household.commands import app
from kifu_household.v1 import pack_pb2 as pk
from kifu_household.v1 import view_pb2 as vw
from kifu_household.v1.options_pb2 import MASTER_SEAT, Options
from tests.support.household import (
    PACK,
    PACK_FILE,
    empty_table,
    on_to,
)

TEXT = PACK_FILE.read_text("utf-8")
DOCS = Path(__file__).parents[2] / "docs" / "play"


def kifu_pack(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def all_words(message):
    if isinstance(message, pk.Words):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type:
            for part in value if field.is_repeated else [value]:
                yield from all_words(part)


def test_the_starter_pack_is_whole_in_english_and_japanese():
    pack = starter_pack()
    least = {
        "scenarios": 5,
        "missions": 12,
        "tasks": 8,
        "accidents": 8,
        "symbols": 12,
        "talents": 8,
        "characters": 6,
    }
    assert all(len(getattr(pack, section)) >= count for section, count in least.items())
    assert {symbol.kind for symbol in pack.symbols} == {1, 2, 3, 4}
    assert all(
        words.en.isascii() and words.en and not words.ja.isascii() for words in all_words(pack)
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "shift_jis", "cp932"]
)
@pytest.mark.parametrize("form", ["toml", "json"])
def test_a_pack_reads_the_same_however_it_was_saved(tmp_path, form, encoding, newline):
    # In Shift_JIS, the second byte of each of these is a backslash.
    text = TEXT.replace("Test house", "ソ表能")
    if form == "json":
        text = json.dumps(tomllib.loads(text), ensure_ascii=False, indent="\t")
    file = tmp_path / "pack.txt"
    file.write_bytes(text.replace("\n", newline).encode(encoding))
    pack = read_pack(file)
    assert (pack.title.en, pack.accidents, pack.talents) == ("ソ表能", PACK.accidents, PACK.talents)


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        *(("cp1252", title) for title in ("Mum’s chores", "Renée", "“Home” – sweet…", "£5 niño")),
        *(("cp932", title) for title in ("花子", "杏", "たろう", "ﾊﾅｺ", "山田さんの家")),
        *(("utf-8", title) for title in ("Mum’s chores", "★♣♠♥♦", "a\u200bb", "棋譜😀")),
    ],
)
def test_one_title_in_an_english_pack_reads_as_it_was_typed(tmp_path, encoding, title):
    (file := tmp_path / "pack.toml").write_bytes(TEXT.replace("Test house", title).encode(encoding))
    assert read_pack(file).title.en == title


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("words", ["Chores ♠♥♦♣", "Café à côté", "Ñoño", "ЁжЁжЁжЁжЁж", "“…”—½"])
@pytest.mark.parametrize("times", [1, 20])
def test_unicode_reads_as_it_was_typed_however_dense_its_odd_words(encoding, words, times):
    text = f'title = "{words}"\n' * times
    assert decode(text.encode(encoding)) == text


def test_a_null_anywhere_in_a_pack_or_a_sheet_is_named(tmp_path):
    file, tree = tmp_path / "file.json", tomllib.loads(TEXT)
    tree["scenarios"][0]["needs"] = {"clubs": 3, "spades": None}
    for read, content, cause in (
        (read_pack, tree, r"scenarios\[0.*needs.spades: must be a small whole number, not null"),
        (read_pack, {"pack": None}, "pack: must be a table, not null"),
        (read_pack, {"tasks": None}, "tasks: must be a list, not null"),
        (read_sheet, {"name": None}, "name: must be text in quotes, not null"),
        (read_sheet, {"symbols": [None]}, r"symbols\[0\]: must be text in quotes, not null"),
    ):
        file.write_text(json.dumps(content))
        with pytest.raises(BadFile, match=cause):
            read(file)


def test_the_starter_pack_survives_shift_jis(tmp_path):
    file = tmp_path / "パック.toml"
    file.write_bytes(starter_text().encode("shift_jis"))
    assert read_pack(file) == starter_pack()
    assert "is sound: scenarios 6, missions 12" in kifu_pack("check", file).output


@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [
        (
            "{ spades = 3 }",
            "{ spades = 2 }",
            "scenarios[1:picnic].needs: must add up to 3 to 8, not 2",
        ),
        (
            "{ spades = 3 }",
            "{ spades = 9 }",
            "scenarios[1:picnic].needs: must add up to 3 to 8, not 9",
        ),
        ("{ clubs = 2 }", "{ clubs = 1 }", "missions[0:socks].needs: must add up to 2 to 8, not 1"),
        (
            "{ diamonds = 4 }",
            "{ diamonds = 3 }",
            "tasks[1:debt].needs: must add up to 4 to 8, not 3",
        ),
        ("{ hearts = 2 }", "{ hearts = 3 }", "tasks[0:moths].upkeep: must add up to 2, not 3"),
        ("{ hearts = 2 }", "{ spades = 2 }", "tasks[0:moths].upkeep.spades: upkeep counts towards"),
        (
            "{ clubs = 2 }",
            "{ club = 2 }",
            "missions[0:socks].needs.club: there is no such key; did you mean clubs?",
        ),
        (
            "{ clubs = 2 }",
            '{ clubs = "two" }',
            "missions[0:socks].needs.clubs: must be a small whole number, not 'two'",
        ),
        ('id = "soup"', 'id = "socks"', "missions[1:socks].id: missions[0:socks] has the same id"),
        ('"7H", ', "", "accidents: every card needs one, and none has 7H"),
        (
            '"7H", ',
            '"7H", "7C", ',
            "accidents[1:cat].cards[7]: 7C already belongs to accidents[0:spill]",
        ),
        (
            '"extra_action"',
            '"eval"',
            "talents[3:hurry].effects[0].kind: must be one of bonus, reroll,",
        ),
        ("cost = 3", "cost = 0", "talents[3:hurry].cost: must be from 1 to 4, not 0"),
        ('"uncanny"', '"uncanny", bonus = 1', "symbols[5:kettle]: only housework and traits have"),
        ("clubs = 7,", "clubs = 8,", "characters[1:ben].abilities: must be 4 to 8 each, and 24 in"),
        (
            '"Test house"',
            "“Test house”",
            "line 2, column 9: not TOML: Invalid value (the line has a curly",
        ),
        (
            "# A small",
            "```toml\n#",
            "line 1, column 1: not TOML: Invalid statement (remove the ```",
        ),
    ],
)
def test_r12_a_mistake_is_named_once_with_its_place_and_cause(right, wrong, told):
    with pytest.raises(BadFile) as bad:
        parse_pack(TEXT.replace(right, wrong, 1))
    [mistake] = bad.value.mistakes
    assert str(mistake).startswith(told)


def test_pack_check_lists_every_mistake_and_exits_with_one(tmp_path):
    file = tmp_path / "pack.toml"
    file.write_text(
        TEXT.replace("cost = 3", "cost = 9").replace('title = "Soup"', 'titel = "Soup"')
    )
    result = kifu_pack("check", file, "--json")
    places = [mistake["place"] for mistake in json.loads(result.output)["mistakes"]]
    assert places == ["missions[1:soup].titel", "missions[1:soup].title", "talents[3:hurry].cost"]
    assert result.exit_code == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "it can't be read"),
        (b"", "it is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "it is not text"),
        (b'{"title": "a", "title": "b"}', "stands twice"),
        (b'{"title": ' + b"[" * 100_000, "nests too deeply"),
        (b"a" + b'."a"' * 100_000 + b" = 1", "nests too deeply"),
        (b"#" * 3_000_000, "larger than 2 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_pack_gets_a_cause(tmp_path, content, cause):
    file = tmp_path / "pack"
    if content is not None:
        file.write_bytes(content)
    result = kifu_pack("check", file)
    assert (result.exit_code, cause in result.output) == (1, True)


def test_r12_a_match_refuses_an_unsound_pack():
    pack = pk.Pack()
    pack.CopyFrom(PACK)
    pack.talents[0].cost = 7
    with pytest.raises(BadOptions, match=r"pack\.talents\[0:please\]\.cost: must be from 1 to 4"):
        empty_table(pack=pack)


def test_a_template_becomes_options_and_is_never_written_over(tmp_path):
    file = tmp_path / "mine.toml"
    assert kifu_pack("template", "-o", file).exit_code == 0
    assert "already there" in str(kifu_pack("template", "-o", file).exception)
    options = Parse(
        kifu_pack("options", file, "--master", "--scenario", "rain_god").output, Options()
    )
    assert options == Options(master=MASTER_SEAT, scenario="rain_god", pack=starter_pack())


def test_the_manuals_items_can_be_added_to_the_template_and_played():
    [text] = re.findall(
        r"```toml\n(.*?)```", (DOCS / "household-packs.md").read_text("utf-8"), re.DOTALL
    )
    table = empty_table(2, pack=parse_pack(starter_text() + text), scenario="storm")
    assert on_to(table, vw.STEP_ENDED).outcome.reason == "scenario_failed"


def test_the_manual_explains_every_reason():
    manual = (DOCS / "household.md").read_text("utf-8")
    assert [reason for reason in GAME.reasons if f"`{reason}`" not in manual] == []
