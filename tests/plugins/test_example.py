import shutil
import sys

from tests.support.plugins import EXAMPLE, succeed


def test_the_examples_generated_code_is_fresh(tmp_path):
    copy = shutil.copytree(EXAMPLE, tmp_path / "copy", ignore=shutil.ignore_patterns("*_pb2.*"))
    succeed(sys.executable, copy / "generate.py")
    for name in ("game_pb2.py", "game_pb2.pyi"):
        path = f"src/kifu_liars_dice/v1/{name}"
        assert (copy / path).read_text() == (EXAMPLE / path).read_text()
