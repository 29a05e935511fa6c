"""The maker's files, as editors really save them."""

import json
import shutil

import pytest
from click import ClickException
from deploy.app import app_files
from deploy.firmware import PORT
from deploy.settings import read_settings

CLEAN = 'ssid = "Café"\npassword = " p#ss word "\nname = "lamp"\nlevel = "high"\n'


def read(tmp_path, content):
    path = tmp_path / "settings.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_settings(path)


def test_the_example_is_valid():
    assert read_settings(PORT / "example/settings.toml").level == "medium"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", " \t\n\n"),
        CLEAN.rstrip(),
        CLEAN.replace("lamp", "Lamp"),
    ],
    ids=["clean", "BOM", "CRLF", "spaces", "no last newline", "capital"],
)
def test_settings_saved_again_mean_the_same(tmp_path, content):
    settings = read(tmp_path, content)
    assert settings.level == "high"
    assert json.loads(settings.for_board()) == {
        "version": 1,
        "ssid": "Café",
        "password": " p#ss word ",
        "names": ["lamp", "lamp.local"],
        "port": 80,
        "session_seconds": 3600,
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (CLEAN.replace('"Café"', "“Café”"), "line 1"),
        (CLEAN.replace("ssid", "SSID"), "SSID is not one of ssid, password"),
        ("", "ssid must be"),
        ('ssid = "a"\npassword = 12345678', "password must be .* in quotes"),
        ('ssid = "a"\npassword = "p#ss"', "password must be 8 to 64"),
        (CLEAN.replace("high", "extreme"), "level must be one of"),
        (CLEAN.replace("lamp", "my lamp"), "name must be"),
        (CLEAN + 'aliases = "lamp.home"', "aliases must be a list"),
        (CLEAN + "port = true", "port must be"),
        (CLEAN + "session_minutes = 0", "session_minutes must be"),
        (CLEAN + "#" * 4096, "exceeds 4096 bytes"),
        ("aliases = " + "[" * 2000, "nested too deeply"),
    ],
    ids=lambda value: ascii(value[-24:]),
)
def test_bad_settings_name_their_cause_and_quote_no_password(tmp_path, content, cause):
    with pytest.raises(ClickException, match=cause) as refusal:
        read(tmp_path, content)
    assert "p#ss" not in refusal.value.message


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("main.py", b"def broken(:", "main.py does not compile"),
        ("status.html", b"\n" + b"x" * 257, "Line 2 of .* exceeds 256 bytes"),
        ("status.html", "é".encode("cp1252"), "not UTF-8"),
        ("clipaha_device.py", b"", "could replace"),
        ("clipaha.js", b"", "could replace"),
    ],
)
def test_a_bad_app_is_refused_before_the_board_is_touched(tmp_path, name, content, cause):
    app = shutil.copytree(PORT / "example", tmp_path / "app")
    (app / name).write_bytes(content)
    with pytest.raises(ClickException, match=cause):
        app_files(app)
