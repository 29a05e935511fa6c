"""`clipaha.Site`, mostly by the table that the JavaScript tests read too."""

import json
import re
import secrets
import sqlite3
import subprocess
import sys
import traceback
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from manual import code_block

import clipaha
from clipaha import ClipahaError, Site
from clipaha._internal.scheme.credential import MAX_LENGTH
from clipaha.testing import stand_in

TESTS = Path(__file__).parent.parent
TEXT = (TESTS / "site-cases.json").read_text("utf-8")
VALUES = json.loads(TEXT)["values"]
TABLE = json.loads(re.sub('"@(.+?)"', lambda match: json.dumps(VALUES[match[1]]), TEXT))
FIELDS, RECORD = stand_in(Site("example.com"), "ann", "pw")
MOVING = {"site": {"legacy": True, "decoy": "plain:decoy"}}

SECTIONS = {
    "options": lambda site: None,
    "username": lambda site, typed: site.username(typed),
    "fault": lambda site, fields: (fault := site.fault(fields)) and str(fault),
    "stand_in": lambda site, **login: stand_in(site, **login)._asdict(),
}
CASES = [(name, case) for name, cases in TABLE.items() if type(cases) is list for case in cases]


def make_site(case, calls=None):
    def check(record, password):
        calls.append(record)
        if record == "raises":
            raise RuntimeError(f"It did not like {password}.")
        return "yes" if record == "truthy" else record == f"plain:{password}"

    options = {**TABLE["defaults"], **case.get("site", {})}
    return Site(**{**options, "legacy": check} if options.get("legacy") is True else options)


@pytest.mark.parametrize(("section", "case"), CASES, ids=[f"{n}: {c['title']}" for n, c in CASES])
def test_the_table(monkeypatch, section, case):
    monkeypatch.setattr(secrets, "token_bytes", lambda size: bytes(range(1, size + 1)))
    about = ("title", "site", "returns", "error", "says", "legacy_calls")
    arguments = {key: value for key, value in case.items() if key not in about}
    call, calls = SECTIONS.get(section) or getattr(Site, section), []
    if "error" in case:
        with pytest.raises(ClipahaError, match=case.get("says")) as raised:
            call(make_site(case), **arguments)
        assert (raised.value.code, raised.value.field) == ("invalid-input", case["error"])
    else:
        assert call(make_site(case, calls), **arguments) == case["returns"]
    assert calls == case.get("legacy_calls", [])


def test_each_record_has_a_salt_of_its_own():
    assert len({Site("example.com").new_record(FIELDS) for _ in range(3)}) == 3


def test_credentials_and_records_keep_to_their_lengths():
    site = Site("example.com")
    one, four = (stand_in(site, "a", "pw", new=False, aliases=more) for more in ("", "bcd"))
    assert (len(one.fields["hash"]), len(one.record), len(four.record)) == (123, 52, 128)
    most = Site("a.test", "ultra", "standard", ["low", "medium", "high"], lambda *_: False, "decoy")
    longest = stand_in(most, "a", "x" * 4096, new=False, aliases="bcd").fields["hash"]
    assert (len(longest), most.fault(longest)) == (MAX_LENGTH, None)
    assert "damaged" in str(most.fault(longest + "78"))
    with pytest.raises(ClipahaError, match="longer than 4096"):
        stand_in(most, "a", "e\u0301" * 2048)


def test_stored_records_open():
    site, vectors = Site("example.com"), json.loads((TESTS / "vectors.json").read_text())
    samples = json.loads((TESTS / "fixtures/server/record-clipaha2.json").read_text())["records"]
    for names, record in (sample.values() for sample in samples):
        assert site.check(vectors["credentials"][0]["credential"], record, names=names) == record
        assert site.missing_names(record, names) == []


def guide():
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE users (name PRIMARY KEY, record)")
    names = {"clipaha": clipaha, "db": db}
    for snippet in ("def sign_in(fields)", "stand_in(site"):
        exec(code_block("sites.md", snippet), names)
    return names


def test_the_guides_plain_server_passes_the_guides_stand_in():
    server = guide()
    assert server["sign_in"](server["fields"]) is None
    server["register"](server["fields"])
    with pytest.raises(sqlite3.IntegrityError):
        server["register"](FIELDS)
    assert (server["sign_in"](server["fields"]), server["sign_in"](FIELDS)) == ("ann", None)


@pytest.mark.parametrize("is_reset", [False, True])
def test_the_guides_login_moves_a_user_but_undoes_no_reset(is_reset):
    server = guide()
    db = server["db"]

    def check_slowly(record, password):
        if is_reset:
            db.execute("UPDATE users SET record = ?", (RECORD,))
        return True

    site = server["site"] = Site("example.com", legacy=check_slowly, decoy="decoy")
    fields = stand_in(site, "ann", "the old one").fields
    db.execute("INSERT INTO users VALUES ('ann', 'old')")
    assert server["sign_in"](fields) == "ann"
    (record,) = db.execute("SELECT record FROM users").fetchone()
    assert Site("example.com").check(FIELDS if is_reset else fields, record)


def test_a_common_new_password_is_refused_where_the_server_checks():
    site = Site("example.com", check_passwords=True)
    with pytest.raises(ClipahaError, match="most common"):
        site.new_record(stand_in(site, "ann", "Password1").fields)


def test_a_faulty_legacy_function_is_logged_without_the_password(caplog):
    site = make_site(MOVING, [])
    for record in ("raises", "truthy"):
        site.check(stand_in(site, "ann", "a marker").fields, record)
    assert caplog.messages == [
        "The legacy check raised RuntimeError.",
        "The legacy check returned a str, not True or False.",
    ]
    assert "a marker" not in caplog.text


def test_no_repr_or_error_holds_a_secret():
    site = make_site(MOVING)
    posted = stand_in(site, "ann", "a marker", aliases=["bob"]).fields["hash"]
    shown = repr(site.read(posted)) + "".join(traceback.format_exception(site.fault(posted + "ff")))
    assert not re.search("marker|[0-9a-f]{16}", shown)


@pytest.mark.parametrize("kind", [bytes, memoryview])
def test_a_record_may_be_stored_as_bytes(kind):
    assert Site("example.com").check(FIELDS, kind(RECORD.encode())) == RECORD


@pytest.mark.parametrize(
    ("stored", "matches"),
    [
        (VALUES["stored, both"], True),
        (VALUES["nameless"], True),
        (VALUES["nameless"][:-1], False),
        (RECORD, False),
        ("!unusable", False),
        (None, False),
    ],
)
def test_verify_takes_either_kind_of_record(stored, matches):
    assert clipaha.verify(VALUES["hash"], stored) is matches


@pytest.mark.parametrize(
    ("program", "allowed"),
    [
        ("import clipaha.testing; clipaha.Site('a.test').check({}, None)", set()),
        ("import clipaha.flask", {"flask", "werkzeug", "jinja2", "click"}),
    ],
)
def test_no_other_framework_is_loaded(program, allowed):
    listing = "import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", f"{program}; {listing}"], text=True)
    watched = {"flask", "werkzeug", "jinja2", "click", "wtforms", "django", "passlib", "zxcvbn"}
    assert watched & set(loaded.split()) == allowed


@st.composite
def edited(draw, samples):
    """One of `samples`, with a stretch of it replaced."""
    text = draw(st.sampled_from(samples))
    start = draw(st.integers(0, len(text)))
    end = draw(st.integers(start, start + 70))
    return text[:start] + draw(st.text() | st.text("0af:=.$ A/", max_size=70)) + text[end:]


WRONG = [VALUES[name] for name in ("wrong hash", "wrong", "both, wrong", "wrong, with pw")]
JUNK = st.none() | st.integers() | st.text() | st.lists(st.text()) | edited(WRONG)


@given(
    JUNK | st.dictionaries(st.sampled_from(["hash", "hash_level"]), JUNK),
    st.none() | st.binary() | edited([VALUES["stored, four"], VALUES["nameless"]]),
    st.none() | st.lists(st.none() | st.text()),
)
def test_fuzzed_fields_and_records_never_sign_in_and_raise_only_our_error(fields, record, names):
    site = Site("example.com", previous_levels=["low"], legacy=lambda *_: False, decoy="decoy")
    assert site.check(fields, record, names=names) is None
    assert site.add_names(fields, record, names=names or []) is None
    assert set(site.missing_names(record, names or [])) <= set(names or [])
    try:
        assert site.has_moved(site.new_record(fields, names=names))
    except ClipahaError as error:
        assert error.code == "invalid-input"
