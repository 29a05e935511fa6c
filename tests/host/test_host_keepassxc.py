"""What is particular to KeePassXC: its dialogs, its companion entries and its stream."""

import json
import signal
from contextlib import closing

import pytest
from host_home import Host, Refused
from host_site import HASH, NEW_HASH, NEW_PASSWORD, PASSWORD, Site, without_warning
from rig_keepassxc import PENDING_URL, KeePassRig

from clipaha_host.errors import HostError
from clipaha_host.managers import keepassxc, keepassxc_channel

CHOOSE_DATABASE = "Save Entry|Select Database"

real = pytest.mark.needs("keepassxc", "Xvfb", "xdotool")


@pytest.fixture
def manager():
    return "keepassxc"


@real
def test_several_open_databases(home):
    rig = KeePassRig(home, [("https://two.com", "Ann")], behind=[("https://two.com", "bob")])
    with closing(rig), Host(home) as host:
        site = Site(rig, host)
        site.id, site.origin = "two.com", "https://two.com"
        keys = {entry["username"]: entry["key"] for entry in site.list()}
        assert keys.keys() == {"Ann", "bob"}
        site.key = keys["bob"]
        ticket = site.ticket()

        # KeePassXC asks which database to save in, and claims success if that is cancelled.
        change = site.request(password="new", confirmed=True)
        saves = {"store": {"ticket": ticket, "hash": HASH, "withdraw": False}, "save": change}
        for action, fields in saves.items():
            host.send(action, **fields)
            rig.wait_for_window(CHOOSE_DATABASE)
            assert host.call("configure", writeBack=True) == {}
            rig.answer(CHOOSE_DATABASE, "Escape")
            with pytest.raises(Refused, match="denied: KeePassXC did not save"):
                without_warning(host.receive())


@real
def test_a_change_keeps_the_old_password_in_the_entrys_history(site):
    site.settle(site.save())
    assert ("Value", PASSWORD) in site.rig.snapshot(site.key)


@real
def test_a_password_that_keepassxc_takes_for_a_placeholder_is_refused(site):
    with pytest.raises(Refused, match="bad-entry"):
        site.save("my {TITLE}")
    assert site.passwords() == {PASSWORD}


@real
def test_a_companion_names_its_owner_and_is_never_offered_as_an_entry(site):
    site.sign_in()
    site.save()
    address = f"https://{site.key}.clipaha.invalid"
    (companion,) = site.rig.logins(address)
    assert companion["login"] == f"Clipaha record for Ann at {site.id}"
    assert site.list(address) == site.list(PENDING_URL) == []
    with pytest.raises(Refused, match="not-found"):
        site.get(origin=address, key=companion["uuid"], confirmed=True)


@real
def test_a_stored_companion_and_a_stored_chain_of_new_passwords_still_work(site):
    site.sign_in()
    address, record = f"https://{site.key}.clipaha.invalid", site.rig.record(site.key)
    site.rig.set_login(address, "Clipaha record", record, site.rig.logins(address)[0]["uuid"])
    first = site.rig.add(site.origin, f"Ann (new password for {site.key})", "first")
    second = site.rig.add(site.origin, f"Ann (new password for {first})", NEW_PASSWORD)
    assert site.get()["hash"] == HASH
    site.sign_in(NEW_HASH, key=second)
    # The first does not say which id it was made for, so nothing shows that it is spent.
    assert site.passwords() == {NEW_PASSWORD, "first"}
    assert [entry["key"] for entry in site.pending()] == [first]
    assert site.get()["hash"] == NEW_HASH


@real
def test_a_keepassxc_that_hangs_gets_a_time_out(site, inside, monkeypatch):
    inside(site.rig.home)
    monkeypatch.setattr(keepassxc_channel, "ANSWER_SECONDS", 0.2)
    site.rig.program.send_signal(signal.SIGSTOP)
    try:
        with pytest.raises(HostError) as refusal:
            keepassxc.KeePassXC().check()
    finally:
        site.rig.program.send_signal(signal.SIGCONT)
    assert refusal.value.code == "timeout"
    assert site.host.problem("keepassxc") is None


def test_a_closed_keepassxc_says_how_to_start_it(home):
    home.wrap("keepassxc", "")
    home.install("--manager=keepassxc")
    with Host(home) as host:
        assert host.problem("keepassxc", "https://a.com") == "not-running"


class Scripted:
    """A stream that gives these chunks, and then ends."""

    def __init__(self, *chunks):
        self.chunks = iter(chunks)

    def recv(self, _size):
        return next(self.chunks, b"")

    def settimeout(self, _seconds):
        pass

    def sendall(self, _data):
        pass


HELLO = json.dumps({"action": "change-public-keys", "publicKey": "CQ" + "A" * 41 + "="}).encode()
BROADCAST = b'{"action":"database-locked"}'
LOCKED = '{"action":"get-databasehash","errorCode":"1","error":"База закрыта"}'.encode()


@pytest.mark.parametrize(
    ("chunks", "code"),
    [
        ([BROADCAST + HELLO + BROADCAST + LOCKED], "locked"),
        ([bytes([byte]) for byte in HELLO + BROADCAST + LOCKED], "locked"),
        ([HELLO, LOCKED[:20]], "not-running"),
        ([HELLO, b'{"message":"' + b"x" * 2_000_000], "too-large"),
    ],
    ids=["run together", "byte by byte", "cut short", "2 MB"],
)
def test_messages_are_told_apart_without_framing(chunks, code):
    with pytest.raises(HostError) as refusal:
        keepassxc_channel.Channel(Scripted(*chunks)).call("get-databasehash", {})
    assert refusal.value.code == code
