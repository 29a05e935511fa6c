"""`clipaha.Site`, mostly by the table that the JavaScript tests read too."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from manual import code_block

import clipaha
from clipaha import ClipahaError, Site
from clipaha._internal.server import old_formats
from clipaha.testing import stand_in

TABLE = json.loads((Path(__file__).parent.parent / "site-cases.json").read_text("utf-8"))
FIELDS, RECORD = stand_in(Site("example.com"), "ann", "pw")


def cases(section):
    return pytest.mark.parametrize("case", TABLE[section], ids=lambda case: case["title"])


def make_site(case, calls=None):
    def check(record, password):
        calls.append(record)
        if record == "raises":
            raise RuntimeError(f"It did not like {password}.")
        return "yes" if record == "truthy" else record == f"plain:{password}"

    options = {**TABLE["defaults"], **case.get("site", {})}
    return Site(**{**options, "legacy": check} if options.get("legacy") is True else options)


def options(case):
    return {key: case[key] for key in ("name", "new") if key in case}


def expect(case, call):
    if "error" not in case:
        assert call() == case["returns"]
        return
    with pytest.raises(ClipahaError) as raised:
        call()
    assert (raised.value.code, raised.value.field) == ("invalid-input", case["error"])


@cases("options")
def test_bad_options(case):
    expect(case, lambda: make_site(case))


@cases("attributes")
def test_attributes(case):
    expect(case, make_site(case).attributes)


@cases("input_attributes")
def test_input_attributes(case):
    expect(case, lambda: make_site(case).input_attributes(**options(case)))


@cases("username")
def test_username(case):
    expect(case, lambda: make_site(case).username(case["typed"]))


@cases("new_record")
def test_new_record(case):
    expect(case, lambda: make_site(case).new_record(case["fields"], **options(case)))


@cases("check")
def test_check(case):
    calls = []
    site = make_site(case, calls)
    expect(case, lambda: site.check(case["fields"], case["record"], **options(case)))
    assert calls == case.get("legacy_calls", [])


@cases("advice")
def test_advice(case):
    expect(case, lambda: make_site(case).advice(case["fields"]))


@cases("stand_in")
def test_stand_in(case):
    made = stand_in(make_site(case), case["username"], case["password"], **options(case))
    assert made == (case["fields"], case["record"])


def test_the_guides_plain_server_passes_the_guides_stand_in():
    names = {"clipaha": clipaha, "records": {}}
    for snippet in ("def sign_in(fields)", "stand_in(site"):
        exec(code_block("sites.md", snippet), names)
    assert names["sign_in"](names["fields"]) is None
    names["register"](names["fields"])
    names["register"](FIELDS)
    assert names["records"] == {"ann": names["record"]}
    assert (names["sign_in"](names["fields"]), names["sign_in"](FIELDS)) == ("ann", None)


def test_a_common_new_password_is_refused():
    with pytest.raises(ClipahaError, match="most common"):
        Site("example.com").new_record({**FIELDS, "hash_plaintext": "Password1"})


def test_without_a_decoy_everyone_pays_for_the_first_legacy_record_that_matches():
    calls = []
    site = make_site({"site": {"legacy": True}}, calls)
    fields = {**FIELDS, "hash_plaintext": "ann"}
    kept = [site.check(fields, record) for record in ("*", None, "plain:ann", "plain:bob", None)]
    assert kept == [None, None, RECORD, None, None]
    assert calls == ["*", old_formats.DEFAULT_DECOY, "plain:ann", "plain:bob", "plain:ann"]


def test_a_whole_record_of_a_known_format_becomes_the_decoy_without_a_match():
    site, whole = make_site({"site": {"legacy": True}}, []), "$P$9IQRaTwmfeRo7ud9Fh4E2PdI0S3r.L0"
    for record in ("oauth", whole[:-1], whole):
        assert site.check({**FIELDS, "hash_plaintext": "eve"}, record) is None
    assert site.decoy == whole


def test_a_faulty_legacy_function_is_logged_without_the_password(caplog):
    site = make_site({"site": {"legacy": True}}, [])
    for record in ("raises", "truthy"):
        site.check({**FIELDS, "hash_plaintext": "a marker"}, record)
    assert caplog.messages == [
        "The legacy check raised RuntimeError.",
        "The legacy check returned a str, not True or False.",
    ]
    assert "a marker" not in caplog.text


def test_a_record_may_be_stored_as_bytes():
    assert Site("example.com").check(FIELDS, RECORD.encode()) == RECORD


@pytest.mark.parametrize(
    ("stored", "matches"),
    [
        (RECORD, True),
        (RECORD[-64:], True),
        (RECORD[:-1], False),
        (stand_in(Site("example.com"), "bob", "pw").record, False),
        (old_formats.DEFAULT_DECOY, False),
        ("!unusable", False),
        (None, False),
    ],
)
def test_verify_takes_a_record_or_a_verifier(stored, matches):
    assert clipaha.verify(FIELDS["hash"], stored) is matches


@pytest.mark.parametrize(
    ("program", "allowed"),
    [
        ("import clipaha.testing; clipaha.Site('a.test', legacy=True).check({}, None)", set()),
        ("import clipaha.flask", {"flask", "werkzeug", "jinja2", "click", "wtforms"}),
    ],
)
def test_no_other_framework_is_loaded(program, allowed):
    listing = "import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", f"{program}; {listing}"], text=True)
    watched = {"flask", "werkzeug", "jinja2", "click", "wtforms", "django", "passlib", "zxcvbn"}
    assert watched & set(loaded.split()) == allowed


SUFFIXES = ("", "_low", "_high", "_level", "_plaintext")
VALUES = st.none() | st.integers() | st.text() | st.binary(min_size=32, max_size=32).map(bytes.hex)


@given(
    st.dictionaries(st.sampled_from([f"hash{end}" for end in SUFFIXES]), VALUES | st.lists(VALUES)),
    st.none() | st.just(RECORD) | st.text(),
)
def test_fuzzed_fields_never_sign_in_and_raise_only_our_error(fields, record):
    site = Site("example.com", previous_levels=["low"], legacy=lambda record, password: False)
    assert site.check(fields, record) is None
    assert site.advice(fields).endswith(".")
    try:
        assert site.new_record(fields) == clipaha.make_record(fields["hash"], "medium")
    except ClipahaError as error:
        assert error.code == "invalid-input"
