"""The deploy command, with the real mpy-cross and mpremote, through a pseudo-terminal."""

import json
import os
import re
import shutil
import subprocess
import sys
from unittest.mock import ANY

import pytest
from deploy.accounts import ACCOUNTS_FILE, Accounts
from deploy.app import APP_LIST
from deploy.firmware import PORT
from deploy.settings import SETTINGS_FILE
from deploy.unix import write_files
from device_support import HASH, Device, board_files, sample_accounts
from serial_board import SerialBoard

import clipaha
from clipaha._internal.scheme.hashing import verifier

pytestmark = pytest.mark.needs("micropython")

WIFI_PASSWORD = 'it\'s "🔑" \\ secret'
SETTINGS = f'ssid = "Café"\npassword = {json.dumps(WIFI_PASSWORD, ensure_ascii=False)}\n'


@pytest.fixture
def board(tmp_path):
    board = SerialBoard(tmp_path)
    yield board
    board.unplug()


@pytest.fixture
def used_board(board):
    """As a deployment leaves it, with the accounts admin and иван at level low."""
    stored = (PORT.parent.parent / "tests/fixtures/device/settings-v1.json").read_bytes()
    accounts = bytes(sample_accounts())
    write_files(board.flash, {**board_files(), SETTINGS_FILE: stored, ACCOUNTS_FILE: accounts})
    for name in ("network.mpy", "machine.mpy"):
        (board.flash / name).unlink()
    return board


def deploy(board, *arguments, settings=None, typed=""):
    """Returns the exit status and the output. With no terminal, passwords come from `typed`."""
    if settings:
        (board.firmware / "settings.toml").write_text(settings, encoding="utf-8")
        arguments += ("--settings", board.firmware / "settings.toml")
    result = subprocess.run(
        [sys.executable, "-m", "deploy", "--port", board.port, *arguments],
        env={**os.environ, "PYTHONPATH": str(PORT)},
        input=typed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        timeout=300,
    )
    assert "Traceback" not in result.stdout
    return result.returncode, result.stdout


def test_a_first_deployment_gives_a_working_device(board, tmp_path):
    (board.flash / "main.py").write_text("print('my old project')")
    status, output = deploy(
        board,
        *("--user", " Zoë ", "--token", "bot", "--setup-code"),
        settings=SETTINGS + 'level = "low"',
        typed="пароль £5\n" * 2,
    )
    assert status == 0, output
    assert output.endswith("Open http://127.0.0.1/\n")
    assert "secret" not in output and "пароль" not in output
    files = board.files()
    assert files["main.py.bak"] == b"print('my old project')"
    assert json.loads(files[SETTINGS_FILE])["password"] == WIFI_PASSWORD
    assert not [name for name in files if name.endswith(".new")]

    device_id = re.search("Id: (.*)", output)[1]
    token = bytes.fromhex(re.search("Token for bot.*: (.*)", output)[1])
    secret = clipaha.hash(id=device_id, username="zoë", password="пароль £5", level="low")
    assert token not in files[ACCOUNTS_FILE]
    del files[SETTINGS_FILE]
    with Device(tmp_path / "running", files=files) as device:
        assert f'data-clipaha="{device_id}" data-clipaha-level="low"' in device.ask("/").text
        assert device.login("zoë", bytes.fromhex(secret)).status == 303
        assert device.login("bot", token).status == 303
        assert device.register(code=re.search("Setup code.*: (.*)", output)[1]).status == 200


def test_deploying_another_app_keeps_the_id_accounts_and_wifi(used_board, tmp_path):
    before = used_board.files()
    app = shutil.copytree(PORT / "example", tmp_path / "app")
    (app / "sensor.py").write_bytes(b"\xef\xbb\xbfVALUE = 1\r\n")
    (app / "status.html").write_bytes("\ufeff<h1>Température</h1>\r\n".encode())
    status, output = deploy(used_board, "--app", app)
    assert status == 0, output
    after = used_board.files()
    assert {name for name in after if after[name] != before.get(name)} == {
        APP_LIST,
        "sensor.mpy",
        "www/status.html",
    }
    assert after["www/status.html"] == "<h1>Température</h1>\n".encode()


def test_an_app_stays_until_another_is_given_and_then_leaves_nothing_behind(used_board, tmp_path):
    with_example = used_board.files()
    app = tmp_path / "app"
    app.mkdir()
    for name in "main.py", "sensor.py", "login.html", "style.css":
        (app / name).write_text("mine = 1")
    assert deploy(used_board, "--app", app)[0] == 0
    with_app = used_board.files()
    assert "www/status.html" not in with_app and with_app["www/login.html"] == b"mine = 1"

    status, output = deploy(used_board, "--token", "bot")
    assert status == 0 and "keeps its app" in output
    assert used_board.files() == {**with_app, ACCOUNTS_FILE: ANY}
    assert deploy(used_board, "--app", PORT / "example")[0] == 0
    assert used_board.files() == {**with_example, ACCOUNTS_FILE: ANY}


def test_a_main_that_is_on_no_list_is_backed_up_even_beside_accounts(used_board):
    (used_board.flash / APP_LIST).unlink()
    (used_board.flash / "main.py").write_text("mine = 1")
    assert deploy(used_board)[0] == 0
    assert used_board.files()["main.py.bak"] == b"mine = 1"


def test_a_forgotten_password_is_reset_and_an_account_removed(used_board):
    status, output = deploy(used_board, "--user", "ADMIN", "--remove", "Иван", typed="new\nnew\n")
    assert status == 0, output
    accounts = Accounts.parse(used_board.files()[ACCOUNTS_FILE])
    secret = clipaha.hash(id=sample_accounts().id, username="admin", password="new", level="low")
    assert accounts.by_name == {b"admin": (b"P", bytes.fromhex(verifier(secret)))}
    assert secret != HASH.hex()


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        ((), SETTINGS + 'level = "high"', "would lock out admin, иван"),
        (("--remove", "nobody"), None, "no account named nobody"),
        (("--token", "admin"), None, "another kind of account"),
        (("--user", "bob"), None, "Aborted"),
        (("--user", "x" * 65), None, "at most 64 bytes"),
        (("--user", " "), None, "empty"),
        ([f"--token=bot{number}" for number in range(15)], None, "holds 16 accounts"),
    ],
    ids=["level", "remove", "kind", "no password", "long name", "no name", "full"],
)
def test_a_refused_change_changes_nothing(used_board, arguments, settings, cause):
    before = used_board.files()
    status, output = deploy(used_board, *arguments, settings=settings)
    assert status != 0 and cause in output
    assert "Token for" not in output
    assert used_board.files() == before


def test_a_damaged_accounts_file_stops_the_deployment(used_board):
    (used_board.flash / ACCOUNTS_FILE).write_bytes(b"")
    before = used_board.files()
    status, output = deploy(used_board, settings=SETTINGS)
    assert status != 0 and "damaged" in output
    assert used_board.files() == before


def test_a_new_board_needs_settings(board):
    status, output = deploy(board)
    assert status != 0 and "Add --settings" in output
    assert board.files() == {}


def test_a_wifi_that_is_not_joined_is_reported(used_board):
    (used_board.firmware / "network.mpy").unlink()
    source = (PORT / "unix/network.py").read_text().replace("return True", "return False")
    # A clock without waits, or the command would take its 20 seconds.
    hurry = (
        "import sys\nclass Time:\n    sleep_ms = staticmethod(int)\nsys.modules['time'] = Time\n"
    )
    (used_board.firmware / "network.py").write_text(source + hurry)
    status, output = deploy(used_board, "--token", "bot")
    assert status != 0 and "has not joined the Wi-Fi" in output
    assert "Token for bot" in output


def test_a_missing_port_is_reported(board, tmp_path):
    board.port = str(tmp_path / "ttyUSB0")
    status, output = deploy(board)
    assert status != 0 and "Check the cable" in output
