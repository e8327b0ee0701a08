"""kifu up"""

from typing import Annotated

import typer

from kifu._runtime.logs import configure_logs
from kifu._runtime.settings import load_settings
from kifu_cli.deployment import DataOption
from kifu_cli.serving import GrpcPortOption, HostOption, PortOption, print_address
from kifu_cli.supervisor import Supervisor

app = typer.Typer(add_completion=False)


@app.command()
def up(
    port: PortOption = None,
    grpc_port: GrpcPortOption = None,
    data: DataOption = None,
    host: HostOption = None,
    replicas: Annotated[
        int,
        typer.Option(
            min=1,
            max=64,
            envvar="KIFU_REPLICAS",
            help="Copies of each game's service, and gateways on --port, --port+1, ...",
        ),
    ] = 1,
) -> None:
    """Run nats-server and a process for each service, restarting any that dies."""
    settings = load_settings(port=port, grpc_port=grpc_port, data=data, host=host)
    configure_logs("up", settings.log_level, settings.log_format)
    supervisor = Supervisor(settings, replicas)
    tls = bool(settings.public_tls_cert)
    supervisor.run(lambda: print_address(settings.host, **supervisor.ports["gateway-0"], tls=tls))
