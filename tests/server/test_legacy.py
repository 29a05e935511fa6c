"""The formats of other software: each signs in and moves, and none is run at any cost."""

import base64
import hmac
import importlib.util
import json
import re
from itertools import permutations
from pathlib import Path

import argon2
import bcrypt
import pytest
from hypothesis import given
from hypothesis import strategies as st
from manual import code_block

from clipaha import Site
from clipaha._internal.server import old_formats
from clipaha.testing import stand_in

FIXTURES = Path(__file__).parent.parent / "fixtures/server"
FIRST, MORE = (
    json.loads((FIXTURES / f"{name}.json").read_text())
    for name in ("legacy-records", "more-legacy-records")
)
PASSWORD = FIRST["password"]
ALL = [*FIRST["records"], *MORE["records"]]
SAMPLE = {item["format"]: item["record"] for item in reversed(ALL)}
ARGON2 = argon2.PasswordHasher(time_cost=3, memory_cost=1024, parallelism=4).hash(PASSWORD)

needs_yescrypt = pytest.mark.skipif(
    not importlib.util.find_spec("pyescrypt"), reason="pyescrypt needs GCC and make to install"
)
each_record = pytest.mark.parametrize(
    "item",
    [pytest.param(item, marks=[needs_yescrypt] * (item["format"] == "yescrypt")) for item in ALL],
    ids=lambda item: item["record"][:24],
)


def sign_in(record, password, check=True):
    """Returns True if the user got in and moved to a record of this password."""
    site = Site("example.com", legacy=check, decoy=ARGON2)
    fields, _ = stand_in(site, "ann", password)
    kept = site.check(fields, record)
    assert kept is None or Site("example.com").check(fields, kept) == kept
    return kept is not None


def test_every_format_has_a_sample():
    assert set(SAMPLE) == set(old_formats.FORMATS)


@each_record
def test_a_record_signs_in_and_moves(item):
    password = item.get("password", PASSWORD)
    assert (old_formats.identify(item["record"]), old_formats.fault(item["record"])) == (
        item["format"],
        None,
    )
    assert sign_in(item["record"], password)
    assert not sign_in(item["record"], f"x{password}")


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("bcrypt", "{{bcrypt}}{}"),
        ("bcrypt", "{:255}"),
        ("bcrypt", "{{BLF-CRYPT}}{:100}"),
        ("argon2", "{{argon2@SpringSecurity_v5_8}}{}"),
        ("werkzeug-pbkdf2", "{:255}"),
    ],
)
def test_a_labelled_or_padded_record_signs_in_and_moves(name, stored):
    record = stored.format(SAMPLE[name].removeprefix("bcrypt$").removeprefix("argon2"))
    assert sign_in(record, PASSWORD)
    assert not sign_in(record, f"x{PASSWORD}")


def test_a_label_that_marks_plain_text_is_not_taken_off():
    assert old_formats.looks_like("{noop}" + SAMPLE["bcrypt"].removeprefix("bcrypt$")) is None


@each_record
def test_a_decoy_keeps_the_costs_and_nothing_of_its_user(item):
    record = item["record"]
    decoy = old_formats.decoy_for(item["format"], record)
    assert (old_formats.identify(decoy), len(decoy)) == (item["format"], len(record))
    assert not old_formats.verify(decoy, item.get("password", PASSWORD))
    assert re.search(r"(.)\1{21}=*\Z", decoy)
    costs = r"[$:=](\d{1,7})(?=[$:,])"
    assert re.findall(costs, decoy) == re.findall(costs, record)


@pytest.mark.parametrize("costs", list(permutations(["m=1024", "t=3", "p=4"])), ids=",".join)
def test_argon2_parameters_come_in_any_order(costs):
    assert sign_in(ARGON2.replace("m=1024,t=3,p=4", ",".join(costs)), PASSWORD)


@pytest.mark.parametrize(
    "hash",
    [
        lambda secret: bcrypt.hashpw(secret[:72], bcrypt.gensalt(4)).decode(),
        argon2.PasswordHasher(time_cost=1, memory_cost=1024).hash,
    ],
    ids=["bcrypt", "argon2"],
)
def test_a_peppered_table_signs_in_through_the_guides_function(hash):
    """Flask-Security hashes the base64 of an HMAC-SHA-512 under the site's pepper."""
    names = {"PEPPER": b"the site's pepper"}
    exec(code_block("migration.md", "PEPPER"), names)
    record = hash(base64.b64encode(hmac.digest(names["PEPPER"], PASSWORD.encode(), "sha512")))
    assert not sign_in(record, PASSWORD)
    assert sign_in(record, PASSWORD, names["peppered"])
    assert not sign_in(record, f"x{PASSWORD}", names["peppered"])


@each_record
def test_a_record_cut_short_is_named(item):
    # Argon2's digest may have any length, so only a cut before it can be seen.
    lengths = range(30, len(item["record"])) if item["format"] != "argon2" else [30, 45]
    for length in lengths:
        cut = item["record"][:length]
        assert (old_formats.identify(cut), old_formats.looks_like(cut)) == (None, item["format"]), (
            cut
        )
        assert "cut short" in old_formats.fault(cut)


@pytest.mark.parametrize(
    ("name", "cost", "highest", "too_high"),
    [
        ("django-pbkdf2", "$2000$", "$10000000$", "$10000001$"),
        ("pbkdf2", "$1000$", "$10000000$", "$4000000000$"),
        ("werkzeug-pbkdf2", ":2000$", ":10000000$", f":{10**30}$"),
        ("django-scrypt", "$8$5$", "$256$128$", "$8$257$"),
        ("django-scrypt", "$8$5$", "$256$1$", "$257$1$"),
        ("werkzeug-scrypt", ":32768:8:1$", ":1048576:8:4$", ":2097152:8:1$"),
        ("scrypt", "ln=8,r=8,p=1", "ln=20,r=8,p=1", "ln=20,r=8,p=5"),
        ("bcrypt", "$04$", "$16$", "$17$"),
        ("django-bcrypt-sha256", "$04$", "$16$", "$31$"),
        ("bcrypt-sha256", "r=4$", "r=16$", "r=17$"),
        ("wordpress", "$04$", "$16$", "$17$"),
        ("argon2", "m=1024,t=2", "m=1048576,t=4", "m=1048577,t=1"),
        ("argon2", "m=1024,t=2", "m=1024,t=256", "m=1024,t=257"),
        ("argon2", "m=1024,t=2", "m=524288,t=8", "m=524288,t=9"),
        ("argon2", "p=8", "p=64", "p=65"),
        ("phpass", "$P$6", "$P$I", "$P$J"),
        ("sha-crypt", "$6$", "$6$rounds=1000000$", "$6$rounds=1000001$"),
        pytest.param("yescrypt", "$j9T$", "$jFT$", "$jGT$", marks=needs_yescrypt),
    ],
)
def test_a_records_own_cost_is_bounded_before_it_runs(
    monkeypatch, caplog, name, cost, highest, too_high
):
    assert cost in SAMPLE[name]
    assert old_formats.identify(SAMPLE[name].replace(cost, highest)) == name
    record = SAMPLE[name].replace(cost, too_high)
    assert old_formats.is_too_costly(record)
    assert not old_formats.verify(record, PASSWORD)
    checked = []
    monkeypatch.setattr(old_formats, "verify", lambda record, _: bool(checked.append(record)))
    assert not sign_in(record, PASSWORD)
    assert checked == [ARGON2]
    assert "more time or memory than a login may take" in caplog.text


@pytest.mark.parametrize("cost", ["ln=", "r=", "p="])
def test_an_scrypt_record_with_a_nameless_cost_is_called_damaged(cost):
    record = SAMPLE["scrypt"].replace(cost, "=", 1)
    assert old_formats.fault(record) == "The scrypt record is cut short or damaged."
    assert not old_formats.verify(record, PASSWORD)


def test_yescrypt_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert old_formats.identify(SAMPLE["yescrypt"]) is None
    assert "extra `yescrypt`" in old_formats.fault(SAMPLE["yescrypt"])


@pytest.mark.filterwarnings("ignore::passlib.exc.PasslibHashWarning")
@given(st.sampled_from(ALL), st.integers(0, 120), st.text("$:=,.-_é٣\0\n ", max_size=3))
def test_a_fuzzed_record_never_raises_or_takes_a_wrong_password(item, at, text):
    record = item["record"][:at] + text + item["record"][at + 1 :]
    assert not (old_formats.identify(record) and old_formats.fault(record))
    assert not old_formats.verify(record, "wrong")
