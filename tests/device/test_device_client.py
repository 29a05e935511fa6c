"""client.py, the example of a script that signs in with a token."""

import os
import subprocess
import sys
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest
from deploy.firmware import PORT
from deploy.unix import free_port
from device_support import HASH, OTHER_HASH

pytestmark = pytest.mark.needs("micropython")

APP = b"""
import clipaha_device as device

def app(request, values):
    if request.path == "/broken":
        return device.text('{"error": "no sensor"}', 409, "application/json")
    if request.path == "/restart":
        device.sessions[:] = b""
        return device.redirect("/status")
    return device.text(" ".join([request.method, request.path] + list(request.fields.values())))

device.run(app)
"""


def client(port, *arguments, token=None):
    command = [sys.executable, PORT / "client.py", f"127.0.0.1:{port}", "admin", *arguments]
    env = {**os.environ, "CLIPAHA_TOKEN": token or HASH.hex()}
    result = subprocess.run(command, env=env, capture_output=True, text=True)
    assert "Traceback" not in result.stderr
    return result


@pytest.mark.parametrize(
    ("token", "outcome"),
    [
        (HASH.hex(), "The LED is on"),
        (f"{HASH.hex().upper()}\r\n", "The LED is on"),
        (HASH.hex()[1:], "64 hex digits"),
        (OTHER_HASH.hex(), "the token is wrong"),
    ],
)
def test_the_example_client_signs_in_with_a_token(device, token, outcome):
    result = client(device.port, "/led", "a=b&c", "state=on", token=token)
    assert outcome in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("arguments", "printed", "complaint"),
    [
        (["/open", "--post"], "POST /open", ""),
        (["/café au lait?to=é ü&n=%41"], "GET /caf%C3%A9%20au%20lait é ü A", ""),
        (["/broken"], '{"error": "no sensor"}', "The device answered 409."),
        (["/restart"], "", "The session has ended"),
    ],
)
def test_it_sends_what_was_typed_and_shows_what_came_back(
    start_device, arguments, printed, complaint
):
    result = client(start_device(files={"main.py": APP}).port, *arguments)
    assert sorted(result.stdout.split()) == sorted(printed.split())
    assert complaint in result.stderr and result.returncode == bool(complaint)


def test_it_says_when_no_device_is_at_the_address(tmp_path, monkeypatch):
    assert "Cannot reach" in client(free_port(0), "/").stderr
    (tmp_path / "nonce").write_text("<h1>A printer</h1>")
    monkeypatch.chdir(tmp_path)
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as other:
        Thread(target=other.handle_request).start()
        assert "does not answer as a Clipaha device" in client(other.server_port, "/").stderr
