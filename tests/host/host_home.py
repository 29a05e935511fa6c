"""A throw-away home folder, and the installed host as a browser would run it there."""

import itertools
import json
import os
import shutil
import struct
import subprocess
import tempfile
import time
from pathlib import Path


def until(probe, seconds=120):
    """Polls until `probe` returns something truthy, and returns that."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited in vain for {probe}")
        time.sleep(0.02)
    return value


def frame(message):
    body = message if isinstance(message, bytes) else json.dumps(message).encode()
    return struct.pack("=I", len(body)) + body


def split_frames(data):
    """Every message in `data`, which must be whole frames that a browser would take."""
    messages = []
    while data:
        (length,) = struct.unpack("=I", data[:4])
        assert length <= min(1_000_000, len(data) - 4)
        messages.append(json.loads(data[4 : 4 + length]))
        data = data[4 + length :]
    return messages


class Refused(Exception):
    """An error that the host answered with. It reads `code: message`."""


class Home:
    """Nothing of the real user's is within reach: no setting, key, socket or display."""

    def __init__(self):
        # Not below TMPDIR, which may be too long for the path of a socket.
        self.path = Path(tempfile.mkdtemp(prefix="clipaha-", dir="/tmp"))
        for folder in "bin", "run":
            (self.path / folder).mkdir(0o700)
        self.settings = self.path / ".config/clipaha-host/settings.json"
        self.launcher = self.settings.with_name("launch")
        self.env = {
            "HOME": str(self.path),
            "XDG_CONFIG_HOME": str(self.path / ".config"),
            "XDG_RUNTIME_DIR": str(self.path / "run"),
            "PATH": os.pathsep.join([str(self.path / "bin"), os.environ["PATH"]]),
            "LC_ALL": "C.UTF-8",
            # tests/threat-model runs the host from a copy that lacks a guard.
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        }

    def run(self, *command, stdin=b"", check=True):
        done = subprocess.run(command, input=stdin, env=self.env, capture_output=True, timeout=180)
        assert not check or done.returncode == 0, done.stderr.decode()
        return done

    def install(self, *options):
        self.run("clipaha-host", "install", "--browser=firefox", *options)

    def wrap(self, program, script):
        """Puts a shell script ahead of `program`, which it may run as "$REAL"."""
        wrapper = self.path / "bin" / program
        wrapper.write_text(f"#!/bin/sh\nREAL='{shutil.which(program)}'\n{script}\n")
        wrapper.chmod(0o755)
        return wrapper

    def close(self):
        shutil.rmtree(self.path, ignore_errors=True)


class Host:
    def __init__(self, home):
        self._serials = itertools.count(1)
        self.log = home.path / "host.log"
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [home.launcher],
                env=home.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )

    def send(self, action, **fields):
        request = {"version": 2, "serial": next(self._serials), "action": action, **fields}
        self.process.stdin.write(frame(request))
        self.process.stdin.flush()

    def receive(self):
        header = self.process.stdout.read(4)
        (reply,) = split_frames(header + self.process.stdout.read(*struct.unpack("=I", header)))
        if "error" in reply:
            raise Refused("{code}: {message}".format(**reply["error"]))
        return reply["result"]

    def call(self, action, **fields):
        self.send(action, **fields)
        return self.receive()

    def problem(self, manager, origin=None):
        """The code of what keeps the manager from being ready, or from listing `origin`."""
        listing = origin and self.call("list", origin=origin, managers=[manager])
        states = (listing or self.call("status"))["managers"]
        (state,) = (each for each in states if each["manager"] == manager)
        return state["problem"] and state["problem"]["code"]

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        rest, _ = self.process.communicate(timeout=180)
        assert (rest, self.process.returncode, self.log.read_text()) == (b"", 0, "")
