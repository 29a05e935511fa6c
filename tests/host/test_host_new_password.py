"""A new password's way into each real manager. The one that the site holds is never lost."""

from contextlib import contextmanager

import pytest
from host_home import Host, Refused
from host_site import HASH, MANAGERS, NEW_HASH, NEW_PASSWORD, PASSWORD

pytestmark = pytest.mark.parametrize("manager", MANAGERS)

BOTH = {PASSWORD, NEW_PASSWORD}


def test_a_registration_is_in_the_manager_before_the_site_answers(site):
    saved = site.save(key=None, username="bob")
    assert ["bob", NEW_PASSWORD] in site.rig.passwords(site.origin)
    assert site.rig.record(saved["key"]) is None
    site.settle(saved, accepted=True)
    assert site.get(key=saved["key"])["hash"] == NEW_HASH
    assert not any(entry.get("pending") for entry in site.list())


def test_a_rejected_registration_under_a_taken_name_leaves_its_owner_alone(site):
    site.settle(site.save(key=None, username="Ann"), accepted=False)
    assert site.rig.passwords(site.origin) == [["Ann", PASSWORD]]


def test_an_accepted_change_moves_the_password_and_keeps_every_other_field(site):
    sibling = f"https://login.{site.id}"
    site.sign_in(origin=sibling)
    before = site.rig.other_fields(site.key)
    saved = site.save(username="the form's")
    assert (saved["username"], site.passwords()) == ("Ann", BOTH)
    assert site.get(origin=sibling)["hash"] == HASH
    (pending,) = (entry for entry in site.list() if entry.get("pending"))
    assert (pending["key"], pending["username"]) == (saved["key"], "Ann")
    assert pending["title"].endswith("(new password)")

    site.settle(saved, accepted=True)
    assert site.rig.passwords(site.origin) == [["Ann", NEW_PASSWORD]]
    assert site.rig.other_fields(site.key) == before
    assert site.get()["hash"] == site.get(origin=sibling)["hash"] == NEW_HASH


def test_a_rejected_change_leaves_the_entry_as_it_was(site):
    site.sign_in()
    before = site.rig.snapshot(site.key)
    site.settle(site.save(), accepted=False)
    assert (site.passwords(), site.rig.snapshot(site.key)) == ({PASSWORD}, before)
    assert site.get()["hash"] == HASH


def test_a_rejected_second_try_keeps_a_first_that_was_never_reported(site):
    site.save()
    site.settle(site.save(), accepted=False)
    assert site.passwords() == BOTH


@pytest.mark.slow
def test_after_a_killed_host_the_next_sign_in_finishes_the_change(site):
    survivor, site.host = site.host, Host(site.rig.home)
    site.rig.unlock(site.host)
    pending = site.save()["key"]
    site.host.kill()
    site.host = survivor
    site.rig.unlock(survivor)
    assert site.get(confirmed=True)["password"] == PASSWORD
    assert site.get(key=pending, confirmed=True)["password"] == NEW_PASSWORD
    site.sign_in(NEW_HASH, key=pending)
    assert site.rig.passwords(site.origin) == [["Ann", NEW_PASSWORD]]
    assert site.get()["hash"] == NEW_HASH


def test_a_host_that_lost_the_ticket_still_settles_a_change(site):
    site.sign_in()
    lost = {"ticket": "0" * 32}
    site.settle({**site.save("rejected"), **lost}, accepted=False)
    site.settle({**site.save(), **lost}, accepted=True)
    assert site.rig.passwords(site.origin) == [["Ann", NEW_PASSWORD]]
    # The record has lost its hash, and still guards the origin and the level.
    assert site.get()["password"] == NEW_PASSWORD
    assert site.get(level="low")["reason"] == "lower-level"


def test_a_rejection_deletes_no_entry_of_the_users_own(site):
    for ticket in None, site.ticket():
        with pytest.raises(Refused, match="not-found"):
            site.settle({"key": site.key, "ticket": ticket}, accepted=False)
    assert site.passwords() == {PASSWORD}


def test_an_accepted_registration_can_no_longer_be_deleted(site):
    saved = site.save(key=None, username="bob")
    site.settle(saved, accepted=True)
    with pytest.raises(Refused, match="not-found"):
        site.settle(saved, accepted=False)
    assert site.passwords() == BOTH


def test_an_entry_that_is_unknown_at_this_origin_is_replaced_only_after_a_yes(site):
    question = {"kind": "confirm", "reason": "first-use", "username": "Ann"}
    assert site.save(confirmed=False) == question
    site.sign_in()
    assert site.save(confirmed=False, origin=f"https://forum.{site.id}") == question
    assert site.passwords() == {PASSWORD}
    assert site.save(confirmed=False)["kind"] == "saved"


def test_another_id_gets_an_entry_of_its_own(site):
    site.sign_in()
    site.settle(site.save(id=f"{site.id}/blog"), accepted=True)
    assert site.passwords() == BOTH
    assert site.get()["hash"] == HASH


def test_the_password_is_saved_where_hashes_are_not(site):
    site.host.call("configure", writeBack=False)
    try:
        site.settle(site.save(), accepted=True)
    finally:
        site.host.call("configure", writeBack=True)
    assert (site.passwords(), site.rig.record(site.key)) == ({NEW_PASSWORD}, None)


@contextmanager
def refusing_writes(site):
    """KeePassXC is locked, gpg lacks a reader's key, or Bitwarden's server is down."""
    rig = site.rig
    if rig.name == "keepassxc":
        rig.lock()
        yield
        rig.unlock(site.host)
    elif rig.name == "pass":
        readers = (rig.store / site.key).with_name(".gpg-id")
        readers.write_text("0" * 40 + "\n")
        yield
        readers.unlink()
    else:
        rig.server.online = False
        yield
        rig.server.online = True


def test_a_manager_that_refuses_a_write_says_so_and_loses_nothing(site):
    saved = site.save()
    with refusing_writes(site):
        for write in lambda: site.save("another"), lambda: site.settle(saved, accepted=True):
            with pytest.raises(Refused, match=r"locked|could not encrypt|did not save"):
                write()
    assert site.passwords() == BOTH
    site.settle(saved, accepted=True)
    assert site.get()["hash"] == NEW_HASH
