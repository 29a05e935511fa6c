"""New passwords and names in pass: what they leave in the store and in its history."""

import re

import pytest
from host_home import Host, Refused
from host_site import NEW_HASH, NEW_PASSWORD, PASSWORD, Warned
from rig_pass import CANCEL, NO_COMMITS

SEED = "JBSWY3DPEHPK3PXP"

pytestmark = pytest.mark.needs("pass", "gpg")


@pytest.fixture
def manager():
    return "pass"


def is_committed(site):
    return site.id not in site.rig.git("status", "--porcelain")


def test_a_new_entry_takes_a_free_name_inside_the_store(site):
    names = ["ann", "Ann", "../../ann", "ann (new password)"]
    for name in names:
        site.settle(site.save(key=None, username=name))
    keys = [f"{site.id}/{file}" for file in ("ann", "Ann 2", "_._.._ann", "ann__new_password_")]
    assert [site.get(key=key)["username"] for key in keys] == names
    assert is_committed(site)


def test_a_change_ends_committed_and_leaves_no_file_behind(site):
    saved = site.save()
    assert re.fullmatch(
        rf"{site.key} \(unconfirmed [0-9 .-]{{19}} id [0-9a-f]{{8}}\)", saved["key"]
    )
    site.settle(saved)
    site.discard(site.save(key=None, username="bob"))
    assert is_committed(site)
    assert not (site.rig.store / site.id).exists()


def test_a_failed_commit_leaves_no_pending_entry(site, wrap):
    saved = site.save()
    wrap("git", NO_COMMITS)
    for key in site.key, None:
        with pytest.raises(Refused, match="git did not commit, so nothing was saved"):
            site.save("another", key=key, username="bob")
    assert is_committed(site)
    with pytest.raises(Warned, match="saved but not committed"):
        site.settle(saved)
    assert site.rig.passwords(site.origin) == [["Ann", NEW_PASSWORD]]
    site.rig.git("reset", "--hard")


def test_a_cancelled_pinentry_leaves_no_pending_entry(site):
    saved = site.save()
    site.rig.lock(answer=CANCEL)
    try:
        with pytest.raises(Refused, match="denied"):
            site.save(key=None, username="bob")
        site.discard(saved)
    finally:
        site.rig.unlock()
    assert site.passwords() == {PASSWORD}
    assert is_committed(site)


def test_a_stored_entry_labelled_new_password_still_reaches_its_real_one(site):
    for label in " (new password)", " (new password) 2", " (new password) (new password)":
        key = site.rig.insert(site.key + label, f"for{label}\nlogin: Ann\n".encode())
    assert [entry["pending"] for entry in site.pending()] == [{"since": None}] * 3
    site.sign_in(NEW_HASH, key=key)
    assert site.get()["hash"] == NEW_HASH
    assert site.rig.show(site.key).startswith(b"for (new password) (new password)\n")
    # The others do not say which id they were made for, so nothing shows that they are spent.
    site.sign_in(NEW_HASH)
    assert len(site.pending()) == 2


def test_what_the_user_added_to_a_pending_entry_is_kept(site):
    def with_seed(saved):
        site.rig.insert(saved["key"], site.rig.show(saved["key"]) + f"totp: {SEED}\n".encode())
        return saved

    site.settle(with_seed(site.save(key=None, username="bob")))
    assert SEED.encode() in site.rig.show(site.key_of("bob"))
    change = with_seed(site.save())
    with pytest.raises(Warned, match="you have added to it"):
        site.settle(change)
    assert site.get()["hash"] == NEW_HASH
    assert SEED.encode() in site.rig.show(change["key"])


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (f"otpauth://totp/Shop:ida?secret={SEED}\n", "one-time-code seed"),
        (f"totp: {SEED}\nlogin: ida\n", "one-time-code seed"),
        ("-----BEGIN OPENSSH PRIVATE KEY-----\nb3Bl\n", "a key or a certificate"),
        (f"login: ida\nsecret: {SEED}\n", "looks like a one-time-code seed"),
        ("hunter2\nlogin: bob\nsecret: blue\n", "two passwords"),
        ("gopass://web/shop/ida\n", "a gopass:// reference"),
    ],
)
def test_a_secret_of_another_kind_is_never_written_over(site, entry, cause):
    site.key = site.rig.insert(f"{site.id}/ida", entry.encode())
    with pytest.raises(Refused, match=f"bad-entry: .*{cause}"):
        site.save()
    assert (site.rig.show(site.key), site.pending()) == (entry.encode(), [])


def test_a_gopass_reference_is_listed_and_refused_by_name(site):
    site.key = site.rig.insert(f"{site.id}/ida", b"gopass://web/shop/ida\n")
    assert site.key_of("ida") == site.key
    with pytest.raises(Refused, match="holds a gopass:// reference"):
        site.get(confirmed=True)


def test_a_rename_gives_an_entry_that_its_file_names_a_login_line(site):
    site.key = site.rig.insert(f"{site.id}/bob", b"secret\nnote: kept")
    site.rename("robert")
    site.sign_in(key=site.pending()[0]["key"])
    assert site.rig.snapshot(site.key) == b"secret\nnote: kept\nlogin: robert"


def test_a_name_that_would_become_a_field_is_refused(site):
    with pytest.raises(Refused, match="bad-entry"):
        site.save(key=None, username="ann\npassword: other")
    with pytest.raises(Refused, match="bad-entry"):
        site.rename("ann\npassword: other")
    assert site.rig.passwords(site.origin) == [["Ann", PASSWORD]]


@pytest.mark.parametrize("action", ["save", "settle"])
def test_a_host_killed_before_its_commit_loses_nothing_and_a_second_try_ends_clean(
    site, wrap, action
):
    survivor, site.host = site.host, Host(site.rig.home)
    change = site.request(password=NEW_PASSWORD, confirmed=True)
    request = change if action == "save" else site.settlement(site.save())
    host = site.host.process.pid
    wrap("git", f'[ $PPID = {host} ] && kill -9 {host} && exit; exec "$REAL" "$@"')
    site.host.send(action, **request)
    site.host.process.communicate()
    assert len(site.rig.passwords(site.origin)) == 2
    assert NEW_PASSWORD in site.passwords()

    site.host = survivor
    saved = site.save()
    assert saved["existed"]
    site.settle(saved)
    assert site.rig.passwords(site.origin) == [["Ann", NEW_PASSWORD]]
    assert is_committed(site)
