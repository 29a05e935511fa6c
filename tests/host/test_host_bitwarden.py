"""What is particular to Bitwarden: its master password, its server and its process."""

import os
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from bitwarden_stand_in import MASTER_PASSWORD, ORGANISATION, encrypt
from host_home import Host, Refused, until
from host_site import HASH, NEW_PASSWORD, PASSWORD, Site
from rig_bitwarden import BitwardenRig

from clipaha_host.errors import HostError
from clipaha_host.managers import bitwarden
from clipaha_host.managers.bitwarden_serve import Serve


def real(test):
    """Each start of Bitwarden's command line takes seconds."""
    return pytest.mark.slow(pytest.mark.needs("bw")(test))


@contextmanager
def own_site(home, features=()):
    """A site with one entry, in a Bitwarden that no other test shares."""
    with closing(BitwardenRig(home, features=features)) as rig, Host(home) as host:
        rig.unlock(host)
        site = Site(rig, host)
        site.add()
        yield site


@pytest.fixture
def manager():
    return "bitwarden"


@real
def test_a_reprompt_item_needs_the_master_password_each_time(site):
    site.add("guarded", reprompt=1)
    assert site.get(confirmed=True) == {"kind": "reprompt"}
    site.sign_in(masterPassword=MASTER_PASSWORD)
    assert site.get() == {"kind": "reprompt"}
    with pytest.raises(Refused, match="wrong-password"):
        site.get(masterPassword="a guess")
    # The wrong guess has locked Bitwarden, and the second try needs no separate unlock.
    assert site.host.problem("bitwarden", site.origin) == "locked"
    assert site.get(masterPassword=MASTER_PASSWORD)["hash"] == HASH

    assert site.save() == {"kind": "reprompt"}
    pending = site.save(masterPassword=MASTER_PASSWORD)["key"]
    assert site.get(key=pending, confirmed=True) == {"kind": "reprompt"}


@real
def test_an_edit_in_the_midst_of_the_write_is_kept(site, monkeypatch):
    monkeypatch.setattr(
        site.rig.server, "before_edit", lambda: site.rig.set_password(site.key, "b")
    )
    with pytest.raises(Refused, match="conflict"):
        site.sign_in()
    assert site.rig.item(site.key)["login"]["password"] == "b"
    assert site.rig.record(site.key) is None


@real
def test_a_passkey_in_the_item_survives(site):
    server = site.rig.server
    fields = {
        "credentialId": "id",
        "keyType": "public-key",
        "keyAlgorithm": "ECDSA",
        "counter": "7",
    }
    fields |= {"keyCurve": "P-256", "keyValue": "AAAA", "rpId": site.id, "discoverable": "true"}
    passkey = {name: encrypt(value.encode(), server.key) for name, value in fields.items()}
    item = server.ciphers[site.key]
    item["login"]["fido2Credentials"] = [{**passkey, "creationDate": "2020-01-02T03:04:05.000Z"}]
    server.save(item)
    before = site.rig.snapshot(site.key)
    site.sign_in()
    assert site.rig.snapshot(site.key) == before
    before = site.rig.other_fields(site.key)
    site.settle(site.save())
    assert site.rig.other_fields(site.key) == before
    assert site.rig.item(site.key)["passwordHistory"][0]["password"] == PASSWORD


@real
def test_signs_in_while_the_server_is_down(site, monkeypatch):
    site.sign_in()
    monkeypatch.setattr(site.rig.server, "online", False)
    assert site.get()["hash"] == HASH
    with pytest.raises(Refused, match="did not save"):
        site.sign_in(level="high")


@real
@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="reads Linux's /proc")
def test_opens_no_port_and_puts_no_secret_in_an_argument_list(site):
    host = Path(f"/proc/{site.host.process.pid}")
    (child,) = (pid for f in host.glob("task/*/children") for pid in f.read_text().split())
    bw = Path(f"/proc/{child}")
    assert bw.joinpath("cmdline").read_bytes().endswith(b"serve\0--hostname\0fd+connected://0\0")
    assert MASTER_PASSWORD.encode() not in bw.joinpath("environ").read_bytes()

    tables = [path.read_text().splitlines()[1:] for path in Path("/proc/net").glob("tcp*")]
    rows = [line.split() for table in tables for line in table]
    listening = {f"socket:[{row[9]}]" for row in rows if row[3] == "0A"}
    assert listening, "the stand-in server's port, at least"
    for process in host, bw:
        descriptors = {os.path.basename(os.path.realpath(fd)) for fd in (process / "fd").iterdir()}
        assert listening.isdisjoint(descriptors)


@real
def test_a_server_that_hangs_delays_one_sign_in_and_stops_none(site, inside, monkeypatch):
    inside(site.rig.home)
    manager, released = bitwarden.Bitwarden(), threading.Event()
    respond = site.rig.server.respond

    def hang_on_sync(method, path, body):
        if path.endswith("revision-date") and not released.is_set():
            released.wait()
        return respond(method, path, body)

    try:
        manager.unlock(MASTER_PASSWORD)
        monkeypatch.setattr(bitwarden, "SYNC_SECONDS", 0.2)
        monkeypatch.setattr(site.rig.server, "respond", hang_on_sync)
        assert manager.open(site.origin, site.key).read(site.key).password == PASSWORD
    finally:
        released.set()
        manager.close()


@real
def test_changes_in_quick_succession_are_all_listed_by_a_bw_that_lags(home):
    """After a write bw rereads its file, under a folder as lock. A busy machine delays that."""
    lagging, preload = home.path / "lagging", home.path / "lag.cjs"
    preload.write_text(f"""
        const fs = require("node:fs"), {{ mkdir, writeFileSync }} = fs;
        let wrote = false;
        fs.writeFileSync = (...args) => {{
          wrote = fs.existsSync("{lagging}");
          writeFileSync(...args);
        }};
        fs.mkdir = (...args) => {{
          wrote ? setTimeout(mkdir, 1000, ...args) : mkdir(...args);
          wrote = false;
        }};
    """)
    home.env["NODE_OPTIONS"] = f"--require={preload}"
    with own_site(home) as site:
        site.save("first try", key=None, username="Bob")
        site.save("second try", key=None, username="BOB")
        saved = site.save(key=None, username="bob")
        lagging.touch()
        site.settle(saved)
        listed = sorted((entry["username"], bool(entry["pending"])) for entry in site.list())
        assert listed == [("Ann", False), ("bob", False)]


@real
def test_lists_after_a_refused_change_when_the_server_has_bw_write_through_its_sdk(home):
    with own_site(home, features=["pm-27632-cipher-crud-operations-to-sdk"]) as site:
        site.rig.server.online = False
        with pytest.raises(Refused, match="did not save"):
            site.save()
        assert [entry["key"] for entry in site.list()] == [site.key]


@real
def test_a_uri_set_to_exact_or_starts_with_matches_by_its_origin(site):
    starts_with, exact, never = 2, 3, 5
    for name, uri, match in [
        ("exact", f"{site.origin}/login?next=1", exact),
        ("starts", f"{site.origin}/app/", starts_with),
        ("never", f"{site.origin}/login", never),
        ("port", f"{site.origin}:8443/login", exact),
        ("look-alike", f"{site.origin}.evil.com/login", exact),
        ("quoting", f"https://other.com/?to={site.origin}/", exact),
    ]:
        site.rig.add(uri, name, PASSWORD, match)
    site.get()
    keys = {entry["username"]: entry["key"] for entry in site.list()}
    assert keys.keys() == {"Ann", "exact", "starts"}
    assert site.get(key=keys["exact"], confirmed=True)["password"] == PASSWORD


@real
def test_a_password_that_an_organisation_hides_gets_the_right_advice(site):
    shared = {"organizationId": ORGANISATION, "edit": False}
    site.add("shown", **shared)
    assert site.get(confirmed=True)["password"] == PASSWORD
    hidden = site.rig.add(site.origin, "hidden", PASSWORD, viewPassword=False, **shared)
    with pytest.raises(Refused, match="Ask an administrator"):
        site.get(key=hidden, confirmed=True)


@real
def test_a_host_killed_in_the_midst_of_the_update_loses_nothing(site, monkeypatch):
    saved = site.save()
    survivor, site.host = site.host, Host(site.rig.home)
    site.rig.unlock(site.host)
    monkeypatch.setattr(site.rig.server, "before_edit", site.host.process.kill)
    site.host.send("settle", **site.settlement(saved))
    site.host.process.wait()
    site.host.kill()
    until(lambda: site.passwords() == {NEW_PASSWORD})
    site.host = survivor
    site.rig.unlock(survivor)
    site.settle(saved)
    assert site.rig.passwords(site.origin) == [["Ann", NEW_PASSWORD]]


@real
def test_listings_do_not_keep_bitwarden_unlocked(site, inside, monkeypatch):
    inside(site.rig.home)
    monkeypatch.setattr(bitwarden, "IDLE_SECONDS", 1.0)
    with closing(bitwarden.Bitwarden()) as manager:
        manager.unlock(MASTER_PASSWORD)
        deadline = time.monotonic() + 60
        with pytest.raises(HostError, match="locked"):
            while time.monotonic() < deadline:
                manager.find(site.origin)
                time.sleep(0.05)
    site.rig.unlock(site.host)


def with_fake_bw(home, script, account=True):
    home.wrap("bw", script)
    home.install("--manager=bitwarden")
    if account:
        data = home.path / ".config/Bitwarden CLI/data.json"
        data.parent.mkdir()
        data.touch()


def test_bw_is_not_started_for_a_user_who_never_used_it(home):
    with_fake_bw(home, 'touch "$HOME/started"', account=False)
    with Host(home) as host:
        assert host.problem("bitwarden") == "not-installed"
        assert host.call("list", origin="https://a.com", managers=["bitwarden"])["managers"] == []
    assert not (home.path / "started").exists()


def test_a_signed_out_bw_says_to_log_in(home):
    with_fake_bw(home, "echo You are not logged in. >&2; exit 1")
    with Host(home) as host:
        assert host.problem("bitwarden") == "signed-out"
        with pytest.raises(Refused, match=r"signed-out.*bw login"):
            host.call("unlock", manager="bitwarden", masterPassword="x")


def test_a_bw_that_hangs_is_ended(home, inside):
    with_fake_bw(home, "sleep 600")
    inside(home)
    serve = Serve()
    with pytest.raises(HostError) as refusal:
        serve.call("GET", "/status", seconds=0.2)
    assert (refusal.value.code, serve.running) == ("timeout", False)


@pytest.mark.parametrize(
    ("version", "code"),
    [("2025.10.0", "outdated"), ("2026.4.2", "outdated"), ("2026.10.0", "locked")],
)
def test_a_bw_that_cannot_write_back_is_named(home, version, code):
    with_fake_bw(home, f"echo {version}")
    with Host(home) as host:
        assert host.problem("bitwarden") == code
    doctor = home.run("clipaha-host", "doctor", check=False)
    outdated = code == "outdated"
    assert (b"Update it to 2026.5" in doctor.stdout, doctor.returncode) == (outdated, outdated)


@pytest.mark.parametrize("folder", ["bin/bw-data", "snap/bw/current/.config/Bitwarden CLI"])
def test_a_portable_or_snap_data_folder_is_found(home, folder):
    with_fake_bw(home, "echo 2026.9.0", account=False)
    (home.path / folder).mkdir(parents=True)
    (home.path / folder / "data.json").touch()
    with Host(home) as host:
        assert host.problem("bitwarden") == "locked"
