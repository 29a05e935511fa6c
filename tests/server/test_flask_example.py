"""examples/flask with no browser: its stored users, and requests that race each other."""

import importlib
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from manual import ROOT

from clipaha import Site
from clipaha._internal.scheme.credential import write_credential
from clipaha.testing import stand_in

SITE = Site("localhost")
ADDRESS = "bob@example.com"
#: Argon2id of the password of the fixture's user.
ANNS_HASH = "d2d47b8501dde286dc30b46e2356652ade698bd1dfd80e07a7d3637535ae048f"


def form(username, password="one", name="hash", **options):
    return stand_in(SITE, username, password, name, **options).fields


@pytest.fixture
def example(tmp_path, monkeypatch):
    ignore = shutil.ignore_patterns(".*")
    shutil.copytree(ROOT / "examples/flask", tmp_path, ignore=ignore, dirs_exist_ok=True)
    (tmp_path / ".data").mkdir()
    with closing(sqlite3.connect(tmp_path / ".data/users.sqlite")) as db:
        db.executescript((ROOT / "tests/fixtures/server/flask-example-users.sql").read_text())
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("app")
    del sys.modules["app"], sys.modules["accounts"]


@pytest.fixture
def bob(example):
    """His browser, signed in."""
    client = example.app.test_client()
    client.post("/register", data={**form("bob", aliases=[ADDRESS]), "email": ADDRESS})
    assert client.post("/login", data=form(ADDRESS)).location == "/"
    return client


def test_a_stored_user_signs_in(example):
    site = {"id": "localhost", "level": "medium", "text": "standard"}
    credential = write_credential(**site, purpose="current", username="ann", hash=ANNS_HASH)
    example.accounts.create_tables()
    client = example.app.test_client()
    client.post("/login", data={"username": "ann", "hash": credential})
    assert 'id="signed-in">ann<' in client.get("/").text


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("/login", form("bob")),
        ("/password", form("bob") | form("bob", "two", "new_hash", aliases=[ADDRESS])),
        ("/names", form("bob", aliases=["robert"]) | {"new_username": "robert"}),
    ],
)
def test_no_request_undoes_or_outlives_a_change_of_password(
    example, bob, monkeypatch, path, fields
):
    accounts, read = example.accounts, Site.read
    before = accounts.by_name("bob")
    changed = before._replace(record=stand_in(SITE, "bob", "the owner's").record)

    def read_slowly(*arguments):
        accounts.update(before, changed, end_sessions=True)
        return read(*arguments)

    monkeypatch.setattr(Site, "read", read_slowly)
    bob.post(path, data=fields)
    assert accounts.by_id(before.id) == changed
    assert "signed-in" not in bob.get("/").text


@pytest.mark.parametrize(
    ("names", "password", "message"),
    [
        ({"new_username": "Ann"}, "one", "is taken"),
        ({"new_username": "robert"}, "a guess", "The password is wrong"),
        ({"new_username": "ann@example.com"}, "one", "a name must have none"),
        ({"new_username": "bob", "email": "ann"}, "one", "An address needs an @"),
    ],
)
def test_a_refused_rename_changes_nothing_and_says_why(example, bob, names, password, message):
    before = example.accounts.by_name("bob")
    fields = form("bob", password, aliases=names.values()) | names
    assert message in bob.post("/names", data=fields, follow_redirects=True).text
    assert example.accounts.by_id(before.id) == before


def test_nobody_takes_a_migrated_username_as_their_address(example, bob):
    theirs = "cy@example.com"
    cy = example.accounts.add(theirs, None, stand_in(SITE, theirs, "two").record)
    for path, fields in (
        ("/names", form("bob", aliases=[theirs])),
        ("/register", form("di", aliases=[theirs])),
    ):
        fields |= {"new_username": "bob", "email": theirs}
        assert "is taken" in bob.post(path, data=fields, follow_redirects=True).text
    assert example.accounts.by_name(theirs) == cy


def test_an_account_with_no_covered_name_is_told_so(example, bob):
    before = example.accounts.by_name("bob")
    example.accounts.update(before, before._replace(username="robert", email=None))
    for path in ("/", "/names", "/password"):
        assert "none of its names can sign in" in bob.get(path).text
