"""The HTTP server. Waitress reads a whole request first, so slow clients hold up no thread."""

import logging
import re
import socket
from collections.abc import Callable

from flask import Flask
from waitress import parser, rfc7230
from waitress.server import create_server

from clipaha_demo.app import MAX_REQUEST_BYTES
from clipaha_demo.settings import SetupError


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise SetupError(f"Cannot listen at {host}, port {port}: {error.strerror}.") from None


def prepare_server(app: Flask, listener: socket.socket) -> Callable[[], None]:
    """Returns the function that serves until the process ends."""
    # Waitress matches the blanks around a header's value lazily, in quadratic time, and nginx
    # passes a run of tabs on. Matched greedily, they cost nothing and mean the same.
    field = rf"(?P<name>{rfc7230.TOKEN}):[ \t]*+(?P<value>{rfc7230.FIELD_VALUE})[ \t]*+$"
    vars(parser)["HEADER_FIELD_RE"] = re.compile(field.encode("latin-1"))
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    return create_server(
        app,
        sockets=[listener],
        clear_untrusted_proxy_headers=False,
        max_request_body_size=2 * MAX_REQUEST_BYTES,
        connection_limit=900,
        asyncore_use_poll=True,
        ident="",
    ).run
