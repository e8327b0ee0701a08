"""The `kifu` command in this process, which spares a test the time of starting another."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest

from kifu_cli.main import run


class Finished(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def kifu(*arguments):
    with (
        patch.object(sys, "argv", ["kifu", *map(str, arguments)]),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
        pytest.raises(SystemExit) as exited,
    ):
        run()
    return Finished(exited.value.code, out.getvalue(), err.getvalue())
