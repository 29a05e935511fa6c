"""KeePassXC on its own default settings, with a user who answers each of its dialogs."""

import select
import stat
from contextlib import closing

import pytest
from host_home import Home, Host, Refused, until
from host_site import NEW_HASH, NEW_PASSWORD, Site, Warned
from rig_keepassxc import KeePassRig

pytestmark = pytest.mark.needs("keepassxc", "Xvfb", "xdotool")

ACCESS, UPDATE, DELETE = "Access Request", "Update Entry", "Delete entry"
NO = ["Escape"]
NEVER = ["shift+Tab", "space", "Escape"]
SITES = [f"site{number}.com" for number in range(8)]


class User:
    """Stands in for the host's client, and answers the dialogs that each request raises."""

    def __init__(self, rig, host):
        self.rig, self.host = rig, host
        self.asks_about_new_entries = rig.version >= (2, 7, 11)
        # The box Remember comes before the button that allows access.
        self._yes = {ACCESS: ["shift+Tab", "space", "Return"], DELETE: ["alt+y"]}
        # Save has no key of its own, and later versions start on Cancel.
        self._yes[UPDATE] = ["Tab", "space"] if rig.version >= (2, 7, 5) else ["space"]
        self.will_decline()

    def call(self, action, **fields):
        self.host.send(action, **fields)
        while not select.select([self.host.process.stdout], [], [], 0.05)[0]:
            for title in self._yes:
                if windows := self._windows(title):
                    self._answer(title, windows[0])
        return self.host.receive()

    def _windows(self, title):
        search = ["xdotool", "search", "--onlyvisible", "--name", title]
        return self.rig.home.run(*search, check=False).stdout.split()

    def _answer(self, title, window):
        self.seen.append(title)
        declined = (title, self.seen.count(title)) == self.declined
        self.rig.answer(title, *(self.refusal if declined else self._yes[title]))
        until(lambda: window not in self._windows(title))

    def will_decline(self, title=None, number=1, keys=NO):
        """Counts dialogs afresh, and will answer yes to all but this one."""
        self.declined, self.refusal, self.seen = (title, number), keys, []

    def access_to_new(self, entries):
        return [ACCESS] * entries if self.asks_about_new_entries else []


@pytest.fixture(scope="module")
def connected():
    seeded = [(f"https://{name}", "Ann") for name in SITES]
    with (
        closing(Home()) as home,
        closing(KeePassRig(home, seeded, trusting=False)) as rig,
        Host(home) as host,
    ):
        assert host.problem("keepassxc", "https://a.com") == "not-connected"
        host.send("unlock", manager="keepassxc", masterPassword="")
        rig.answer("association", "Escape")
        with pytest.raises(Refused, match="denied"):
            host.receive()
        host.send("unlock", manager="keepassxc", masterPassword="")
        rig.answer("association", "Return", text="Clipaha")
        host.receive()
        assert stat.S_IMODE(home.settings.stat().st_mode) == 0o600
        yield User(rig, host), iter(SITES)


@pytest.fixture
def unseen(connected):
    """A site whose entry KeePassXC has never shown to a browser."""
    user, names = connected
    user.will_decline()
    site = Site(user.rig, user)
    site.id = next(names)
    site.origin = f"https://{site.id}"
    return site


@pytest.fixture
def site(unseen):
    unseen.key = unseen.key_of("Ann")
    assert unseen.host.seen == [ACCESS]
    unseen.host.will_decline()
    return unseen


def test_a_denied_entry_is_not_listed(unseen):
    unseen.host.will_decline(ACCESS)
    assert unseen.list() == []


def test_a_clean_change_asks_three_times_and_never_names_the_real_entry_for_deletion(site):
    user = site.host
    site.sign_in()
    saved = site.save()
    assert user.seen == user.access_to_new(2)
    (title,) = (title for title, name in site.rig.titles_and_usernames() if site.key in name)
    assert title == "unconfirmed.clipaha.invalid"

    user.will_decline()
    site.settle(saved)
    assert site.get()["hash"] == NEW_HASH
    assert user.seen == [UPDATE, UPDATE, DELETE]


def test_a_registration_asks_once(site):
    user = site.host
    site.settle(site.save(key=None, username="bob"))
    assert site.get(key=site.key_of("bob"))["hash"] == NEW_HASH
    assert user.seen == [*user.access_to_new(1), UPDATE, *user.access_to_new(1)]


def test_no_to_the_update_keeps_both_passwords(site):
    saved = site.save()
    site.host.will_decline(UPDATE)
    with pytest.raises(Refused, match="KeePassXC did not update the entry") as refusal:
        site.settle(saved)
    assert refusal.type is Refused
    assert site.passwords() == {"seeded", NEW_PASSWORD}
    site.settle(saved)
    assert site.passwords() == {NEW_PASSWORD}


def test_no_to_the_record_still_finishes_the_change(site):
    site.sign_in()
    saved = site.save()
    site.host.will_decline(UPDATE, 2)
    with pytest.raises(Warned, match="did not save Clipaha's record"):
        site.settle(saved)
    assert site.rig.passwords(site.origin) == [["Ann", NEW_PASSWORD]]
    assert site.get(confirmed=True)["password"] == NEW_PASSWORD


def test_no_to_the_deletion_is_a_finished_change_that_is_not_asked_about_again(site):
    saved = site.save()
    site.host.will_decline(DELETE)
    with pytest.raises(Warned, match="KeePassXC kept the entry marked unconfirmed"):
        site.settle(saved)
    assert (site.get()["hash"], site.get()["ticket"], site.pending()) == (NEW_HASH, None, [])


@pytest.fixture
def asking_about_new_entries(connected):
    if not connected[0].asks_about_new_entries:
        pytest.skip("KeePassXC asks about an entry that a browser has made only from 2.7.11")


@pytest.mark.usefixtures("asking_about_new_entries")
def test_a_denied_record_is_not_added_again(site):
    site.host.will_decline(ACCESS, keys=NEVER)
    with pytest.raises(Warned, match="access to it was denied"):
        site.sign_in()
    assert site.ticket() is site.ticket() is None
    assert sum(site.key in title for title, _ in site.rig.titles_and_usernames()) == 1


@pytest.mark.usefixtures("asking_about_new_entries")
def test_a_denied_new_password_is_not_given_to_the_site(site):
    site.host.will_decline(ACCESS, keys=NEVER)
    with pytest.raises(Refused, match=r"denied: .* delete any entry marked \(unconfirmed 2"):
        site.save()
    site.settle(site.save())
    assert site.get()["hash"] == NEW_HASH
