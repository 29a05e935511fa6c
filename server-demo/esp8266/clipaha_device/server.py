"""A server in which no client's silence holds up another: each is a generator, driven by poll."""

import errno
import gc
import select
import socket
import sys
import time
from typing import TYPE_CHECKING

from micropython import const

from .request import Refusal, Request, parse
from .response import message, text

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from .response import Response

    Answer = Callable[[Request, bytes], Response]

_POLL_MS = const(50)
# For a whole request to arrive, and then for each part of the answer to leave.
_TIMEOUT_MS = const(10_000)
# The same, when there is no room and another client waits. The chip's TCP stack can itself delay
# an acknowledgement by 250 ms, so less would drop clients that are doing their best.
_CROWDED_TIMEOUT_MS = const(500)
# What one request may need from its first byte to its answer, counting the gaps too short to use.
_RESERVE_BYTES = const(6144)
# What each other client may come to hold meanwhile: its headers and its form.
_CLIENT_BYTES = const(1280)
_DRAIN_READS = const(256)
# Whole and ready, because no answer can be put together when this one is due.
_OUT_OF_MEMORY = const(
    b"HTTP/1.1 503 \r\nContent-Length: 42\r\n\r\nThe device is short of memory. Try again.\n"
)

poller = select.poll()
# For each client: the generator that serves it, when it connected or last took a part of its
# answer, and its address, until its request has arrived.
clients: dict[socket.socket, tuple["Iterator[int]", int, bytes | None]] = {}


def listen(address: str, port: int) -> socket.socket:
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind(socket.getaddrinfo(address, port)[0][-1])
    listener.listen(16)
    listener.setblocking(False)
    poller.register(listener, select.POLLIN)
    return listener


def step(listener: socket.socket, answer: "Answer") -> None:
    """Serves whoever is ready, waiting at most 50 ms for someone."""
    stalest = None
    longest = _CROWDED_TIMEOUT_MS
    for client in list(clients):
        waited = time.ticks_diff(time.ticks_ms(), clients[client][1])
        if waited > _TIMEOUT_MS:
            drop(client)
        elif waited > longest:
            stalest, longest = client, waited
    # The chip has five connections, and needs one of them to notice a newcomer at all.
    full = len(clients) >= (4 if sys.platform == "esp8266" else 5)
    needed = _RESERVE_BYTES + len(clients) * _CLIENT_BYTES
    if clients and gc.mem_free() < needed:
        gc.collect()
        full = full or gc.mem_free() < needed
    poller.register(listener, select.POLLIN if stalest or not full else 0)

    ready = dict(poller.poll(_POLL_MS))
    for client in ready:
        if client in clients and not advance(client, answer):
            drop(client)
    if listener not in ready:
        return
    if full:
        # A client that has just been heard gets another turn before it loses its place.
        if stalest and stalest not in ready:
            drop(stalest)
        return
    try:
        client, address = listener.accept()
    except OSError:
        return  # It has hung up already.
    client.setblocking(False)
    # The chip gives a host and a port, the unix port a raw sockaddr_in.
    peer = address[0].encode() if isinstance(address, tuple) else bytes(address[4:8])
    clients[client] = parse(client), time.ticks_ms(), peer
    poller.register(client, select.POLLIN)


def advance(client: socket.socket, answer: "Answer") -> bool:
    """Goes as far as the client allows. Returns False when the connection is over."""
    steps, began, peer = clients[client]
    try:
        try:
            if peer:
                try:
                    next(steps)
                    return True
                except StopIteration as parsed:
                    del steps, clients[client]
                    steps = send(client, answer(parsed.value, peer), False)
        except Refusal as refusal:
            steps = send(client, text(message(refusal.args[1]), refusal.args[0]), True)
        except ValueError:
            steps = send(client, text(message("parse"), 400), True)
        except MemoryError:
            client.write(_OUT_OF_MEMORY)
            steps = send(client, iter(()), True)
        event = next(steps)
        poller.register(client, event)
        # Only taking the answer counts as progress, or a trickle of bytes could hold a place.
        clients[client] = steps, time.ticks_ms() if event == select.POLLOUT else began, None
        return True
    except (StopIteration, EOFError):
        pass
    except Exception as error:
        # Lost connections are ordinary. A page that is missing from flash is not.
        if not isinstance(error, OSError) or error.errno == errno.ENOENT:
            sys.print_exception(error)  # type: ignore[attr-defined]
    return False


def send(client: socket.socket, response: "Response", drain: bool) -> "Iterator[int]":
    """Yields the event to wait for. Set `drain` if the request was not read to its end: closing
    on unread bytes resets the connection, and the client could lose the answer."""
    for data in response:
        while data := data[client.write(data) or 0 :]:
            yield select.POLLOUT
    for _ in range(_DRAIN_READS if drain else 0):
        yield select.POLLIN
        if client.read(256) == b"":
            break


def drop(client: socket.socket) -> None:
    clients.pop(client, None)
    poller.unregister(client)
    client.close()
