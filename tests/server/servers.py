"""Real servers on loopback, each started and ended by the test that needs it."""

import email
import http.client
import os
import re
import shutil
import signal
import socket
import ssl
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


class Certificate:
    """A self-signed certificate for `localhost`, and its key."""

    def __init__(self, folder):
        self.file, self.key = Path(folder, "certificate.pem"), Path(folder, "key.pem")
        request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
        names = "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
        files = ["-out", self.file, "-keyout", self.key]
        subprocess.run([*f"{request} {names}".split(), *files], check=True, capture_output=True)

    def server_context(self):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(self.file, self.key)
        return context


@contextmanager
def postgres(certificate=None):
    """Yields a function that makes an empty database and returns its URL."""
    programs = Path(shutil.which("postgres")).resolve().parent
    port, numbers = free_port(), count()
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder}
        tls = []
        if certificate:
            for setting, file in (("cert", certificate.file), ("key", certificate.key)):
                tls += ["--ssl=on", f"--ssl_{setting}_file={shutil.copy(file, folder)}"]
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            for path in (folder, *Path(folder).iterdir()):
                shutil.chown(path, "nobody")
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
        server = Server([*start, *tls], "ready to accept connections", **options)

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
def smtp(**options):
    inbox = Inbox()
    controller = Controller(inbox, "127.0.0.1", inbox.port, ready_timeout=60, **options)
    controller.start()
    try:
        yield inbox
    finally:
        controller.stop()


def nginx(folder, certificate, port, location):
    """Serves HTTPS on `port`, with `location` as its one location block."""
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    Path(folder, "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path .;" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port} ssl;
                ssl_certificate {certificate.file}; ssl_certificate_key {certificate.key};
                {location}
            }}
        }}""")
    return Server(
        ["nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf"], r"\[notice\].*nginx/"
    )


def remote_browser(port, certificate=None, source="127.0.0.1"):
    """A `Browser` whose requests go over TCP, each on a connection of its own."""

    def connect():
        options = {"timeout": 120, "source_address": (source, 0)}
        if certificate is None:
            return http.client.HTTPConnection("127.0.0.1", port, **options)
        context = ssl.create_default_context(cafile=certificate.file)
        return http.client.HTTPSConnection("localhost", port, context=context, **options)

    @Request.application
    def relay(request):
        with closing(connect()) as connection:
            path = request.full_path.removesuffix("?")
            connection.request(request.method, path, request.get_data(), dict(request.headers))
            answer = connection.getresponse()
            return Response(answer.read(), answer.status, answer.getheaders())

    return Browser(None, Client(relay))
