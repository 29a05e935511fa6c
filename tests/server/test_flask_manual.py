"""Runs the snippets of docs/flask.md and docs/migration.md as they stand."""

import importlib
import sqlite3
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from flask import Flask, get_flashed_messages, render_template_string
from flask_app import DECOY, NO_SCRIPT, OLD_RECORD, PASSWORD
from flask_recipes import convert
from manual import code_block
from werkzeug.security import generate_password_hash

import clipaha
from clipaha._internal.server import old_formats
from clipaha.testing import stand_in

ADDRESS = "ann@example.com"
RESET = "the record of a reset"


def during(monkeypatch, owner, method, action):
    """Has `action` happen between a site's reading of a record and its writing."""
    original = getattr(owner, method)

    def slowly(*arguments, **options):
        action()
        return original(*arguments, **options)

    monkeypatch.setattr(owner, method, slowly)


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code_block("flask.md", "sqlite3.connect"), names)
    with closing(names["db"]) as connection:
        yield connection


@pytest.fixture
def new_site(db):
    app = Flask(__name__)
    app.config.update(SECRET_KEY="test", WTF_CSRF_ENABLED=False)
    app.add_url_rule("/messages", "messages", lambda: get_flashed_messages())
    names = {"app": app, "db": db}
    for snippet in ("def record_of", "def cover_names", "class ChangeForm"):
        exec(code_block("flask.md", snippet), names)
    site = SimpleNamespace(**names, client=app.test_client())
    site.fields = lambda password=PASSWORD, name="hash", **options: (
        stand_in(site.clipaha.site, "Ann", password, name, **options).fields
    )
    assert site.client.post("/register", data=site.fields(new=True)).location == "/login"
    return site


def test_a_new_site_registers_and_signs_in(new_site):
    def outcome(path, fields):
        location = new_site.client.post(path, data=fields).location
        return location, " ".join(new_site.client.get("/messages").json)

    changes = new_site.db.total_changes
    assert outcome("/register", new_site.fields("other")) == ("/register", "That name is taken.")
    assert outcome("/login", new_site.fields("other")) == (
        "/login",
        "The name or password is wrong.",
    )
    assert NO_SCRIPT in outcome("/login", {"username": "ann"})[1]
    assert outcome("/login", new_site.fields(new=False)) == ("/", "")
    assert new_site.db.total_changes == changes


def test_a_registration_in_another_thread_reaches_the_disk(new_site):
    fields = stand_in(new_site.clipaha.site, "Bob", PASSWORD, new=True).fields
    with ThreadPoolExecutor() as threads:
        threads.submit(new_site.client.post, "/register", data=fields).result()
    with closing(sqlite3.connect("users.db")) as restarted:
        assert sorted(restarted.execute("SELECT name FROM users")) == [("ann",), ("bob",)]


def test_a_new_sites_form_asks_for_no_plaintext(new_site):
    with new_site.app.test_request_context():
        page = render_template_string(code_block("flask.md", "<button>Sign in"))
    assert 'data-clipaha-format="credential"' in page
    assert "plaintext" not in page


def test_the_wtforms_registration_covers_both_names(new_site):
    fields = {**new_site.fields(name="password", aliases=[ADDRESS]), "email": ADDRESS}
    with new_site.app.test_request_context(method="POST", data=fields):
        form = new_site.RegisterForm()
        assert form.validate()
    assert new_site.clipaha.missing_names(form.password.data, ["ann", ADDRESS]) == []


@pytest.mark.parametrize("snippet", ["change_password", "cover_names"])
@pytest.mark.parametrize("case", ["right", "wrong", "reset"])
def test_a_change_needs_the_password_and_undoes_no_reset(new_site, monkeypatch, snippet, case):
    before, old = new_site.record_of("ann"), "a guess" if case == "wrong" else PASSWORD
    if case == "reset":
        reset = lambda: new_site.db.execute("UPDATE users SET record = ?", [RESET])  # noqa: E731
        during(monkeypatch, clipaha.Site, "read", reset)
    fields = new_site.fields(old, aliases=[ADDRESS])
    fields |= {"old": fields["hash"], **new_site.fields("another password", "new")}
    with new_site.app.test_request_context(method="POST", data=fields):
        if snippet == "cover_names":
            done = new_site.cover_names("ann", ["ann", ADDRESS])
            login = stand_in(new_site.clipaha.site, ADDRESS, PASSWORD).fields
        else:
            done, login = new_site.change_password("ann"), new_site.fields("another password")
    after = new_site.record_of("ann")
    assert done == (case == "right") == bool(new_site.clipaha.check(login, after))
    assert done or after == {"wrong": before, "reset": RESET}[case]


def without_accents(name):
    return unicodedata.normalize("NFD", name).encode("ascii", "ignore").lower()


def ignore_accents(one, other):
    """As MySQL's default collation does."""
    one, other = without_accents(one), without_accents(other)
    return (one > other) - (one < other)


class OldSite:
    """One of the recipes, on a table whose names ignore accents. Its user is `jürgen`."""

    def __init__(self, recipe, folder):
        convert("tutorial" if recipe == "migration.md" else recipe, folder)
        self.db = sqlite3.connect("site.sqlite", isolation_level=None)
        self.db.executescript("""
            DROP TABLE user;
            CREATE TABLE user (id INTEGER PRIMARY KEY, username TEXT COLLATE loose, password TEXT);
            CREATE TABLE users (name TEXT COLLATE loose, record TEXT);
        """)
        self.db.execute("INSERT INTO user VALUES (1, 'Jürgen', ?)", [OLD_RECORD])
        self.db.execute("INSERT INTO users VALUES ('Jürgen', ?)", [OLD_RECORD])
        if recipe == "migration.md":
            names = {"clipaha": clipaha, "db": self.db, "DECOY": DECOY}
            exec(code_block("migration.md", "def sign_in"), names)
            self.site, self._sign_in = names["site"], names["sign_in"]
            self._column, self._field = ("users", "record"), "hash"
            return
        module = importlib.import_module("app")
        app = module.create_app() if recipe == "tutorial" else module.app
        app.config["WTF_CSRF_ENABLED"] = False
        self.site, self.client = app.extensions["clipaha"].site, app.test_client()
        self._column, self._field = ("user", "password"), "password"
        self._sign_in = lambda fields: self.client.post("/auth/login", data=fields).location

    def signs_in(self, name, password=PASSWORD):
        return bool(self._sign_in(stand_in(self.site, name, password, self._field).fields))

    def record(self):
        return self.db.execute("SELECT {1} FROM {0}".format(*self._column)).fetchone()[0]

    def reset(self):
        self.db.execute("UPDATE {} SET {} = ?".format(*self._column), [RESET])


@pytest.fixture
def old_site(request, tmp_path, monkeypatch):
    connect, opened = sqlite3.connect, []

    def connect_loosely(*arguments, **options):
        opened.append(connect(*arguments, **options))
        opened[-1].create_collation("loose", ignore_accents)
        return opened[-1]

    monkeypatch.setattr(sqlite3, "connect", connect_loosely)
    monkeypatch.setattr(sqlite3.dbapi2, "connect", connect_loosely)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield OldSite(request.param, tmp_path)
    for connection in opened:
        connection.close()
    for name in [name for name in sys.modules if name.partition(".")[0] == "app"]:
        del sys.modules[name]


FLASK_RECIPES = ["tutorial", "wtforms"]
each_flask_recipe = pytest.mark.parametrize("old_site", FLASK_RECIPES, indirect=True)
each_recipe = pytest.mark.parametrize("old_site", [*FLASK_RECIPES, "migration.md"], indirect=True)


@each_recipe
def test_a_login_under_another_spelling_locks_nobody_out(old_site):
    assert not old_site.signs_in("jürgen", "a guess")
    assert not old_site.signs_in("nobody")
    assert old_site.signs_in("jurgen")
    assert old_site.record() == OLD_RECORD
    assert old_site.signs_in("jürgen")
    moved = old_site.record()
    assert old_site.site.has_moved(moved)
    assert (old_site.signs_in("JÜRGEN"), old_site.record()) == (True, moved)


@each_recipe
def test_a_move_undoes_no_reset(old_site, monkeypatch):
    during(monkeypatch, old_formats, "verify", old_site.reset)
    assert old_site.signs_in("jürgen")
    assert old_site.record() == RESET


@each_flask_recipe
def test_the_next_page_says_whether_the_user_has_moved(old_site):
    for name, report in [("jurgen", 'accepted" data-moved="false">'), ("jürgen", 'accepted">')]:
        old_site.signs_in(name)
        assert f'{report}<script src="/clipaha.js"' in old_site.client.get("/").text


@each_flask_recipe
@pytest.mark.parametrize("path", ["/auth/login", "/auth/register"])
def test_a_visitor_whose_script_failed_is_told_so(old_site, path):
    page = old_site.client.post(path, data={"username": "jürgen"}).text
    assert (NO_SCRIPT in page, "wrong" in page) == (True, False)


@each_flask_recipe
def test_a_new_user_keeps_the_name_as_typed(old_site):
    fields = stand_in(old_site.site, "Bob", PASSWORD, "password", new=True).fields
    old_site.client.post("/auth/register", data=fields)
    assert old_site.signs_in("Bob")
    assert 'id="signed-in">Bob<' in old_site.client.get("/").text


@each_flask_recipe
def test_the_decoy_is_what_the_audit_prints_for_werkzeugs_records(old_site):
    record = generate_password_hash(PASSWORD)
    assert old_site.site.decoy == old_formats.decoy_for("werkzeug-scrypt", record)
