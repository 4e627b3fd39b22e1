"""Ends TLS in front of waitress, which speaks none, and passes the bytes on over loopback.

The same port takes plain HTTP, since that is what a browser sends when someone types an address.
`https.py` decides what becomes of it.
"""

import logging
import socket
import ssl
import threading
from contextlib import suppress
from typing import Any, NamedTuple

import anyio
from anyio.abc import ByteStream, SocketAttribute, SocketListener, SocketStream
from anyio.streams.buffered import BufferedByteStream
from anyio.streams.tls import TLSStream

logger = logging.getLogger(__name__)

INNER_HOST = "127.0.0.1"
_TLS_HANDSHAKE = 0x16
_SECONDS_TO_GREET = 20
_SECONDS_TO_READ = 120
_ENDED = (OSError, anyio.EndOfStream, anyio.BrokenResourceError, anyio.ClosedResourceError)


class Client(NamedTuple):
    address: Any
    scheme: str


clients: dict[int, Client] = {}
"""By the port from which their bytes reach waitress, whose channel takes the entry out."""


class Relay:
    def __init__(self, context: ssl.SSLContext, inner_port: int, connections: int) -> None:
        self._context, self._inner_port, self._connections = context, inner_port, connections

    def start(self, sockets: list[socket.socket]) -> None:
        threading.Thread(target=anyio.run, args=(self._run, sockets), daemon=True).start()

    async def _run(self, sockets: list[socket.socket]) -> None:
        places = anyio.Semaphore(self._connections)

        async def accept(listener: SocketListener) -> None:
            while True:
                await places.acquire()
                try:
                    tasks.start_soon(serve, await listener.accept())
                except OSError:  # The client has gone already, or no file can be opened just now.
                    places.release()
                    await anyio.sleep(0.05)

        async def serve(connection: SocketStream) -> None:
            try:
                async with connection:
                    await self._relay(connection)
            except _ENDED:
                pass  # As with every browser that has yet to accept the certificate.
            except Exception:
                logger.exception("A connection failed.")
            finally:
                places.release()

        async with anyio.create_task_group() as tasks:
            for bound in sockets:
                tasks.start_soon(accept, await SocketListener.from_socket(bound))

    async def _relay(self, connection: SocketStream) -> None:
        address = connection.extra(SocketAttribute.raw_socket).getpeername()
        with anyio.fail_after(_SECONDS_TO_GREET):
            outer, scheme = await self._greet(connection)
        async with (
            await anyio.connect_tcp(INNER_HOST, self._inner_port) as inner,
            anyio.create_task_group() as pumps,
        ):
            clients[inner.extra(SocketAttribute.local_port)] = Client(address, scheme)
            pumps.start_soon(_pass_requests, outer, inner)
            with suppress(*_ENDED):
                async for data in inner:
                    with anyio.fail_after(_SECONDS_TO_READ):
                        await outer.send(data)
            pumps.cancel_scope.cancel()

    async def _greet(self, connection: SocketStream) -> tuple[ByteStream, str]:
        first, stream = await connection.receive(), BufferedByteStream(connection)
        stream.feed_data(first)
        if first[0] != _TLS_HANDSHAKE:
            return stream, "http"
        # Browsers close without TLS's farewell. HTTP itself says where a message ends.
        secured = await TLSStream.wrap(
            stream, server_side=True, ssl_context=self._context, standard_compatible=False
        )
        return secured, "https"


async def _pass_requests(outer: ByteStream, inner: ByteStream) -> None:
    """Its end leaves the other direction open, where an answer may still be on its way."""
    with suppress(*_ENDED):
        async for data in outer:
            await inner.send(data)
    with suppress(*_ENDED):
        await inner.send_eof()
