"""What the host promises, whichever manager is behind it. Each one here is the real program."""

import json

import pytest
from host_home import Host, Refused
from host_site import HASH, MANAGERS, PASSWORD

OTHER_HASH = "b6" * 32
FIRST_USE = {"kind": "confirm", "reason": "first-use", "username": "Ann"}
STORED = {"kind": "hash", "username": "Ann", "hash": HASH, "pending": False, "ticket": None}

pytestmark = pytest.mark.parametrize("manager", MANAGERS)


def test_lists_the_entries_of_this_site_without_secrets(site, manager):
    site.sign_in()
    ann, bob = site.key, site.add("bob")
    entries = site.list()
    assert {(e["manager"], e["key"], e["username"]) for e in entries} == {
        (manager, ann, "Ann"),
        (manager, bob, "bob"),
    }
    assert all(
        entry.keys() == {"manager", "key", "title", "username", "pending"} for entry in entries
    )
    assert site.host.problem(manager) is None


def test_first_use_is_confirmed_and_later_uses_release_only_the_hash(site):
    assert site.get() == FIRST_USE
    answer = site.get(confirmed=True)
    ticket = answer.pop("ticket")
    released = {"kind": "password", "username": "Ann", "password": PASSWORD}
    assert answer == {**released, "pending": False, "previousLevels": []}
    assert site.rig.record(site.key) is None
    assert site.get() == FIRST_USE

    site.store(ticket)
    assert site.get() == STORED
    assert HASH not in site.rig.record(site.key)
    with pytest.raises(Refused, match="not-found"):
        site.store(ticket, OTHER_HASH)


def test_a_new_host_finds_the_hash_in_the_manager_alone(site):
    site.sign_in()
    files = site.rig.home.settings.parent.iterdir()
    assert not any(HASH in path.read_text() or PASSWORD in path.read_text() for path in files)
    with Host(site.rig.home) as site.host:
        site.rig.unlock(site.host)
        assert site.get() == STORED


def test_a_changed_password_is_never_answered_with_the_old_hash(site):
    site.sign_in()
    site.rig.set_password(site.key, "another")
    assert site.get() == FIRST_USE
    assert site.get(confirmed=True)["password"] == "another"
    site.sign_in(OTHER_HASH)
    assert site.get() == {**STORED, "hash": OTHER_HASH}


def test_writing_and_rewriting_change_nothing_else(site):
    before = site.rig.snapshot(site.key)
    site.sign_in()
    assert site.rig.snapshot(site.key) == before
    site.sign_in(OTHER_HASH, level="high")
    assert site.get(level="high")["hash"] == OTHER_HASH
    assert site.rig.snapshot(site.key) == before


def test_an_edit_during_the_sign_in_is_kept(site):
    ticket = site.ticket()
    site.rig.set_password(site.key, "edited meanwhile")
    edited = site.rig.snapshot(site.key)
    with pytest.raises(Refused, match="conflict"):
        site.store(ticket)
    assert site.rig.snapshot(site.key) == edited
    assert site.rig.record(site.key) is None


def test_other_parameters_are_hashed_anew(site):
    site.sign_in()
    assert site.get(level="high")["kind"] == "password"
    assert site.get(text="exact")["kind"] == "password"
    assert site.get(level="low") == {**FIRST_USE, "reason": "lower-level"}


def test_another_origin_is_confirmed_once_and_needs_no_password(site):
    site.sign_in()
    sibling = f"https://login.{site.id}"
    assert site.get(origin=sibling) == FIRST_USE
    assert site.get(origin=sibling, confirmed=True)["hash"] == HASH
    site.sign_in(origin=sibling)
    assert site.get(origin=sibling) == site.get() == STORED


def test_another_id_neither_reads_nor_overwrites_the_record(site):
    rival = {"origin": f"https://blog.{site.id}", "id": f"blog.{site.id}"}
    issued_before_there_was_a_record = site.ticket(**rival)
    site.sign_in()
    record = site.rig.record(site.key)

    assert site.get(**rival) == {**FIRST_USE, "reason": "other-id"}
    answer = site.get(confirmed=True, **rival)
    assert (answer["kind"], answer["ticket"]) == ("password", None)
    site.store(issued_before_there_was_a_record, OTHER_HASH)
    assert site.rig.record(site.key) == record


def test_a_look_alike_site_gets_nothing(site):
    site.sign_in()
    for origin in f"https://{site.id}.evil.com", f"https://my{site.id}", site.origin[:-1]:
        assert site.list(origin) == []
        with pytest.raises(Refused, match="not-found"):
            site.get(origin=origin, confirmed=True)


def test_writing_back_can_be_turned_off(site):
    issued_while_on = site.ticket()
    site.host.call("configure", writeBack=False)
    try:
        assert site.host.call("status")["writeBack"] is False
        assert site.ticket() is None
        site.store(issued_while_on)
    finally:
        site.host.call("configure", writeBack=True)
    assert site.rig.record(site.key) is None


def test_a_locked_manager_releases_not_even_the_hash(site):
    site.sign_in()
    site.rig.lock(site.host)
    try:
        with pytest.raises(Refused, match=r"^locked"):
            site.get()
    finally:
        site.rig.unlock(site.host)
    assert site.get() == STORED


def test_names_that_look_like_commands_stay_text(site):
    name = "--help $(touch owned); `id` *\"' ü"
    site.add(name)
    site.sign_in()
    assert site.get() == {**STORED, "username": name}
    assert name in [entry["username"] for entry in site.list()]
    for key in "../../x", "--version", json.dumps(site.key), f"{site.key}/../{site.key}":
        with pytest.raises(Refused, match="not-found"):
            site.get(key=key)


def test_a_page_gets_no_level_below_the_one_that_the_site_has_accepted(site):
    lower = {"level": "high", "previousLevels": ["low", "medium"]}
    assert site.get(confirmed=True, **lower)["previousLevels"] == ["medium", "low"]
    site.sign_in()
    assert site.get(**lower)["previousLevels"] == ["medium"]
    assert site.get(text="exact", previousLevels=["low"])["previousLevels"] == []


def test_other_names_need_the_password_and_the_same_consent(site):
    assert site.get(otherNames=True) == FIRST_USE
    site.sign_in(hash=None, otherNames=True)
    assert site.get(otherNames=True)["password"] == site.get()["password"] == PASSWORD
    site.sign_in()
    assert site.get(otherNames=True)["password"] == PASSWORD
    assert site.get(otherNames=True, level="low")["reason"] == "lower-level"

    sibling = f"https://login.{site.id}"
    site.sign_in(hash=None, otherNames=True, origin=sibling)
    assert site.get(origin=sibling) == STORED
