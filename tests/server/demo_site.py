"""Drives the demo as a browser would, with cheap stand-ins for the hashes."""

import hashlib
import html
import json
import re
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import pyotp
from jinja2 import MemcachedBytecodeCache
from sqlalchemy import text

from clipaha._internal.scheme.credential import write_credential
from clipaha._internal.scheme.text import canonical_username
from clipaha._internal.server.records import make_record
from clipaha_demo.app import create_app
from clipaha_demo.site import open_site
from clipaha_demo.storage import users
from clipaha_demo.storage.database import SQLITE_FILE
from clipaha_demo.storage.identity import Identity

FIXTURES = Path(__file__).parent.parent / "fixtures/server"
LEGACY = json.loads((FIXTURES / "legacy-records.json").read_text())
#: What the first user of the stored sites knows.
KNOWN = json.loads((FIXTURES / "site-v1.json").read_text())

ANN = "ann@example.com"
BOB = "bob@example.com"


def fake_hash(*parts):
    """The server cannot tell these 32 bytes from Argon2id's."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


HASH, NEW_HASH, WRONG_HASH = fake_hash("right"), fake_hash("new"), fake_hash("wrong")


def restore(folder, version):
    """Never regenerate these fixtures: add another beside them."""
    with closing(sqlite3.connect(folder / SQLITE_FILE)) as db:
        db.executescript((FIXTURES / f"site-{version}.sql").read_text())
    if (key := FIXTURES / f"site-{version}.key").exists():
        shutil.copy(key, folder / "secret.key")


def find(pattern, page):
    return html.unescape(re.search(pattern, page, re.S)[1])


def csrf_token(page):
    return find(r'name="csrf_token"[^>]* value="([^"]+)"', page)


def result(page):
    """What the page tells the extension, or None."""
    match = re.search(r'<meta name="clipaha-result" content="(\w+)"(.*?)>', page.text)
    return match and match[1] + {"": "", ' data-moved="false"': ", not moved"}[match[2]]


def visible(response, name):
    """All of an answer but its CSRF token and the name that it echoes."""
    body = re.sub(r'(name="csrf_token"[^>]* value=")[^"]+', r"\1", response.text).replace(name, "")
    varying = ("Date", "Set-Cookie", "Content-Length")
    headers = [(key, key in varying or value) for key, value in response.headers]
    return response.status_code, headers, body


class _Memory(dict):
    set = dict.__setitem__


# Compiling the templates again for each test would take most of the suite's time.
TEMPLATES = MemcachedBytecodeCache(_Memory())


class Demo:
    def __init__(self, settings):
        self.time = 1_800_000_000
        self.settings = settings
        self._open()

    def _open(self):
        self.site = open_site(self.settings, lambda: self.time)
        self.app = create_app(self.site)
        self.app.testing = True
        self.app.jinja_env.bytecode_cache = TEMPLATES

    def restart(self, **changes):
        self.close()
        self.settings = replace(self.settings, **changes)
        self._open()

    def close(self):
        self.site.db.dispose()

    def browser(self, address="127.0.0.1"):
        client = self.app.test_client()
        client.environ_base["REMOTE_ADDR"] = address
        return Browser(self, client)

    def person(self, address="127.0.0.1"):
        """A browser that asks for HTML, as a real one does. The others post as programs do."""
        browser = self.browser(address)
        browser.client.environ_base["HTTP_ACCEPT"] = "text/html,application/xml;q=0.9,*/*;q=0.8"
        return browser

    def add_user(self, name=ANN, record=None):
        with self.site.db.begin() as db:
            users.add(db, name, record or make_record(HASH, self.site.identity.level))

    def signed_in(self, name=ANN):
        if self.user(name) is users.NOBODY:
            self.add_user(name)
        browser = self.browser()
        assert browser.login(name).status_code == 303
        browser.get("/account")
        return browser

    def user(self, name=ANN):
        with self.site.db.connect() as db:
            return users.find(db, name)

    def rows(self, table):
        with self.site.db.connect() as db:
            return db.execute(text(f"SELECT * FROM {table}")).all()

    def mail(self, address=ANN):
        """The subject and link of the newest message."""
        page = self.browser().get(f"/mailbox?to={quote(address)}").text
        return find("<h2>(.*?)</h2>", page), find('<a href="(http[^"]+)"', page)

    def link(self, address=ANN):
        return self.mail(address)[1]

    def reset_link(self, address=ANN):
        self.browser().post("/reset", username=address)
        return self.link(address)

    def stored_bytes(self):
        return b"".join(file.read_bytes() for file in self.settings.data.glob("*.sqlite3*"))


class Browser:
    def __init__(self, demo, client):
        self.demo = demo
        self.client = client
        self.get = self.client.get

    def csrf(self):
        return csrf_token(self.get("/reset").text)

    def post(self, path, **fields):
        return self.client.post(path, data={"csrf_token": self.csrf(), **fields})

    def follow(self, response):
        """The page that a POST redirects to."""
        assert response.status_code in (302, 303)
        return self.get(response.location, follow_redirects=True)

    def credential(self, name=ANN, hash=HASH, purpose="current", **optional):
        """What the page posts. `optional` is `previous`, `aliases` and `plaintext`."""
        site = self.demo.site.identity if self.demo else Identity("localhost", "medium", "none")
        made_for = {"id": site.id, "level": site.level, "username": canonical_username(name)}
        return write_credential(**made_for, text="standard", purpose=purpose, hash=hash, **optional)

    def login(self, name=ANN, hash=HASH, *, previous=(), plaintext=None, **fields):
        sent = self.credential(name, hash, previous=previous, plaintext=plaintext)
        return self.post("/login", username=name, hash=sent, **fields)

    def register(self, name=ANN, hash=HASH, *, plaintext=None, **fields):
        sent = self.credential(name, hash, "new", plaintext=plaintext)
        return self.post("/register", username=name, hash=sent, **fields)

    def api_login(self, token, name=ANN):
        return self.client.post("/api/login", json={"username": name, "token": token})

    def is_signed_in(self):
        return self.get("/account").status_code == 200

    def copy(self):
        """A browser that has stolen this one's cookie."""
        thief = self.demo.browser()
        thief.client.environ_base.update(self.client.environ_base)
        thief.client.set_cookie("clipaha_demo", self.client.get_cookie("clipaha_demo").value)
        return thief

    def make_token(self, name="printer", hash=HASH):
        page = self.post("/tokens", name=name, hash=hash)
        return find('id="token"[^>]*>([0-9a-f]{64})<', page.text)

    def turn_on_totp(self, **credentials):
        """Returns a function for the code of a step from now, and the recovery codes."""
        secret = find('name="secret"[^>]* value="([^"]+)"', self.get("/totp").text)

        def code(steps=0):
            return pyotp.TOTP(secret).at(self.demo.time + 30 * steps)

        page = self.post("/totp", secret=secret, code=code(), **(credentials or {"hash": HASH}))
        assert page.status_code == 200
        return code, re.findall("<li><code>(.*?)</code>", page.text)


def at_once(*actions):
    """Runs each action in a thread of its own, all released together."""
    barrier = threading.Barrier(len(actions))

    def run(action):
        barrier.wait()
        return action()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))
