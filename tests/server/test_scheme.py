import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import clipaha
from clipaha._cli.main import main
from clipaha._internal.scheme import hashing
from clipaha._internal.scheme.credential import read_credential, write_credential
from clipaha._internal.scheme.hashing import verifier
from clipaha._internal.scheme.text import canonical_username
from clipaha._internal.server.records import write_record

VECTORS = json.loads((Path(__file__).parent.parent / "vectors.json").read_text())
ALICE = VECTORS["hashes"][0]
ARGUMENTS = ("id", "username", "password", "level", "text")


@pytest.mark.parametrize("vector", VECTORS["hashes"], ids=lambda vector: vector["hash"][:8])
def test_hash_vectors(vector):
    username = canonical_username(vector["username"], vector["text"])
    assert username == vector["canonical_username"]
    assert hashing.salt(vector["id"], username).hex() == vector["salt"]
    assert clipaha.hash(**{name: vector[name] for name in ARGUMENTS}) == vector["hash"]
    assert verifier(vector["hash"]) == vector["verifier"]


@pytest.mark.parametrize("vector", VECTORS["credentials"], ids=lambda vector: vector["purpose"])
def test_credential_and_record_vectors(vector):
    parts = {key: vector[key] for key in vector.keys() - {"credential", "salt", "record"}}
    parts["aliases"] = {each["username"]: each["hash"] for each in vector.get("aliases", [])}
    assert write_credential(**parts) == vector["credential"]
    read = read_credential(vector["credential"])
    assert (read.previous, read.plaintext) == (vector.get("previous", {}), vector.get("plaintext"))
    hashes = {read.name: read.hash, **read.aliases}
    assert write_record(hashes, read.level, bytes.fromhex(vector["salt"])) == vector["record"]


def test_username_vectors():
    for vector in VECTORS["usernames"]:
        assert canonical_username(vector["typed"]) == vector["canonical"]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("username", name) for name in VECTORS["refused_usernames"]),
        *((field, bad) for field in ARGUMENTS for bad in ("", None, b"x", ["x"], "\ud800")),
        ("id", "é" * 128),
        ("username", "a" * 1025),
        ("username", "\ufdfa" * 40),
        ("username", "a" + "\u0316\u0301" * 500_000),
        ("username", "\u0344" * 1024 + "\u0f73" * 1024),
        ("password", "\u0344" * 4096 + "\u0f73" * 4096),
        ("password", "a" * 4097),
        ("level", "Medium"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_bad_input_names_the_field_before_any_hashing(monkeypatch, field, value):
    monkeypatch.delattr(hashing, "hash_secret_raw")
    with pytest.raises(clipaha.ClipahaError, match=field) as raised:
        clipaha.hash(**{"id": "a.test", "username": "ann", "password": "x", field: value})
    assert (raised.value.code, raised.value.field) == ("invalid-input", field)


def test_limits_are_measured_on_the_canonical_text():
    assert canonical_username(" " + "e\u0301" * 512) == "é" * 512


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_too_little_memory_is_named():
    program = """
import resource, clipaha
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
try:
    clipaha.hash(id="a.test", username="ann", password="x", level="ultra")
except clipaha.ClipahaError as error:
    print(error.code, error)
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.startswith("out-of-memory Level ultra needs 2016 MiB")


@pytest.mark.parametrize(
    "hash", [None, "", "a" * 63, "a" * 66, "g" * 64, "aa " * 21 + "a", "٠" * 64]
)
def test_a_malformed_hash_is_refused(hash):
    with pytest.raises(clipaha.ClipahaError, match="The hash "):
        clipaha.verify(hash, None)


def command(*flags, input):
    flags = ["hash", "--id", "example.com", "--username", " Alice", "--level", "low", *flags]
    return CliRunner().invoke(main, flags, input=input)


def test_the_installed_command_hashes_standard_input():
    flags = ["--id=example.com", "--username=Alice", "--level=low"]
    output = subprocess.check_output(
        ["clipaha", "hash", *flags], input=ALICE["password"], text=True
    )
    assert output == ALICE["hash"] + "\n"


@pytest.fixture
def hashed(monkeypatch):
    """The passwords that the command hashes."""
    passwords = []
    monkeypatch.setattr(
        hashing, "hash", lambda password, **_: passwords.append(password) or ALICE["hash"]
    )
    return passwords


@pytest.mark.parametrize("saved", ["{}", "{}\n", "{}\r\n", "\ufeff{}\r\n", "{}\n\n"])
def test_the_command_drops_only_the_line_ending_and_bom(hashed, saved):
    assert command(input=saved.format(" £5 ").encode()).exit_code == 0
    assert hashed == [" £5 "]


def test_the_command_prints_what_a_program_posts(hashed):
    site = clipaha.Site("example.com", "low")
    new = command("--output=new-credential", input="x").output.strip()
    current = command("--output=credential", input="x").output.strip()
    record = site.new_record(new, names=["alice"])
    assert site.check(current, record, names=["alice"]) == record
    assert clipaha.verify(ALICE["hash"], record)
    assert site.read(current).purpose == "current"


def test_the_command_prints_what_a_server_stores(hashed):
    assert command("--output=verifier", input="x").output == ALICE["verifier"] + "\n"
    assert command("--output=record", input="x").output == f"clipaha1$low${ALICE['verifier']}\n"


@pytest.mark.parametrize(
    ("input", "fault"),
    [
        (b"", "is empty"),
        (b"one\ntwo\n", "must be one line"),
        ("£5".encode("latin-1"), "is not UTF-8"),
        ("word".encode("utf-16-le"), "must be one line of UTF-8"),
        (b"a" * 1_000_000, "is longer than 4096 bytes"),
    ],
    ids=lambda value: value[:12],
)
def test_the_command_names_what_is_wrong_with_its_input(input, fault):
    result = command(input=input)
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"The password {fault}" in result.stderr


def test_the_prompt_does_not_echo():
    pty = pytest.importorskip("pty")
    flags = ["hash", "--id=example.com", "--username=alice", "--level=low"]
    terminal, line = pty.openpty()
    streams = {"stdin": line, "stdout": subprocess.PIPE, "stderr": line}
    with (
        open(terminal, "r+b", buffering=0) as screen,
        open(line, "wb", buffering=0) as tty,
        subprocess.Popen(["clipaha", *flags], **streams, start_new_session=True) as process,
    ):
        shown = b""
        while not shown.endswith(b"Password: "):
            shown += screen.read(1)
        screen.write(ALICE["password"].encode() + b"\n")
        assert process.stdout.read().decode().strip() == ALICE["hash"]
        tty.write(b"end")
        while not shown.endswith(b"end"):
            shown += screen.read(1)
    assert b"horse" not in shown
