"""Real servers on loopback, each started and ended by the test that needs it."""

import email
import http.client
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from email import policy
from itertools import count
from pathlib import Path

import pg8000.native
from aiosmtpd.controller import Controller
from demo_site import Browser
from werkzeug import Request, Response
from werkzeug.test import Client


def until(probe, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    """A program that has printed a match of `ready`."""

    def __init__(self, arguments, ready, **options):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        streams = {"stdout": self._log, "stderr": self._log}
        self.process = subprocess.Popen(arguments, start_new_session=True, **streams, **options)
        try:
            until(lambda: re.search(ready, self.output()) or self.process.poll() is not None)
            self.match = re.search(ready, self.output())
            assert self.match, self.output()
        except BaseException:
            self.close()
            raise

    def output(self):
        return Path(self._log.name).read_text()

    def close(self, how=signal.SIGKILL):
        if self.process.poll() is None:
            os.killpg(self.process.pid, how)
        self.process.wait()
        self._log.close()


@contextmanager
def postgres():
    """Yields a function that makes an empty database and returns its URL."""
    programs = Path(shutil.which("postgres")).resolve().parent
    port, numbers = free_port(), count()
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        setup = [
            programs / "initdb",
            "--no-sync",
            "-Utest",
            "-Atrust",
            "-EUTF8",
            "--no-locale",
            "db",
        ]
        subprocess.run(setup, check=True, capture_output=True, **options)
        start = [programs / "postgres", "-Ddb", "-F", "-h127.0.0.1", f"-p{port}", "-k", ""]
        server = Server(start, "ready to accept connections", **options)

        def new_database():
            name = f"site{next(numbers)}"
            with pg8000.native.Connection("test", "127.0.0.1", "postgres", port) as connection:
                connection.run(f"CREATE DATABASE {name}")
            return f"postgresql://test@127.0.0.1:{port}/{name}"

        try:
            yield new_database
        finally:
            server.close(signal.SIGINT)


def redis(folder):
    port = free_port()
    arguments = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    server = Server(arguments, "Ready to accept connections", cwd=folder)
    server.url = f"redis://127.0.0.1:{port}"
    return server


class Inbox:
    def __init__(self):
        self.port = free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.messages = []
        self.refusing = False

    async def handle_DATA(self, server, session, envelope):
        if self.refusing:
            return "451 Try again later"
        message = email.message_from_bytes(envelope.content, policy=policy.default)
        self.messages.append((envelope.rcpt_tos, message))
        return "250 OK"

    def take_link(self):
        """Waits for the next message, and returns the path and query of its link."""
        until(lambda: self.messages)
        return re.search(r"https?://[^/]+(\S+)", self.messages.pop(0)[1].get_content())[1]


@contextmanager
def smtp():
    inbox = Inbox()
    controller = Controller(inbox, hostname="127.0.0.1", port=inbox.port, ready_timeout=60)
    controller.start()
    try:
        yield inbox
    finally:
        controller.stop()


def remote_browser(port):
    """A `Browser` whose requests go over TCP, each on a connection of its own."""

    @Request.application
    def relay(request):
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            path = request.full_path.removesuffix("?")
            connection.request(request.method, path, request.get_data(), dict(request.headers))
            answer = connection.getresponse()
            return Response(answer.read(), answer.status, answer.getheaders())

    return Browser(None, Client(relay))
