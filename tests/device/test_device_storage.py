"""The board's files: first boot, stored formats, damage and power cuts."""

import json
import re

import pytest
from click import ClickException
from deploy.accounts import ACCOUNTS_FILE, Accounts
from deploy.settings import SETTINGS_FILE
from deploy.unix import free_port
from device_support import HASH, HERE, OTHER_HASH, Device, run_micropython, sample_accounts

pytestmark = pytest.mark.needs("micropython")

FIXTURES = HERE.parent / "fixtures/device"
GOOD = bytes(sample_accounts())


def id_of(folder):
    with Device(folder) as device:
        assert device.register(code="").status == 403
        return re.search('data-clipaha="(device:[0-9a-f]{32})"', device.ask("/").text)[1]


def test_a_device_makes_its_own_id_once(tmp_path):
    assert id_of(tmp_path / "a") == id_of(tmp_path / "a") != id_of(tmp_path / "b")


def test_the_files_of_version_1_open_on_the_board_and_on_the_computer(tmp_path):
    stored = (FIXTURES / "accounts-v1.bin").read_bytes()
    accounts = Accounts.parse(stored)
    assert (accounts.level, accounts.names(b"T")) == ("high", ["bot"])
    assert bytes(accounts) == stored

    port = free_port(0)
    settings = (FIXTURES / "settings-v1.json").read_bytes().replace(b": 80,", b": %d," % port)
    with Device(tmp_path, files={ACCOUNTS_FILE: stored, SETTINGS_FILE: settings}) as device:
        device.port = port
        page = device.ask("/", Host="lamp.local").text
        assert f'data-clipaha="{accounts.id}" data-clipaha-level="high"' in page
        assert accounts.id == "device:000102030405060708090a0b0c0d0e0f"
        for name, secret in (("admin", HASH), ("иван", OTHER_HASH), ("bot", b"t" * 32)):
            assert device.login(name, secret).status == 303
        assert device.register().status == 200
    assert Accounts.parse(device.stored).names(b"P") == ["admin", "иван", "bob"]


@pytest.mark.parametrize(
    "stored",
    [
        b"",
        GOOD[:30],
        GOOD[:-1],
        GOOD + b"\r\n",
        b"CLPD\2" + GOOD[5:],
        GOOD[:21] + b"\4" + GOOD[22:],
    ],
    ids=["empty", "cut header", "cut record", "longer", "newer", "unknown level"],
)
def test_an_unreadable_accounts_file_is_named_and_left_alone(start_device, stored):
    device = start_device(files={ACCOUNTS_FILE: stored})
    assert "clipaha-accounts is damaged, or from a newer release" in device.log
    assert device.stored == stored
    with pytest.raises(ClickException, match="damaged, or from a newer release"):
        Accounts.parse(stored)


def test_newer_settings_are_refused(start_device):
    device = start_device(files={SETTINGS_FILE: json.dumps({"version": 2}).encode()})
    assert "clipaha-settings.json is from a newer release" in device.log


def test_a_failed_write_keeps_the_old_password(start_device, tmp_path):
    (tmp_path / f"{ACCOUNTS_FILE}.new").mkdir()
    device = start_device()
    assert device.ask("/password", device.proof(new_secret=OTHER_HASH)).status == 500
    assert device.login().status == 303


def test_a_power_cut_at_any_write_leaves_the_old_file_or_the_new(tmp_path):
    cuts = int(run_micropython(tmp_path, (HERE / "board/power_cuts.py").read_text()))
    assert cuts > 500
