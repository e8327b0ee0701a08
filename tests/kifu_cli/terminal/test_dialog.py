import re
import sys

import pytest

from kifu_cli.terminal.dialog import TerminalDialog
from kifu_cli.terminal.keyboard import Keyboard
from kifu_cli.terminal.screen import say_wrapped

STEERING = "a\x1b[2J\x9b\r\u202eb"


@pytest.fixture
def commands():
    return []


@pytest.fixture
def typing(tmp_path, monkeypatch, commands):
    with (tmp_path / "typed").open("w+", encoding="utf-8") as file:

        def dialog(*lines):
            (tmp_path / "typed").write_text("\n".join(lines) + "\n", "utf-8")
            monkeypatch.setattr(sys, "stdin", file)
            return TerminalDialog(Keyboard(), "en", lambda: None, lambda *c: commands.append(c))

        yield dialog


def test_a_number_is_asked_for_until_it_is_in_range(typing):
    dialog = typing("3", "1.5", "9" * 5000, "ー２", "")
    assert [dialog.number("How much?", -2, 2, 1) for _ in range(2)] == [-2, 1]
    with pytest.raises(EOFError):
        dialog.number("How much?", -2, 2, 1)


def test_in_free_text_only_a_slash_makes_a_command(typing, commands):
    dialog = typing("/board", "quit", "/shrug", "")
    assert [dialog.text("Say?", "nothing") for _ in range(3)] == ["quit", "/shrug", "nothing"]
    assert commands == [("board", "")]


def test_a_long_menu_stands_in_columns_and_keeps_every_choice(typing, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert typing("", "40").choose("Which?", [f"札{n}" for n in range(1, 41)]) == 39
    shown = capsys.readouterr().out
    numbers = sorted(map(int, re.findall(r"(\d+)\. 札\1\b", shown)))
    assert numbers == [*range(1, 41)] and shown.count("\n") < 15


def test_no_text_steers_the_terminal(typing, capsys, monkeypatch):
    dialog = typing("1", STEERING)
    dialog.choose(STEERING, [STEERING])
    dialog.text(STEERING, STEERING)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    say_wrapped(STEERING)
    say_wrapped(f"{STEERING} " * 100)
    shown = capsys.readouterr().out
    assert shown.count("\\x1b[2J") == 106 and shown.replace("\n", "").isprintable()
