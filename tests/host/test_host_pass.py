"""What is particular to pass: gpg, git and the shape of the store."""

import shutil

import pytest
from host_home import Host, Refused
from host_site import HASH, NEW_PASSWORD, PASSWORD, Site, Warned
from rig_pass import CANCEL, NO_COMMITS

from clipaha_host.errors import HostError
from clipaha_host.managers import password_store

pytestmark = pytest.mark.needs("pass", "gpg")


@pytest.fixture
def manager():
    return "pass"


@pytest.fixture
def gpg():
    return "gpg2" if shutil.which("gpg2") else "gpg"


def test_commits_the_entry_and_nothing_else_that_is_staged(site):
    (site.rig.store / "draft.txt").write_text("not ready")
    site.rig.git("add", "draft.txt")
    site.sign_in()
    assert site.rig.git("show", "--name-only", "--format=%s").split("\n\n") == [
        f"Save the Clipaha hash of {site.key}.",
        f"{site.key}.gpg\n",
    ]
    assert site.rig.git("status", "--porcelain") == "A  draft.txt\n"
    site.rig.git("rm", "--force", "draft.txt")


def test_says_so_when_git_refuses(site, wrap):
    wrap("git", NO_COMMITS)
    with pytest.raises(Warned, match="saved but not committed"):
        site.sign_in()
    assert site.get()["hash"] == HASH
    site.rig.git("reset", "--hard")


def test_a_windows_editors_entry_keeps_its_bytes(site):
    entry = f"\ufeff{PASSWORD}\r\nLogin: Ann\r\n".encode() + b"note: caf\xe9\r\n"
    site.key = site.rig.insert(site.id, entry)
    assert site.get(confirmed=True)["password"] == PASSWORD
    site.sign_in()
    assert site.rig.show(site.key) == entry + f"clipaha: {site.rig.record(site.key)}\r\n".encode()
    assert site.get()["hash"] == HASH


def test_the_username_is_the_files_name_or_else_the_forms(site):
    site.key = site.rig.insert(f"{site.id}/bob@example.com", b"secret\n")
    assert site.get(username="typed")["username"] == "bob@example.com"
    site.key = site.rig.insert(site.id, b"secret\n")
    assert site.get(username="typed")["username"] == "typed"
    with pytest.raises(Refused, match="bad-entry: The entry has no username"):
        site.get()


def test_an_entry_used_over_https_is_refused_to_http_even_if_confirmed(site):
    site.sign_in()
    for level in "medium", "high":
        with pytest.raises(Refused, match="over HTTPS"):
            site.get(origin=f"http://{site.id}", level=level, confirmed=True)


def test_a_renamed_user_is_hashed_anew(site):
    site.sign_in()
    site.rig.insert(site.key, site.rig.show(site.key).replace(b"login: Ann", b"login: Anna"))
    answer = site.get()
    assert (answer["kind"], answer["username"]) == ("password", "Anna")


@pytest.mark.parametrize("value", [b"v2.from-a-later-release", b"my own note"])
def test_a_foreign_record_is_left_alone(site, value):
    site.rig.insert(site.key, b"secret\nclipaha: " + value)
    assert site.ticket() is None


def test_an_alias_stays_a_link_and_a_loop_of_links_ends(site):
    folder = site.rig.store / "web" / site.id
    (folder / "alias.gpg").symlink_to("Ann.gpg")
    (folder / "broken.gpg").symlink_to("nowhere")
    (folder / "up").symlink_to("..")
    assert [entry["username"] for entry in site.list()] == ["Ann", "alias"]
    target, site.key = site.key, f"web/{site.id}/alias"
    site.sign_in()
    assert (folder / "alias.gpg").is_symlink()
    assert site.rig.record(target)
    site.rig.git("clean", "--force")


def test_nothing_outside_the_store_is_read(site):
    outside = site.rig.home.path / f"{site.id}.gpg"
    shutil.copy(site.rig.store / f"{site.key}.gpg", outside)
    for key in f"../{site.id}", str(outside.with_suffix("")), f"web/{site.id}":
        with pytest.raises(Refused, match="not-found"):
            site.get(key=key, confirmed=True)


def test_a_shared_folder_keeps_all_its_readers(site):
    site.rig.new_key("colleague@example.test")
    readers = ["test@example.test", "colleague@example.test"]
    site.rig.home.run("pass", "init", f"--path=web/{site.id}", *readers)
    site.sign_in()
    packets = site.rig.home.run("gpg", "--list-packets", site.rig.store / f"{site.key}.gpg").stdout
    assert packets.count(b":pubkey enc packet:") == 2


def test_a_failed_encryption_leaves_the_entry_intact(site):
    file = site.rig.store / f"{site.key}.gpg"
    before = file.read_bytes()
    # A fingerprint, since gpg would look an unknown address up on the network.
    file.with_name(".gpg-id").write_text("0" * 40 + "\n")
    with pytest.raises(Refused, match="could not encrypt"):
        site.sign_in()
    assert file.read_bytes() == before
    site.rig.git("clean", "--force")


def test_an_edit_in_the_midst_of_the_write_is_kept(site, wrap):
    store = site.rig.store
    edited = store / (site.rig.insert("edited", b"edited elsewhere\n") + ".gpg")
    wrap("pass", f'"$REAL" "$@" && cp "{edited}" "{store}/{site.key}.gpg"')
    with pytest.raises(Refused, match="conflict"):
        site.sign_in()
    assert (store / f"{site.key}.gpg").read_bytes() == edited.read_bytes()
    assert [path.name for path in (store / site.key).parent.iterdir()] == ["Ann.gpg"]


def test_a_cancelled_passphrase_is_denied_and_listing_needs_none(site):
    site.rig.lock(answer=CANCEL)
    try:
        assert len(site.list()) == 1
        with pytest.raises(Refused, match="denied"):
            site.get()
    finally:
        site.rig.unlock()


def test_an_entry_for_someone_elses_key_says_so(site, home):
    options = ["gpg", "--batch", "--passphrase="]
    home.run(*options, "--quick-generate-key", "other@example.test", "future-default")
    ciphertext = home.run(*options, "--encrypt", "--default-recipient-self", stdin=b"x\n").stdout
    home.run("gpgconf", "--kill", "all")
    (site.rig.store / f"{site.key}.gpg").write_bytes(ciphertext)
    with pytest.raises(Refused, match="gpg has no key for the entry"):
        site.get()
    site.rig.git("reset", "--hard")


def test_a_file_that_is_not_encrypted_is_refused(site):
    file = site.rig.store / f"{site.key}.gpg"
    for contents in b"plain text\n", site.rig.home.run("gpg", "--store", stdin=b"planted\n").stdout:
        file.write_bytes(contents)
        with pytest.raises(Refused, match="bad-entry"):
            site.get(confirmed=True)
    site.rig.git("reset", "--hard")


@pytest.mark.parametrize("noise", ["echo Welcome", "head -c 2000000 /dev/zero | tee /dev/fd/2"])
def test_a_managers_banner_is_neither_a_frame_nor_the_password(site, wrap, gpg, noise):
    for program in "pass", gpg, "git":
        wrap(program, f'{noise}\nexec "$REAL" "$@"')
    assert site.get(confirmed=True)["password"] == PASSWORD
    site.sign_in()
    assert site.get()["hash"] == HASH


@pytest.mark.parametrize("compression", ["none", "zlib"])
def test_a_two_megabyte_entry_is_refused(site, compression):
    encrypt = ["gpg", "--encrypt", "-r", "test@example.test", "--compress-algo", compression]
    ciphertext = site.rig.home.run(*encrypt, stdin=b"secret\n" + b"x" * 2_000_000).stdout
    (site.rig.store / f"{site.key}.gpg").write_bytes(ciphertext)
    with pytest.raises(Refused, match="too-large"):
        site.get()
    site.rig.git("reset", "--hard")


def test_no_secret_reaches_an_argument_list_or_an_environment(site, wrap, gpg):
    log = site.rig.home.path / "calls"
    for program in "pass", gpg, "git":
        wrap(program, f'{{ echo "$0 $*"; env; }} >> "{log}"; exec "$REAL" "$@"')
    site.sign_in()
    calls = log.read_text()
    assert all(word in calls for word in ("--decrypt", "insert", "commit"))
    assert not any(secret in calls for secret in (PASSWORD, HASH, "clipaha: ", "v1."))


def test_a_gpg_that_hangs_is_ended(site, wrap, gpg, inside, monkeypatch):
    wrap(gpg, "sleep 600")
    inside(site.rig.home)
    monkeypatch.setattr(password_store, "DIALOG_SECONDS", 0.2)
    with pytest.raises(HostError) as refusal:
        password_store.PasswordStore().open(site.origin, site.key).read(site.key)
    assert refusal.value.code == "timeout"


def test_a_waiting_dialog_holds_up_no_other_request(site, wrap, gpg):
    answered = site.rig.home.path / f"answered-{site.id}"
    wrap(gpg, f'until [ -e "{answered}" ]; do sleep 0.02; done; exec "$REAL" "$@"')
    site.host.send("get", **site.request())
    assert len(site.list()) == 1
    answered.touch()
    assert site.host.receive()["kind"] == "confirm"


def test_a_store_elsewhere_is_found_by_a_browser_that_lacks_the_variable(site, home):
    store = home.path / "my 'store'"
    shutil.copytree(site.rig.store / "web" / site.id, store / site.id)
    variables = [f"PASSWORD_STORE_DIR={store}", f"GNUPGHOME={site.rig.home.path}/.gnupg"]
    home.run("env", *variables, "clipaha-host", "install", "--browser=firefox", "--manager=pass")
    (store / ".gpg-id").write_text("test@example.test\n")
    with Host(home) as host:
        elsewhere = Site(site.rig, host)
        elsewhere.origin, elsewhere.key = site.origin, f"{site.id}/Ann"
        elsewhere.sign_in()
        assert elsewhere.get()["hash"] == HASH


def test_a_long_listing_is_cut_to_fit_one_frame(site):
    folder = site.rig.store / "web" / site.id
    for number in range(3000):
        (folder / f"{number}{'ü' * 120}.gpg").touch()
    assert len(site.list()) == 100
    site.rig.git("clean", "--force")


@pytest.mark.parametrize("other_id", ["{}/x", "device:" + "0" * 32])
def test_http_is_refused_under_any_other_id_too(site, other_id):
    site.sign_in()
    forged = {"origin": f"http://{site.id}", "id": other_id.format(site.id)}
    with pytest.raises(Refused, match="https-only"):
        site.get(confirmed=True, **forged)
    with pytest.raises(Refused, match="https-only"):
        site.save(**forged)
    pending = site.save()["key"]
    with pytest.raises(Refused, match="https-only"):
        site.get(key=pending, confirmed=True, **forged)
    assert site.get(key=pending)["password"] == NEW_PASSWORD


def test_an_entry_named_user_at_site_is_listed_and_signs_in(site):
    site.key = site.rig.insert(f"ann@{site.id}", b"secret\n")
    site.rig.insert(f"shop.test/bob@{site.id}", b"the shop's\n")
    assert {entry["username"] for entry in site.list()} == {"Ann", "ann"}
    answer = site.get(confirmed=True)
    assert (answer["username"], answer["password"]) == ("ann", "secret")


def test_an_entry_is_listed_by_its_login_and_decrypted_once_for_that(site, wrap, gpg):
    def listed():
        return {entry["key"]: entry["username"] for entry in site.list()}[work]

    work = site.rig.insert(f"{site.id}/work", b"secret\nlogin: a.smith\n")
    site.rig.lock()
    site.rig.unlock()
    # The pinentry would answer now, but a listing never calls on it.
    assert listed() == "work"
    site.get()
    assert listed() == "a.smith"
    site.rig.insert(work, b"secret\nlogin: a.jones\n")
    assert listed() == "a.jones"
    log = site.rig.home.path / f"calls-{site.id}"
    wrap(gpg, f'touch "{log}"; exec "$REAL" "$@"')
    assert listed() == "a.jones"
    assert not log.exists()
