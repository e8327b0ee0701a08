"""Structured logs on standard error."""

import json
import logging
import sys
from contextlib import suppress

import structlog

_to_json = json.JSONEncoder(default=repr).encode


class _Writer(structlog.WriteLogger):
    def msg(self, message: str) -> None:
        """A full disk or a closed pipe loses the line, and fails nothing else."""
        with suppress(OSError):
            super().msg(message)

    debug = info = warning = error = critical = exception = msg


def configure_logs(service: str, level: str, log_format: str) -> None:
    for_people = log_format == "console" or (log_format == "auto" and sys.stderr.isatty())
    stamps: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        lambda _logger, _method, event: {"service": service, **event},
        # Plain tracebacks: those that show local variables would show tokens.
        structlog.processors.format_exc_info,
    ]
    # Both renderers escape users' text, so that it can't forge a line or steer a terminal.
    renderer: structlog.typing.Processor = (
        structlog.dev.ConsoleRenderer(
            repr_native_str=True, exception_formatter=structlog.dev.plain_traceback
        )
        if for_people
        else structlog.processors.JSONRenderer(lambda event, **_: _to_json(event))
    )
    structlog.configure(
        processors=[*stamps, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _Writer(sys.stderr),
        cache_logger_on_first_use=True,
    )
    libraries = logging.StreamHandler()
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(foreign_pre_chain=stamps, processor=renderer)
    )
    logging.basicConfig(handlers=[libraries], level=logging.WARNING, force=True)
