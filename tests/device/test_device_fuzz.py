"""Fuzzes the compiled HTTP parser, and the whole server, on the real MicroPython."""

import json
import socket
import subprocess
from contextlib import suppress
from urllib.parse import quote_plus

import pytest
from deploy.accounts import ACCOUNTS_FILE
from deploy.unix import write_files
from device_support import HERE, Device, board_files, interpreter, sample_accounts
from hypothesis import given
from hypothesis import strategies as st

pytestmark = pytest.mark.needs("micropython")

BODY = b"username=admin&nonce=" + b"0" * 32 + b"&hash=" + b"0" * 64 + b"&code=x"
SEEDS = [
    b"GET /status?a=%41+b HTTP/1.1\r\nHost: lamp\r\nCookie: a=b; clipaha_device=00\r\n\r\n",
    *(
        b"POST %s HTTP/1.1\r\nHost: lamp\r\nOrigin: http://lamp\r\nContent-Length: %d\r\n\r\n%s"
        % (path, len(BODY), BODY)
        for path in (b"/login", b"/register", b"/password")
    ),
]
SPLICES = st.one_of(
    st.binary(max_size=8),
    st.sampled_from(
        [
            *(bytes([byte]) for byte in b"\r\n\0\xff %&=;:?+"),
            *(
                b"\r\n",
                b"%ff",
                b"%00",
                b"%ed%a0%80",
                b"{{id}}",
                "я".encode(),
                b"; clipaha_device=1",
            ),
            *(b"\nCookie:", b"\nHost:", b"\nContent-Length: 7\n"),
        ]
    ),
    st.builds(bytes.__mul__, st.sampled_from([b"x", b" ", b";", b"9"]), st.integers(20, 1500)),
)
CUTS = st.lists(st.integers(1, 128), min_size=1, max_size=8)


@st.composite
def mutants(draw):
    message = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(message)))
        message = message[:at] + draw(SPLICES) + message[at + draw(st.integers(0, 4)) :]
    return message


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parser")
    write_files(folder, board_files())
    command = [interpreter(), "-c", (HERE / "board/parser.py").read_text()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:

        def parse(message, sizes):
            chunks = []
            while message:
                size = sizes[len(chunks) % len(sizes)]
                chunks.append(message[:size].hex())
                message = message[size:]
            print(*chunks, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield parse


@pytest.fixture(scope="module")
def lasting_device(tmp_path_factory):
    files = {ACCOUNTS_FILE: bytes(sample_accounts())}
    with Device(tmp_path_factory.mktemp("device"), files=files) as device:
        yield device


@given(message=st.one_of(mutants(), st.binary()), sizes=CUTS)
def test_fuzz_the_parser_never_crashes_and_ignores_where_packets_end(parse, message, sizes):
    result = parse(message, sizes)
    assert isinstance(result, str) or "crash" not in result
    assert result == parse(message, [1]) == parse(message, [len(message)])


@given(
    fields=st.dictionaries(st.text(min_size=1, max_size=2), st.text(max_size=3), max_size=8),
    cookies=st.lists(st.integers(0, 1500).map(lambda size: "o=" + "x" * size), max_size=4),
    place=st.integers(0, 4),
    sizes=CUTS,
)
def test_fuzz_the_parser_reads_what_a_client_wrote(parse, fields, cookies, place, sizes):
    body = "&".join(f"{quote_plus(key)}={quote_plus(value)}" for key, value in fields.items())
    cookies.insert(place, "clipaha_device=" + "a" * 32)
    head = f"POST /p HTTP/1.1\r\nhOsT: Lamp\r\nCookie: {'; '.join(cookies)}\r\n"
    assert parse(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode(), sizes) == {
        "path": b"/p".hex(),
        "host": b"lamp".hex(),
        "cookie": (b"a" * 32).hex(),
        "fields": {key.encode().hex(): value.encode().hex() for key, value in fields.items()},
    }


@given(message=mutants())
def test_fuzz_the_server_lets_nobody_in_and_loses_nothing(lasting_device, message):
    answer = b""
    with lasting_device.connect() as connection, suppress(OSError):
        connection.sendall(message)
        connection.shutdown(socket.SHUT_WR)
        answer = b"".join(iter(lambda: connection.recv(4096), b""))
    assert b"Set-Cookie" not in answer.split(b"\r\n\r\n")[0]
    assert lasting_device.ask("/nonce").status == 200
    assert lasting_device.log.count("\n") == 1, lasting_device.log
    assert lasting_device.stored == bytes(sample_accounts())
