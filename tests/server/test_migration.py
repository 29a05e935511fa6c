"""Adopting a user table, and raising the level."""

import csv

import bcrypt
import pytest
from click.testing import CliRunner
from demo_site import ANN, BOB, HASH, LEGACY, NEW_HASH, WRONG_HASH
from sqlalchemy import text

from clipaha import ClipahaError, verify
from clipaha._cli.main import main
from clipaha._cli.tables.csv_export import Row, iter_rows
from clipaha._internal.server import old_formats
from clipaha._internal.server.records import make_record
from clipaha_demo import __main__ as demo_cli
from clipaha_demo.storage import sessions

PASSWORD = LEGACY["password"]
RECORDS = [item["record"] for item in LEGACY["records"]]
PBKDF2, ARGON2 = RECORDS[0], RECORDS[5]


def write_table(folder, rows, encoding="utf-8"):
    path = folder / "users.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows([("Email ", "password"), *rows])
    return str(path)


def demo_command(demo, *arguments):
    return CliRunner().invoke(demo_cli.main, ["--data", str(demo.settings.data), *arguments])


@pytest.mark.parametrize("item", LEGACY["records"], ids=lambda item: item["record"][:20])
def test_a_legacy_record_verifies_once_and_becomes_a_verifier(demo, item):
    demo.add_user(record=item["record"])
    browser = demo.browser()
    assert demo.user().kind == item["format"]
    assert "data-clipaha-plaintext" in browser.get("/login").text
    assert browser.login(plaintext=PASSWORD + "x").status_code == 401
    assert browser.login(plaintext=PASSWORD).status_code == 303
    assert demo.user().kind == "low" and verify(HASH, demo.user().record)
    assert "data-clipaha-plaintext" not in browser.get("/login").text
    assert browser.login(hash=WRONG_HASH, plaintext=PASSWORD).status_code == 401
    assert browser.login().status_code == 303


def test_bcrypt_still_ignores_what_follows_72_bytes():
    record = bcrypt.hashpw(("é" * 36).encode(), bcrypt.gensalt(4)).decode()
    assert old_formats.verify(record, "é" * 50)


@pytest.mark.parametrize(
    "record",
    [
        PBKDF2[:-5],
        PBKDF2.replace("$2000$", "$0$"),
        PBKDF2.replace("$2000$", f"${10**30}$"),
        "scrypt:3:8:1$salt$00",
        f"scrypt${2**40}$salt$8$1$AAAA",
        "$argon2id$v=19$m=1,t=1,p=1$AAAA$AAAA",
        "$2b$99$" + "." * 53,
        "md5$salt$" + "0" * 32,
    ],
)
def test_a_damaged_record_matches_nothing(record):
    assert not old_formats.verify(record, PASSWORD)


def test_without_plaintext_a_legacy_user_moves_by_reset(open_demo):
    demo = open_demo(plaintext=False)
    demo.add_user(record=PBKDF2)
    browser = demo.browser()
    assert "data-clipaha-plaintext" not in browser.get("/login").text
    assert browser.login(plaintext=PASSWORD).status_code == 401
    browser.post(demo.reset_link(), hash=HASH)
    assert browser.login().status_code == 303


def test_raising_the_level_locks_nobody_out(demo):
    earlier = demo.signed_in()
    demo.add_user(BOB)
    demo.restart(level="high", raise_level=True)
    browser = demo.browser()
    assert 'data-clipaha-previous-levels="low"' in browser.get("/login").text
    assert "previous-levels" not in browser.get("/register").text
    assert browser.login(hash=NEW_HASH, previous={"low": WRONG_HASH}).status_code == 401
    assert demo.user().kind == "low"
    for name in (ANN, BOB):
        assert browser.login(name, NEW_HASH, previous={"low": HASH}).status_code == 303
        assert demo.user(name).kind == "high" and verify(NEW_HASH, demo.user(name).record)
    assert browser.login(hash=WRONG_HASH, previous={"low": HASH}).status_code == 401
    assert "previous-levels" not in browser.get("/login").text
    assert earlier.copy().is_signed_in()


def test_a_registration_from_before_the_raise_still_works(demo):
    browser = demo.browser()
    browser.register()
    demo.restart(level="medium", raise_level=True)
    browser = browser.copy()
    browser.get(demo.link())
    assert browser.login(hash=NEW_HASH, previous={"low": HASH}).status_code == 303


@pytest.mark.parametrize(
    ("record", "proof"),
    [(PBKDF2, {"plaintext": PASSWORD}), (make_record(HASH, "low"), {"previous": {"low": HASH}})],
    ids=["format", "level"],
)
def test_an_upgrade_waits_for_the_second_factor(open_demo, record, proof):
    demo = open_demo(level="medium")
    code, _ = demo.signed_in().turn_on_totp()
    kind = old_formats.identify(record) or "low"
    with demo.site.db.begin() as db:
        db.execute(text("UPDATE users SET record = :r, kind = :k"), {"r": record, "k": kind})
    assert demo.browser().login(hash=NEW_HASH, **proof).status_code == 401
    assert demo.user().record == record
    assert demo.browser().login(hash=NEW_HASH, code=code(1), **proof).status_code == 303
    assert demo.user().kind == "medium" and verify(NEW_HASH, demo.user().record)


def test_an_upgrade_commits_with_its_login_or_not_at_all(demo, monkeypatch):
    demo.add_user(record=PBKDF2)
    monkeypatch.delattr(sessions, "create")
    with pytest.raises(AttributeError):
        demo.browser().login(plaintext=PASSWORD)
    assert demo.user().record == PBKDF2


def test_import_and_status(demo, tmp_path):
    rows = [("Ann@Example.com ", ARGON2), (), ("bob", f" {PBKDF2} "), ("sso", "!unusable")]
    table = write_table(tmp_path, rows, "utf-8-sig")
    assert demo_command(demo, "import", table).output == "Imported 3 users.\n"
    assert "2 of 3 users are still to move to low." in demo_command(demo, "status").output
    assert demo.browser().login(plaintext=PASSWORD).status_code == 303
    assert demo.browser().login("sso", plaintext=PASSWORD).status_code == 401
    status = " ".join(demo_command(demo, "status").output.split())
    assert status == "1 django-pbkdf2 1 low 1 none 1 of 3 users are still to move to low."


def test_clashing_names_are_reported_first_and_nothing_is_imported(demo, tmp_path):
    rows = [("bob", "md5$x$y"), ("Ann", PBKDF2), ("", PBKDF2), ("ann", PBKDF2), ("eve", PBKDF2)]
    table = write_table(tmp_path, rows)
    audit = CliRunner().invoke(main, ["audit", table])
    problems = audit.output.splitlines()[:3]
    assert problems[0].startswith("'Ann' (line 3) and 'ann' (line 5) become the same name")
    assert problems[1].startswith("Line 2: The record is in no known format.")
    assert problems[2] == "Line 4: The username is empty."
    imported = demo_command(demo, "import", table)
    assert imported.output.splitlines()[1:] == problems
    assert (audit.exit_code, imported.exit_code, demo.rows("users")) == (1, 1, [])


def test_an_audit_counts_the_users_who_could_not_sign_in(tmp_path):
    rows = [("ann", PBKDF2), ("Bob", PBKDF2), ("Eve", make_record(HASH, "high"))]
    audit = CliRunner().invoke(main, ["audit", write_table(tmp_path, rows)])
    assert audit.exit_code == 1
    assert audit.output.splitlines()[:2] == [
        "Names that cannot sign in unless the site has typed names (--typed-names): 2, "
        "first on line 3.",
        "Records above medium, to which they cannot be lowered: 1, first on line 4.",
    ]
    assert CliRunner().invoke(main, ["audit", write_table(tmp_path, rows[:1])]).exit_code == 0


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ((ANN.upper(), PBKDF2), "already has an account"),
        (("x", make_record(HASH, "high")), "above"),
    ],
)
def test_an_import_overwrites_and_strands_nobody(demo, tmp_path, row, fault):
    demo.add_user()
    before = demo.rows("users")
    assert fault in demo_command(demo, "import", write_table(tmp_path, [(BOB, PBKDF2), row])).output
    assert demo.rows("users") == before


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b"", "first line with a column named username or email"),
        (b"username,pw\nann,x\n", "column named password"),
        (b"username,password,password\n", "two columns named password"),
        (f"username,password\nann,{ARGON2}\n".encode(), "4 cells on line 2"),
        (b'username,password\n"ann,x\n', "not valid CSV"),
        ("username,password\nzoë,!\n".encode("cp1252"), "not UTF-8"),
        ("username,password\n".encode("utf-16"), "not UTF-8"),
        (b"username,password\nann,!\0\n", "NUL character on line 2"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(tmp_path, content, fault):
    (tmp_path / "users.csv").write_bytes(content)
    result = CliRunner().invoke(main, ["audit", str(tmp_path / "users.csv")])
    assert result.exit_code == 1
    assert fault in result.stderr


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_table_as_a_spreadsheet_saves_it(tmp_path, delimiter):
    content = f'\ufeffEmail{delimiter}Password\r\nzoë{delimiter}"{ARGON2}"\r\n{delimiter}\r\n'
    (tmp_path / "users.csv").write_bytes(content.encode())
    assert list(iter_rows(tmp_path / "users.csv")) == [Row(2, "zoë", ARGON2)]


def test_a_table_over_a_gibibyte_is_refused_unread(tmp_path):
    with (tmp_path / "users.csv").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(ClipahaError, match="1 GiB"):
        list(iter_rows(tmp_path / "users.csv"))


@pytest.mark.parametrize("delimiter", ";\t")
def test_blank_lines_above_the_header_do_not_hide_the_delimiter(tmp_path, delimiter):
    (tmp_path / "users.csv").write_text(f"\n \nemail{delimiter}password\nann{delimiter}!\n")
    assert list(iter_rows(tmp_path / "users.csv")) == [Row(4, "ann", "!")]


@pytest.mark.parametrize(
    ("column", "on", "off"),
    [("is_active", "1", "0"), ("is_active", "t", "f"), ("Active", "TRUE", " False")],
)
def test_an_import_does_not_revive_a_deactivated_account(demo, tmp_path, column, on, off):
    table = tmp_path / "users.csv"
    table.write_text(f"username,password,{column}\nann,{PBKDF2},{on}\nbob,{PBKDF2},{off}\n")
    refusal = demo_command(demo, "import", str(table)).output.splitlines()[1:]
    assert refusal == ["Line 3: The account is deactivated. Delete the line, or mark it active."]
    assert demo.rows("users") == []
