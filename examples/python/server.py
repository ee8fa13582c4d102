#!/usr/bin/python3
"""A pass server that uses nothing of gimbal but its .proto files."""

import asyncio
import hashlib
import os
import sys
import traceback
from collections.abc import AsyncIterator
from pathlib import Path
from urllib.parse import quote

import grpc

from gimbal.v1 import ir_pb2 as ir
from gimbal.v1 import pass_pb2 as pb
from gimbal.v1 import pass_pb2_grpc
from passes import PASSES, Call

MAX_MESSAGE = 256 << 20


def source_digest() -> str:
    """Sum the sources, so that ccache misses when one of them has changed."""
    sources = sorted(Path(__file__).resolve().parent.glob("*.py"))
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sources)).hexdigest()


class Service(pass_pb2_grpc.PassServiceServicer):
    async def Describe(self, request: pb.DescribeRequest, context: object) -> pb.DescribeReply:
        reply = pb.DescribeReply(protocol=pb.PROTOCOL_VERSION, passes=[p.info for p in PASSES.values()])
        for info in reply.passes:
            info.digest = source_digest()
        return reply

    async def Run(self, requests: AsyncIterator[pb.Request], context: object) -> AsyncIterator[pb.Reply]:
        tables = ir.Tables()
        inputs: dict[object, dict[str, bytes]] = {}  # they come once for each pass and its options
        async for request in requests:
            for more in request.tables:
                tables.MergeFrom(more)  # appends each list
            reply = pb.Reply(id=request.id)
            try:
                name = getattr(request, "pass")  # a keyword in Python
                files = inputs.setdefault((name, frozenset(request.options.items())), dict(request.inputs))
                PASSES[name].run(Call(request.function, tables, request.options, files), reply)
            except Exception:
                reply.error = traceback.format_exc()
            yield reply


async def serve(socket: str) -> None:
    # Every compiler holds a stream open, which would exhaust a pool of threads.
    server = grpc.aio.server(options=[("grpc.max_receive_message_length", MAX_MESSAGE)])
    pass_pb2_grpc.add_PassServiceServicer_to_server(Service(), server)
    server.add_insecure_port("unix:" + quote(os.fsencode(socket)))  # gRPC reads this as a URL
    await server.start()
    print("gimbal: ready", flush=True)
    await asyncio.to_thread(sys.stdin.read)
    await server.stop(None)


if __name__ == "__main__":
    if "GIMBAL_PASS_SOCKET" not in os.environ:
        sys.exit(f"this is a pass server, which gimbal starts: gimbal run --pass {sys.argv[0]} -- make")
    asyncio.run(serve(os.environ["GIMBAL_PASS_SOCKET"]))
