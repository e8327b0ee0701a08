"""kifu serve"""

import typer

from kifu._runtime.listening import check_port
from kifu._runtime.settings import load_settings
from kifu_cli.data_folder import COPY_NAME, DataFolder
from kifu_cli.deployment import DataOption, check_ring
from kifu_cli.lifetime import Process, run_process
from kifu_cli.serving import GrpcPortOption, HostOption, PortOption, print_address
from kifu_cli.wiring import start_everything

app = typer.Typer(add_completion=False)


@app.command()
def serve(
    port: PortOption = None,
    grpc_port: GrpcPortOption = None,
    data: DataOption = None,
    host: HostOption = None,
) -> None:
    """Run everything in one process, on SQLite."""
    settings = load_settings(
        port=port, grpc_port=grpc_port, data=data, host=host, copy_name=COPY_NAME
    )
    folder = DataFolder(settings.data)

    async def start(process: Process) -> None:
        gateway = await start_everything(process)
        ports = {"port": gateway.web.port, "grpc_port": gateway.rpc.port}
        folder.announce(settings, ports={"gateway-0": ports})
        print_address(settings.host, **ports, tls=bool(settings.public_tls_cert))

    with folder.locked():
        folder.expect("sqlite")
        check_port(settings.host, settings.port)
        check_port(settings.host, settings.grpc_port, "--grpc-port")
        check_ring(settings, folder.ring(settings))
        run_process(settings, "serve", start)
