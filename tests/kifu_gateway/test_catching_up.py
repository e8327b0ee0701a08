import asyncio
from unittest.mock import Mock

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from kifu._units import MIB
from kifu_gateway.transports.websocket import _Socket
from tests.support.api import HANDSHAKE

MORE_THAN_THE_KERNEL_BUFFERS = 32 * MIB


@pytest.mark.parametrize("then", ["reads", "hangs up"])
async def test_catching_up_waits_for_a_reader_that_has_paused(then):
    written, drained = asyncio.Event(), asyncio.Event()

    async def handle(request):
        socket = web.WebSocketResponse()
        endpoint = Mock(bounds=Mock(max_backlog_bytes=MIB))
        session = _Socket(endpoint, "", socket, request.transport, request.writer)
        await socket.prepare(request)
        session.write(bytes(MORE_THAN_THE_KERNEL_BUFFERS))
        written.set()
        try:
            await session.drained()
        finally:
            drained.set()
        request.protocol.force_close()
        return socket

    app = web.Application()
    app.router.add_get("/v1/live", handle)
    async with TestServer(app) as server, asyncio.timeout(30):
        reader, writer = await asyncio.open_connection(server.host, server.port)
        writer.write(HANDSHAKE)
        await written.wait()
        await asyncio.sleep(0.1)
        assert not drained.is_set()
        if then == "reads":
            await reader.readexactly(MORE_THAN_THE_KERNEL_BUFFERS)
        writer.close()
        await drained.wait()
