"""OpenTelemetry traces of commands.

A trace's ids follow from the match id and the command id. So every service samples the same
commands and knows its parent span, and neither the calls nor the log have to carry a context.
"""

import hashlib
import time
from typing import Literal

Hop = Literal["gateway", "game", "projection"]

_PARENTS: dict[Hop, Hop] = {"game": "gateway", "projection": "game"}


class _Exporter:
    """Imports the SDK, which is slow to load, only in a process that traces."""

    def __init__(self, service: str, collector: str, ratio: float) -> None:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        self.below = int(ratio * 2**64)
        self._resource = Resource.create({"service.name": f"kifu-{service}"})
        endpoint = collector.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
        self.processor = BatchSpanProcessor(
            OTLPSpanExporter(endpoint, timeout=3), schedule_delay_millis=1000
        )

    def send(self, hop: Hop, digest: bytes, started_ns: int, attributes: dict[str, str]) -> None:
        from opentelemetry.sdk.trace import ReadableSpan
        from opentelemetry.trace import SpanContext, SpanKind, TraceFlags

        def context(of: Hop) -> SpanContext:
            span_id = hashlib.sha256(digest + of.encode()).digest()[:8]
            ids = int.from_bytes(digest[:16]), int.from_bytes(span_id)
            return SpanContext(*ids, of != hop, TraceFlags(TraceFlags.SAMPLED))

        span = ReadableSpan(
            name=hop,
            context=context(hop),
            parent=context(_PARENTS[hop]) if hop in _PARENTS else None,
            resource=self._resource,
            attributes=attributes,
            kind=SpanKind.CONSUMER if hop == "projection" else SpanKind.SERVER,
            start_time=started_ns,
            end_time=time.time_ns(),
        )
        self.processor.on_end(span)


_exporter: _Exporter | None = None


def start_tracing(service: str, collector: str, ratio: float) -> None:
    global _exporter
    if collector:
        _exporter = _Exporter(service, collector, ratio)


def stop_tracing() -> None:
    global _exporter
    if _exporter:
        _exporter.processor.shutdown()  # type: ignore[no-untyped-call]
        _exporter = None


def enabled() -> bool:
    return _exporter is not None


def trace(hop: Hop, match_id: str, command_id: str, started_ns: int) -> None:
    """Report a hop's work on a command, from `started_ns` (by `time.time_ns`) until now."""
    if _exporter is None:
        return
    digest = hashlib.sha256(f"{match_id}:{command_id}".encode()).digest()
    if int.from_bytes(digest[:8]) < _exporter.below:
        attributes = {"kifu.match_id": match_id, "kifu.command_id": command_id}
        _exporter.send(hop, digest, started_ns, attributes)
