"""The real KeePassXC on a display of its own."""

import base64
import json
import re
import socket
import subprocess
import uuid
from contextlib import closing, suppress
from urllib.parse import urlsplit
from xml.etree import ElementTree

from host_home import until
from rig_desktop import Display

from clipaha_host.errors import HostError
from clipaha_host.managers.keepassxc_channel import Channel

PASSWORD = "database password"
PENDING_URL = "https://unconfirmed.clipaha.invalid"
# The rig edits entries as a second browser would, since KeePassXC has the file open.
IDENTITY = {"id": "rig", "key": base64.b64encode(bytes(32)).decode()}
OTHER_IDENTITY = {"id": "other", "key": base64.b64encode(b"o" * 32).decode()}

# KeePassXC saves on a second thread, and can crash if a browser writes meanwhile. So the rig saves
# by the keyboard, when nothing else is going on.
SETTINGS = """[General]
AutoSaveAfterEveryChange=false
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
SearchInAllDatabases=true
"""

# KeePassXC asks before each deletion, whatever its settings.
CONFIRM_DELETIONS = """
while window=$(xdotool search --sync --onlyvisible --name "Delete entry"); do
  xdotool windowfocus "$window" key alt+y
  sleep 0.2
done
"""

DATABASE = """<KeePassFile><Meta><DatabaseName>Test</DatabaseName><CustomData>
<Item><Key>KPXC_BROWSER_{id}</Key><Value>{key}</Value></Item>
</CustomData></Meta><Root><Group><UUID>{root}</UUID><Name>Root</Name>
{entries}</Group></Root></KeePassFile>"""


def new_uuid():
    return base64.b64encode(uuid.uuid4().bytes).decode()


def entry_xml(origin, username):
    strings = {"Title": origin, "URL": origin, "UserName": username, "Password": "seeded"}
    strings |= {"Notes": "a note", "PIN": "1234"}
    fields = (f"<String><Key>{k}</Key><Value>{v}</Value></String>" for k, v in strings.items())
    return f"<Entry><UUID>{new_uuid()}</UUID>{''.join(fields)}</Entry>"


def _fields(entry):
    return {each.findtext("Key"): each.findtext("Value") for each in entry.findall("String")}


class KeePassRig(Display):
    name = "keepassxc"

    def __init__(self, home, seeded=(), trusting=True, behind=()):
        """`seeded` entries are new to browsers. Unless `trusting`, KeePassXC knows no host yet,
        and asks before each access and update. Entries `behind` are in a second open database."""
        super().__init__(home)
        self._origins = {}
        self._database = home.path / "test.kdbx"
        try:
            self._start(seeded, trusting, behind)
        except BaseException:
            self.close()
            raise

    def _start(self, seeded, trusting, behind):
        home = self.home
        self._make_database(self._database, seeded, IDENTITY)
        files = [self._database]
        if behind:
            files.insert(0, home.path / "other.kdbx")
            self._make_database(files[0], behind, OTHER_IDENTITY)
        settings = home.path / ".config/keepassxc/keepassxc.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(SETTINGS.format(trusting=str(trusting).lower()))
        self.program = program = self._spawn(
            "keepassxc", "--pw-stdin", *files, stdin=subprocess.PIPE
        )
        program.stdin.write(f"{PASSWORD}\n".encode() * len(files))
        program.stdin.close()

        printed = home.run("keepassxc-cli", "--version").stdout
        self.version = tuple(map(int, re.findall(rb"\d+", printed)[:3]))
        database = until(self._open_database)
        home.install("--manager=keepassxc")
        if trusting:
            values = json.loads(home.settings.read_text())
            known = {"the other database": OTHER_IDENTITY, database: IDENTITY}
            home.settings.write_text(json.dumps({**values, "keepassxc": known}))
            self._spawn("sh", "-c", CONFIRM_DELETIONS)

    def _make_database(self, file, seeded, identity):
        source = file.with_suffix(".xml")
        entries = "".join(entry_xml(*entry) for entry in seeded)
        source.write_text(DATABASE.format(root=new_uuid(), entries=entries, **identity))
        twice = f"{PASSWORD}\n{PASSWORD}\n".encode()
        self.home.run("keepassxc-cli", "import", "-p", "-t", "100", source, file, stdin=twice)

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
        return self._call("get-logins", url=url, keys=[IDENTITY])["entries"] or []

    def set_login(self, origin, username, password, key=""):
        fields = {"url": origin, "submitUrl": origin, "login": username, "password": password}
        self._call("set-login", id=IDENTITY["id"], uuid=key, **fields)

    def add(self, origin, username, password):
        self.set_login(origin, username, password)
        (key,) = (entry["uuid"] for entry in self.logins(origin) if entry["login"] == username)
        self._origins[key] = origin, username
        return key

    def passwords(self, origin):
        """The site's usernames and passwords, a pending entry's under the name that it is for."""
        here = f" at {urlsplit(origin).netloc} "
        changes = [entry for entry in self.logins(PENDING_URL) if here in entry["login"]]
        logins = self.logins(origin) + changes
        return sorted([e["login"].partition(" (unconfirmed")[0], e["password"]] for e in logins)

    def set_password(self, key, password):
        self.set_login(*self._origins[key], password, key)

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

    def other_fields(self, key):
        """All but the password, of the entry's present version."""
        name = base64.b64encode(bytes.fromhex(key)).decode()
        self._saved(f"the state before {uuid.uuid4()}")
        entry = self._export().find(f".//Group/Entry[UUID='{name}']")
        return {**_fields(entry), "Password": None}

    def titles_and_usernames(self):
        """Those of every entry outside the bin, even one that KeePassXC hides from browsers."""
        self._saved(f"the state before {uuid.uuid4()}")
        groups = (g for g in self._export().iter("Group") if g.findtext("Name") != "Recycle Bin")
        entries = (_fields(entry) for group in groups for entry in group.findall("Entry"))
        return [(each["Title"], each["UserName"]) for each in entries]

    def _export(self):
        done = self.home.run("keepassxc-cli", "export", self._database, stdin=PASSWORD.encode())
        return ElementTree.fromstring(done.stdout)

    def _saved(self, marker):
        """Waits until all changes so far are in the file."""
        self.set_login("https://marker.test", marker, "marker")

        def saved():
            self.answer("KeePassXC$", "ctrl+s")
            return marker in self._export().itertext()

        until(saved)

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
        host.send("unlock", manager=self.name, masterPassword="")
        if not self._open_database():
            self.type_password()
        host.receive()
