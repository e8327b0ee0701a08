"""What `kifu serve` and `kifu up` share: their flags, and the address that they print."""

from typing import Annotated

import typer

from kifu._runtime.listening import host_and_port

HostOption = Annotated[
    str | None, typer.Option("--host", help="The address to listen on; 127.0.0.1 by default.")
]
PortOption = Annotated[int | None, typer.Option("--port", help="The HTTP port; 8080 by default.")]
GrpcPortOption = Annotated[
    int | None,
    typer.Option("--grpc-port", help="The gRPC port; 50051 by default. 0 takes any free one."),
]


def print_address(host: str, port: int, grpc_port: int, *, tls: bool) -> None:
    scheme = "https" if tls else "http"
    address = f"{scheme}://{host_and_port(host, port)}"
    typer.echo(f"Kifu is ready at {address} (gRPC on port {grpc_port}). Ctrl-C stops it.")
