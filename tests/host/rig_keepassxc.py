"""The real KeePassXC on a display of its own, with xdotool at the keyboard."""

import base64
import json
import socket
import subprocess
import uuid
from contextlib import closing, suppress
from xml.etree import ElementTree

from host_home import until

from clipaha_host.errors import HostError
from clipaha_host.managers.keepassxc_channel import Channel

PASSWORD = "database password"
# The rig edits entries as a second browser would, since KeePassXC has the file open.
IDENTITY = {"id": "rig", "key": base64.b64encode(bytes(32)).decode()}

SETTINGS = """[General]
ConfigVersion=2
SingleInstance=false
UpdateCheckMessageShown=true
[GUI]
CheckForUpdates=false
Language=en_US
[Browser]
Enabled=true
UpdateBinaryPath=false
AlwaysAllowAccess={trusting}
AlwaysAllowUpdate={trusting}
"""

DATABASE = """<KeePassFile><Meta><DatabaseName>Test</DatabaseName><CustomData>
<Item><Key>KPXC_BROWSER_{id}</Key><Value>{key}</Value></Item>
</CustomData></Meta><Root><Group><UUID>AAAAAAAAAAAAAAAAAAAAAQ==</UUID><Name>Root</Name>
{entries}</Group></Root></KeePassFile>"""


def entry_xml(origin, username):
    strings = {"Title": origin, "URL": origin, "UserName": username, "Password": "seeded"}
    fields = (f"<String><Key>{k}</Key><Value>{v}</Value></String>" for k, v in strings.items())
    name = base64.b64encode(uuid.uuid4().bytes).decode()
    return f"<Entry><UUID>{name}</UUID>{''.join(fields)}</Entry>"


class KeePassRig:
    name = "keepassxc"

    def __init__(self, home, seeded=(), trusting=True):
        """`seeded` entries are new to browsers. Unless `trusting`, KeePassXC knows no host yet,
        and asks before each access and update."""
        self.home = home
        self._processes = []
        self._origins = {}
        self._database = home.path / "test.kdbx"
        try:
            self._start(seeded, trusting)
        except BaseException:
            self.close()
            raise

    def _start(self, seeded, trusting):
        home = self.home
        display = self._spawn("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE)
        home.env["DISPLAY"] = ":" + display.stdout.readline().decode().strip()
        # Without a session bus, Qt would start one that outlives the test.
        home.env["DBUS_SESSION_BUS_ADDRESS"] = "disabled:"

        source = home.path / "test.xml"
        entries = "".join(entry_xml(*entry) for entry in seeded)
        source.write_text(DATABASE.format(entries=entries, **IDENTITY))
        twice = f"{PASSWORD}\n{PASSWORD}\n".encode()
        home.run("keepassxc-cli", "import", "-p", "-t", "100", source, self._database, stdin=twice)
        settings = home.path / ".config/keepassxc/keepassxc.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(SETTINGS.format(trusting=str(trusting).lower()))
        self.program = program = self._spawn(
            "keepassxc", "--pw-stdin", self._database, stdin=subprocess.PIPE
        )
        program.stdin.write(f"{PASSWORD}\n".encode())
        program.stdin.close()

        database = until(self._open_database)
        home.install("--manager=keepassxc")
        if trusting:
            values = json.loads(home.settings.read_text())
            home.settings.write_text(json.dumps({**values, "keepassxc": {database: IDENTITY}}))

    def _spawn(self, *command, stdout=subprocess.DEVNULL, **streams):
        streams = {"stdout": stdout, "stderr": subprocess.DEVNULL, **streams}
        self._processes.append(subprocess.Popen(command, env=self.home.env, **streams))
        return self._processes[-1]

    def _call(self, action, **fields):
        with closing(socket.socket(socket.AF_UNIX)) as connection:
            connection.connect(str(self.home.path / "run/org.keepassxc.KeePassXC.BrowserServer"))
            channel = Channel(connection)
            channel.call("test-associate", IDENTITY, 120)
            return channel.call(action, fields, 120)

    def _open_database(self):
        try:
            return self._call("get-databasehash")["hash"]
        except (OSError, HostError):
            return None

    def logins(self, url):
        return self._call("get-logins", url=url, keys=[IDENTITY])["entries"]

    def _set_login(self, origin, username, password, key=""):
        fields = {"url": origin, "submitUrl": origin, "login": username, "password": password}
        self._call("set-login", id=IDENTITY["id"], uuid=key, **fields)

    def add(self, origin, username, password):
        self._set_login(origin, username, password)
        (key,) = (entry["uuid"] for entry in self.logins(origin) if entry["login"] == username)
        self._origins[key] = origin, username
        return key

    def set_password(self, key, password):
        self._set_login(*self._origins[key], password, key)

    def record(self, key):
        found = self.logins(f"https://{key}.clipaha.invalid")
        assert len(found) <= 1
        return found[0]["password"] if found else None

    def snapshot(self, key):
        """The entry as KeePassXC has saved it: every field, time and earlier version."""
        name = base64.b64encode(bytes.fromhex(key)).decode()
        self._saved(f"the state before {uuid.uuid4()}")
        entry = self._export().find(f".//Group/Entry[UUID='{name}']")
        # Custom data comes in a new order each time, and stamped with the time of the export.
        nodes = ((node.tag, (node.text or "").strip("\n\t")) for node in entry.iter())
        return sorted(node for node in nodes if not node[1].endswith(" GMT"))

    def _export(self):
        done = self.home.run("keepassxc-cli", "export", self._database, stdin=PASSWORD.encode())
        return ElementTree.fromstring(done.stdout)

    def _saved(self, marker):
        """Waits until all changes so far are in the file."""
        self._set_login("https://marker.test", marker, "marker")
        until(lambda: marker in self._export().itertext())

    def answer(self, title, *keys, text=""):
        """Waits for the window, types the text, and presses the keys."""
        search = ["xdotool", "search", "--onlyvisible", "--name", title]
        window = until(lambda: self.home.run(*search, check=False).stdout.split())[0]
        self.home.run("xdotool", "windowfocus", "--sync", window)
        if text:
            self.home.run("xdotool", "type", text)
        self.home.run("xdotool", "key", *keys)

    def lock(self, host=None):
        def locked():
            # Once it is locked, by an earlier try that took a while, it refuses this too.
            with suppress(HostError):
                self._call("lock-database")
            return not self._open_database()

        until(locked)

    def type_password(self):
        self.answer("Unlock Database", "Return", text=PASSWORD)
        until(self._open_database)

    def unlock(self, host):
        host.send("unlock", manager=self.name)
        if not self._open_database():
            self.type_password()
        host.receive()

    def close(self):
        for process in reversed(self._processes):
            process.terminate() if process.args[0] == "Xvfb" else process.kill()
            process.wait()
