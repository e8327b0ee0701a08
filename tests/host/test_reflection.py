"""A client that knows only the address, as grpcurl does."""

import grpc
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message_factory import GetMessageClass
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)


def test_a_move_can_be_made_with_nothing_but_reflection(apart):
    table = apart.table("bossa")
    player, before = table.turn()
    with grpc.insecure_channel(apart.grpc_address, [("grpc.enable_http_proxy", 0)]) as channel:
        database = ProtoReflectionDescriptorDatabase(channel)
        assert "kifu.v1.GatewayService" in database.get_services()
        pool = DescriptorPool(database)
        service = pool.FindServiceByName("kifu.v1.GatewayService")

        def call(name, **fields):
            method = service.methods_by_name[name]
            request = ParseDict(fields, GetMessageClass(method.input_type)(), descriptor_pool=pool)
            answer = channel.unary_unary(f"/{service.full_name}/{name}")(
                request.SerializeToString(), metadata=[("authorization", f"Bearer {player.token}")]
            )
            message = GetMessageClass(method.output_type).FromString(answer)
            return MessageToDict(message, descriptor_pool=pool)

        move = call("GetMatch", matchId=table.id)["legalMoves"][0]
        assert move["@type"] == "type.googleapis.com/kifu_bossa.v1.Move"
        moved = call("MakeMove", matchId=table.id, commandId="first", move=move)
    assert moved["version"] == before["version"] + 1
    assert moved["hash"] == player.match(table.id)["hash"]
