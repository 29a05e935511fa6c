"""What `npm run device` runs."""

import gzip
import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
from client import sign_in
from deploy.firmware import PORT

pytestmark = pytest.mark.needs("micropython")


@contextmanager
def device_command(*arguments):
    """Gives its output up to the address, or to its end."""
    command = [sys.executable, "-m", "deploy.unix", *map(str, arguments)]
    env = {**os.environ, "PYTHONPATH": str(PORT)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=env, text=True, **pipes) as process:
        output = ""
        while "Listening" not in output and (line := process.stdout.readline()):
            output += line
        try:
            yield output
        finally:
            process.kill()


def register(output, username):
    form = urlencode({"username": username, "hash": "ab" * 32, "code": "Sesame"}).encode()
    return build_opener(ProxyHandler({})).open(f"{output.split()[-1]}register", form).status


def test_a_second_run_keeps_the_data_and_does_not_revive_the_code(tmp_path):
    arguments = ("--port", 0, "--data", tmp_path / "my data", "--setup-code", "Sesame")
    with device_command(*arguments, "--token", "bot") as first:
        assert first.split()[-1].startswith("http://127.0.0.1:")
        assert register(first, "ann") == 200
    with device_command(*arguments) as second:
        assert re.search("Id: .*", first)[0] in second.splitlines()
        assert "Users: ann" in second and "has been used" in second
        with pytest.raises(HTTPError, match="403"):
            register(second, "eve")
        address, token = second.split()[-1], re.search("[0-9a-f]{64}", first)[0]
        assert b"Signed in as bot" in sign_in(address, "bot", token).open(address).read()


def test_a_makers_own_app_has_its_files_and_numbers_and_none_of_the_last_one(tmp_path):
    app, data = tmp_path / "app", tmp_path / "data"
    (app / "lib").mkdir(parents=True)
    (app / "main.py").write_text(
        "from clipaha_device import page, run\n"
        "run(lambda asked, _: asked.path == '/t' and page('t.html', {'degrees': 21.5}))"
    )
    (app / "t.html").write_text("It is {{ degrees }}.")
    (app / "style.css").write_bytes("\ufeffp::after { content: '°' }\r\n".encode())
    with device_command("--port", 0, "--data", data, "--token", "bot") as output:
        token = re.search("[0-9a-f]{64}", output)[0]
    with device_command("--port", 0, "--data", data, "--app", app) as output:
        address = output.split()[-1]
        assert "Leaving out lib" in output and not (data / "www/status.html").exists()
        assert sign_in(address, "bot", token).open(f"{address}t").read().endswith(b"It is 21.5.")
        style = build_opener(ProxyHandler({})).open(f"{address}style.css")
        assert style.headers.get_content_type() == "text/css"
        assert gzip.decompress(style.read()).decode() == "p::after { content: '°' }\n"


def test_the_makers_app_stays_without_the_flag_and_its_pins_work_as_on_the_chip(tmp_path):
    (app := tmp_path / "app").mkdir()
    (app / "main.py").write_text(
        "from clipaha_device import run\n"
        "from machine import Pin\n"
        "relay, button = Pin(5, Pin.OUT), Pin(4, Pin.IN, Pin.PULL_UP)\n"
        "for step in relay.on, relay.off, relay.toggle:\n"
        "    step()\n"
        "    print('pins', relay(), button.value())\n"
        "table = bytearray(20_000)\n"
        "run(print)"
    )
    for flags in ["--app", app], []:
        with device_command("--port=0", "--heap=64", "--data", tmp_path / "data", *flags) as output:
            assert "pins 1 1\npins 0 1\npins 1 1\nListening" in output
    assert "keeps its app" in output


def test_a_taken_port_and_another_programs_folder_are_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with device_command("--port", port, "--data", tmp_path) as output:
            assert f"Cannot listen on port {port}" in output
    (tmp_path / "main.py").write_text("mine")
    with device_command("--port", 0, "--data", tmp_path) as output:
        assert "holds another main.py" in output
    assert (tmp_path / "main.py").read_text() == "mine"
