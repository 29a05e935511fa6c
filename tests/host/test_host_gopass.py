"""gopass. Where the real one is not installed, a script over pass answers its four commands."""

import shutil
import subprocess
from contextlib import closing

import pytest
from host_home import Home, Host, Refused
from host_site import HASH, NEW_HASH, NEW_PASSWORD, PASSWORD
from rig_pass import CANCEL, PassRig

pytestmark = pytest.mark.needs("pass", "gpg")

STAND_IN = r"""
cd "$HOME/.password-store" || exit 1
for name; do :; done
case "$*" in
  "ls --flat") find . -name '*.gpg' | sed 's|^\./||; s|\.gpg$||';;
  "show --noparsing --unsafe --alsoclip=false -- "*) gpg $GOPASS_GPG_OPTS --decrypt "$name.gpg";;
  "insert -- "*) [ ! -e "$name.gpg" ] && pass insert --multiline -- "$name";;
  "insert --force -- "*) pass insert --multiline --force -- "$name";;
  "rm --force -- "*) pass rm --force -- "$name";;
  *) exit 1;;
esac
"""


def has_real_gopass():
    """Debian's package of this name is another program, which has no `mounts`."""
    found = shutil.which("gopass")
    return found and b"mounts" in subprocess.run([found, "--help"], capture_output=True).stdout


@pytest.fixture(scope="module")
def running_gopass():
    with closing(Home()) as home, closing(PassRig(home)) as rig:
        rig.name = "gopass"
        if not has_real_gopass():
            home.wrap("gopass", STAND_IN)
        home.install("--manager=gopass")
        with Host(home) as host:
            yield rig, host


@pytest.fixture
def manager():
    return "gopass"


def test_lists_signs_in_and_writes_back(site):
    site.key = site.rig.insert(f"{site.id}/work", b"secret\n---\nlogin: 'a.smith'\n")
    site.get()
    assert [entry["username"] for entry in site.list()] == ["a.smith", "Ann"]
    site.sign_in()
    assert site.get()["hash"] == HASH
    assert site.rig.show(site.key).startswith(b"secret\n---\nlogin: 'a.smith'\nclipaha: v1.")


def test_the_released_extension_is_told_nothing_of_it(site):
    assert site.host.call("list", origin=site.origin) == {"entries": [], "managers": []}


def test_a_folder_is_no_entry(site):
    with pytest.raises(Refused, match="not-found"):
        site.get(key=f"web/{site.id}")


def test_a_change_is_rejected_and_then_accepted(site):
    site.settle(site.save("rejected"), accepted=False)
    saved = site.save()
    assert site.passwords() == {PASSWORD, NEW_PASSWORD}
    site.settle(saved, accepted=True)
    assert (site.passwords(), site.get()["hash"]) == ({NEW_PASSWORD}, NEW_HASH)


def test_a_refused_write_is_reported(site):
    (site.rig.store / site.key).with_name(".gpg-id").write_text("0" * 40 + "\n")
    with pytest.raises(Refused, match="gopass did not save the new password"):
        site.save()
    assert site.passwords() == {PASSWORD}


def test_a_cancelled_passphrase_is_denied(site):
    site.rig.lock(answer=CANCEL)
    try:
        with pytest.raises(Refused, match="denied"):
            site.get()
    finally:
        site.rig.unlock()


def test_another_program_of_the_same_name_is_no_manager(home):
    home.wrap("gopass", "exit 1")
    home.install("--manager=gopass")
    with Host(home) as host:
        assert host.problem("gopass", managers=["gopass"]) == "not-installed"
