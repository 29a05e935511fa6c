"""A new password's way into each real manager. The one that the site holds is never lost."""

from contextlib import contextmanager
from datetime import datetime

import pytest
from host_home import Host, Refused
from host_site import HASH, MANAGERS, NEW_HASH, NEW_PASSWORD, PASSWORD

pytestmark = pytest.mark.parametrize("manager", MANAGERS)

BOTH = {PASSWORD, NEW_PASSWORD}


def test_a_registration_is_pending_until_the_site_accepts_one_of_its_tries(site):
    site.save("first try", key=None, username="Bob")
    saved = site.save(key=None, username="bob")
    assert ["bob", NEW_PASSWORD] in site.rig.passwords(site.origin)
    assert len(site.pending()) == 2
    site.settle(saved)
    assert site.get(key=site.key_of("bob"))["hash"] == NEW_HASH
    assert site.rig.passwords(site.origin) == [["Ann", PASSWORD], ["bob", NEW_PASSWORD]]
    assert not any("unconfirmed" in entry["title"] for entry in site.list())


def test_a_sign_in_withdraws_a_try_that_came_after_the_accepted_one(site):
    first = site.save(key=None, username="Bob")
    site.save("second try", key=None, username="bob")
    site.save("eve's", key=None, username="eve")
    site.settle(first)
    assert site.passwords() == {*BOTH, "second try", "eve's"}
    site.sign_in(NEW_HASH, key=site.key_of("Bob"))
    assert site.passwords() == {*BOTH, "eve's"}


def test_a_registration_withdraws_none_of_another_user_or_id(site):
    site.save("eve's", key=None, username="eve")
    site.save("the blog's", key=None, username="bob", id=f"{site.id}/blog")
    site.save("Bob's", key=None, username="Bob", text="exact")
    site.settle(site.save(key=None, username="bob", text="exact"))
    assert site.passwords() == {*BOTH, "eve's", "the blog's", "Bob's"}


def test_a_rejected_registration_under_a_taken_name_leaves_its_owner_alone(site):
    site.discard(site.save(key=None, username="Ann"))
    assert site.rig.passwords(site.origin) == [["Ann", PASSWORD]]


def test_an_accepted_change_moves_the_password_and_keeps_every_other_field(site):
    sibling = f"https://login.{site.id}"
    site.sign_in(origin=sibling)
    before = site.rig.other_fields(site.key)
    saved = site.save(username="the form's")
    assert (saved["username"], site.passwords()) == ("Ann", BOTH)
    assert site.get(origin=sibling)["hash"] == HASH
    (pending,) = site.pending()
    assert (pending["key"], pending["username"]) == (saved["key"], "Ann")
    since = datetime.fromisoformat(pending["pending"]["since"])
    assert f" (unconfirmed {since:%Y-%m-%d %H.%M.%S}" in pending["title"]
    assert pending in site.list(sibling)

    site.settle(saved)
    assert site.rig.passwords(site.origin) == [["Ann", NEW_PASSWORD]]
    assert site.rig.other_fields(site.key) == before
    assert site.get()["hash"] == site.get(origin=sibling)["hash"] == NEW_HASH


def test_a_rejected_change_leaves_the_entry_as_it_was(site):
    site.sign_in()
    before = site.rig.snapshot(site.key)
    site.discard(site.save())
    assert (site.passwords(), site.rig.snapshot(site.key)) == ({PASSWORD}, before)
    assert site.get()["hash"] == HASH


def test_one_entry_waits_for_each_password(site):
    first, again, unchanged = site.save(), site.save(), site.save(PASSWORD)
    assert (first["existed"], again["existed"], unchanged["existed"]) == (False, True, True)
    assert (again["key"], unchanged["key"]) == (first["key"], site.key)
    site.discard(site.save("rejected"))
    assert site.rig.passwords(site.origin) == [["Ann", PASSWORD], ["Ann", NEW_PASSWORD]]


def test_a_change_that_starts_from_a_pending_entry_reaches_the_real_one(site):
    before = site.rig.other_fields(site.key)
    site.settle(site.save(key=site.save("unreported")["key"]))
    assert site.rig.passwords(site.origin) == [["Ann", NEW_PASSWORD]]
    assert (site.get()["hash"], site.rig.other_fields(site.key)) == (NEW_HASH, before)


def test_a_sign_in_withdraws_what_the_site_cannot_hold_if_asked_and_nothing_later(site):
    site.sign_in()
    site.save("unreported")
    site.store(site.ticket(), withdraw=False)
    assert site.passwords() == {PASSWORD, "unreported"}
    ticket = site.ticket()
    site.save()
    site.store(ticket)
    assert site.passwords() == BOTH


def test_a_sign_in_by_address_confirms_a_pending_password(site):
    site.sign_in(hash=None, key=site.save()["key"], otherNames=True)
    assert site.rig.passwords(site.origin) == [["Ann", NEW_PASSWORD]]
    assert site.get()["password"] == NEW_PASSWORD


def test_a_new_name_waits_until_it_has_signed_in(site):
    site.sign_in()
    before = site.rig.other_fields(site.key)
    for name in "Anna", "Anna", "Ann":
        site.rename(name)
    (pending,) = site.pending()
    site.sign_in()
    site.sign_in(hash=None, key=pending["key"], otherNames=True)
    assert site.rig.passwords(site.origin) == [["Ann", PASSWORD], ["Anna", PASSWORD]]

    site.sign_in(NEW_HASH, key=pending["key"])
    assert site.rig.passwords(site.origin) == [["Anna", PASSWORD]]
    assert (site.get()["username"], site.get()["hash"]) == ("Anna", NEW_HASH)
    assert str(site.rig.other_fields(site.key)) == str(before).replace("Ann", "Anna")


def test_a_one_time_code_seed_is_neither_offered_nor_written_over(site):
    seed = "otpauth://totp/Shop:ida?secret=JBSWY3DPEHPK3PXP"
    key = site.rig.add(site.origin, "ida", seed)
    for use in site.get, site.save:
        with pytest.raises(Refused, match="bad-entry: The entry holds a one-time-code seed"):
            use(key=key, confirmed=True)
    assert [entry["username"] for entry in site.list()] == ["Ann"]
    assert site.passwords() == {PASSWORD, seed}


def test_a_password_that_looks_like_a_seed_is_replaced_once_it_has_signed_in(site):
    site.add("ida", "JBSWY3DPEHPK3PXP")
    with pytest.raises(Refused, match="looks like a one-time-code seed"):
        site.save()
    site.sign_in()
    site.settle(site.save())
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
    site.save("unreported")
    site.settle({**site.save(), **lost})
    assert site.rig.passwords(site.origin) == [["Ann", NEW_PASSWORD]]
    # The record has lost its hash, and still guards the origin and the level.
    assert site.get()["password"] == NEW_PASSWORD
    assert site.get(level="low")["reason"] == "lower-level"


def test_a_rejection_deletes_only_what_is_still_pending(site):
    saved = site.save(key=None, username="bob")
    site.settle(saved)
    for key in site.key, saved["key"], site.key_of("bob"):
        site.discard({"key": key})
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
    site.settle(site.save(id=f"{site.id}/blog"))
    assert site.passwords() == BOTH
    assert site.get()["hash"] == HASH


def test_a_sign_in_under_another_id_withdraws_nothing(site):
    site.save()
    site.rename("Anna")
    # The first finds no record, and the second finds the blog's own.
    for level in "medium", "high":
        site.sign_in(id=f"{site.id}/blog", level=level)
        assert len(site.pending()) == 2


def test_a_sign_in_under_another_id_confirms_nothing(site):
    for saved in site.save(), site.save(key=None, username="bob"):
        site.sign_in(key=saved["key"], id=f"{site.id}/blog")
    assert (site.passwords(), len(site.pending())) == (BOTH, 2)
    assert site.rig.record(site.key) is None


@pytest.mark.parametrize("lost", [{}, {"ticket": None}])
def test_a_change_under_another_id_leaves_this_ones_waiting(site, lost):
    ours = site.save()
    site.save("unreported")
    theirs = site.save(id=f"{site.id}/blog")
    assert not theirs["existed"]
    site.settle({**theirs, **lost})
    assert site.passwords() == {NEW_PASSWORD, "unreported"}
    assert site.get(key=ours["key"], confirmed=True)["password"] == NEW_PASSWORD


def test_a_change_without_its_ticket_spares_a_password_that_another_id_has_accepted(site):
    saved = site.save()
    site.sign_in(id=f"{site.id}/blog")
    site.settle({**saved, "ticket": None})
    assert site.passwords() == BOTH


def test_the_password_is_saved_where_hashes_are_not(site):
    site.host.call("configure", writeBack=False)
    try:
        site.settle(site.save())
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
        for write in lambda: site.save("another"), lambda: site.settle(saved):
            with pytest.raises(Refused, match=r"locked|could not encrypt|did not save"):
                write()
    assert site.passwords() == BOTH
    site.settle(saved)
    assert site.get()["hash"] == NEW_HASH
