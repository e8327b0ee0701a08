"""The web app's table of refusals, held against every reason in the servers' source."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
TABLE = (ROOT / "services/kifu_gateway/web/shell/reasons.js").read_text("utf-8")
# Games word their own rules, and neither the client nor the test kit answers a browser.
NOT_SERVERS = {"kifu_bossa", "kifu_kakomist", "kifu_household", "client", "testing", "v1"}
SOURCES = [
    ast.parse(path.read_text("utf-8"))
    for path in [*(ROOT / "libs/kifu").rglob("*.py"), *(ROOT / "services").rglob("*.py")]
    if NOT_SERVERS.isdisjoint(path.relative_to(ROOT).parts)
]


def nodes(kind, trees=SOURCES):
    return [node for tree in trees for node in ast.walk(tree) if isinstance(node, kind)]


def words_in(expression, tree):
    """The strings that it can be, following a variable to its assignments in the same file."""
    if isinstance(expression, ast.Name):
        assigned = (
            a for a in nodes(ast.Assign, [tree]) if ast.unparse(a.targets[0]) == expression.id
        )
        return {word for one in assigned for word in words_in(one.value, tree)}
    if isinstance(expression, ast.IfExp):
        return words_in(expression.body, tree) | words_in(expression.orelse, tree)
    return {expression.value} if isinstance(expression, ast.Constant) else set()


def servers_reasons():
    # By function: the place of the argument that gives the reason, and what goes before it.
    makers = {"Refusal": (1, ""), "IllegalMove": (0, ""), "no_such": (0, "no_such_")}
    makers["Quota"] = (1, "too_many_")
    found = set()
    for function in nodes(ast.FunctionDef):
        names = [one.arg for one in function.args.args if one.arg != "self"]
        if "reason" in names and function.returns and ast.unparse(function.returns) == "Refusal":
            makers[function.name] = (names.index("reason"), "")
            found |= {one.value for one in function.args.defaults if isinstance(one.value, str)}
    for tree in SOURCES:
        for call in nodes(ast.Call, [tree]):
            if maker := makers.get(getattr(call.func, "id", getattr(call.func, "attr", ""))):
                place, prefix = maker
                named = [one.value for one in call.keywords if one.arg == "reason"]
                for given in call.args[place : place + 1] + named:
                    found |= {prefix + word for word in words_in(given, tree)}
    return found


def test_every_reason_for_which_a_server_refuses_is_in_the_table():
    reasons = servers_reasons()

    assert {"stale_version", "unavailable", "no_such_match", "too_many_sockets", "paused"} < reasons
    assert reasons - set(re.findall(r"^  (\w+): ", TABLE, re.MULTILINE)) == set()


def test_each_sentence_is_in_english_and_in_japanese():
    pairs = re.findall(r'\[\s*"(.+?)",\s*"(.*?)",?\s*\]', TABLE)

    assert len(pairs) == len(re.findall(r"(?:: |= )\[\s*\"", TABLE)) > 40
    assert [en for en, ja in pairs if not en.isascii() or re.search("[a-z]{3}|^$", ja)] == []
