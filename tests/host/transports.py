"""Every way into the gateway, behind one call: `call(token, method, request)`.

Each gives the answer's message, or an Error. The live ones have only some methods.
"""

import json
from functools import partial

import grpc
from google.protobuf.json_format import MessageToDict
from grpc_status import rpc_status
from websockets.sync.client import connect

from kifu import _json
from kifu._errors import Refusal
from kifu._schema import LearntSchema, describe_schema
from kifu.v1.gateway_pb2_grpc import GatewayServiceStub
from kifu.v1.live_pb2 import LiveRequest, LiveResponse, SignIn
from kifu.v1.table_pb2 import Error
from kifu_bossa import GAME
from kifu_gateway.routes import ROUTES

PROTOBUF = "application/x-protobuf"
LIVE_KINDS = {"MakeMove": "move", "CreateMatch": "create", "JoinMatch": "join", "Watch": "watch"}

_SCHEMA = LearntSchema(describe_schema(GAME))


class Transports:
    def __init__(self, deployment):
        self._deployment = deployment
        self._channel = grpc.insecure_channel(
            deployment.grpc_address, [("grpc.enable_http_proxy", 0)]
        )
        self._stub = GatewayServiceStub(self._channel)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._channel.close()

    def having(self, method):
        found = {}
        if method in ROUTES:
            found["HTTP JSON"] = partial(self._http, binary=False)
            found["HTTP protobuf"] = partial(self._http, binary=True)
            found["gRPC"] = self.grpc
        if method in LIVE_KINDS:
            found["socket JSON"] = partial(self._socket, binary=False)
            found["socket protobuf"] = partial(self._socket, binary=True)
            found["Live stream"] = self._stream
        return found

    def _http(self, token, method, request, binary):
        route, rest = ROUTES[method], type(request)()
        rest.CopyFrom(request)
        in_path = {f.name: v for f, v in request.ListFields() if f"{{{f.name}}}" in route.path}
        for name in in_path:
            rest.ClearField(name)
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        headers |= {"Accept": PROTOBUF, "Content-Type": PROTOBUF} if binary else {}
        if route.verb != "POST":
            sent = {"params": MessageToDict(rest)}
        else:
            body = request.SerializeToString() if binary else _json.to_json(rest, _SCHEMA)
            sent = {"content": body}
        url = self._deployment.url + route.path.format(**in_path)
        response = self._deployment.http.request(route.verb, url, headers=headers, **sent)
        if response.status_code == 200:
            return route.response.FromString(response.content) if binary else response.json()
        if binary:
            error = Error.FromString(response.content)
        else:
            error = _json.from_dict(response.json(), Error)
        assert response.status_code == Refusal.from_error(error).http_status
        return error

    def grpc(self, token, method, request):
        metadata = [("authorization", f"Bearer {token}")] if token else []
        try:
            return getattr(self._stub, method)(request, metadata=metadata, timeout=60)
        except grpc.RpcError as failure:
            error = Error()
            assert any(detail.Unpack(error) for detail in rpc_status.from_call(failure).details)
            assert failure.code().name == error.code
            return error

    def _socket(self, token, method, request, binary):
        url = f"ws{self._deployment.url.removeprefix('http')}/v1/live"
        with connect(url, proxy=None, max_size=None) as socket:
            for frame in _frames(token, method, request):
                if binary:
                    socket.send(frame.SerializeToString())
                    answer = LiveResponse.FromString(socket.recv(60))
                    if answer.HasField("error"):
                        return answer.error
                else:
                    socket.send(_json.to_json(frame, _SCHEMA).decode())
                    answer = json.loads(socket.recv(60))
                    if "error" in answer:
                        return _json.from_dict(answer["error"], Error)
        return answer

    def _stream(self, token, method, request):
        stream = self._stub.Live(iter(_frames(token, method, request)), timeout=60)
        try:
            answer = next(one for one in stream if one.id == 2 or one.HasField("error"))
        finally:
            stream.cancel()
        return answer.error if answer.HasField("error") else answer


def _frames(token, method, request):
    return [
        LiveRequest(id=1, sign_in=SignIn(token=token)),
        LiveRequest(id=2, **{LIVE_KINDS[method]: request}),
    ]
