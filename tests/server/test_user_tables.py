"""`clipaha audit` and the demo's `import`, on tables as people really have them."""

import base64
import hashlib
import hmac
import os
import re
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from itertools import pairwise

import bcrypt
import pytest
from click.testing import CliRunner
from demo_site import ANN, BOB, HASH, LEGACY, NEW_HASH
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import Engine, event

from clipaha._cli.main import main
from clipaha._cli.tables.csv_export import iter_rows
from clipaha._internal.server.records import make_record
from clipaha_demo import __main__ as demo_cli
from clipaha_demo.storage import database as storage
from clipaha_demo.storage import users

PASSWORD = LEGACY["password"]
RECORDS = [item["record"] for item in LEGACY["records"]]
PBKDF2, ARGON2 = RECORDS[0], RECORDS[5]


@pytest.fixture
def table(tmp_path):
    def write(content):
        (tmp_path / "users.csv").write_text(content, "utf-8")
        return tmp_path / "users.csv"

    return write


def audit(path, *flags, **options):
    return CliRunner().invoke(main, ["audit", str(path), *flags], **options)


def run_import(demo, path, *flags):
    settings = demo.settings
    where = f"--database={settings.database}" if settings.database else f"--data={settings.data}"
    return CliRunner().invoke(demo_cli.main, [where, *flags, "import", str(path)])


def many(count):
    return "username,password\n" + "".join(f"user{n},{PBKDF2}\n" for n in range(count))


@pytest.mark.parametrize(
    ("column", "on", "off"),
    [
        ("is_active", "WAHR", "FALSCH"),
        ("is_active", "VRAI", "FAUX"),
        ("is_active", "1.0", "0.0"),
        ("is_active", "1E+00", "0.00E+00"),
        ("active", "on", "off"),
        ("active", "Active", "inactive"),
        ("Is Active", "yes", "no"),
        ("isActive", "true", "false"),
        ("enabled", "1", "0"),
        ("Status", "active", "suspended"),
        ("is_disabled", "f", "t"),
        ("deleted_at", "", "2024-01-31"),
        ("locked_at", "null", "2024-01-31 10:00:00"),
        ("banned_until", "null", "2124-01-01 00:00:00+00"),
        ("banned_until", "2024-01-01 00:00:00.25+00", "infinity"),
        ("lockedUntil", "2024-01-01T00:00:00Z", "2124-01-01"),
        ("Suspended Until", "2024-01-01 00:00:00 UTC", "2124-01-01 00:00:00 UTC"),
    ],
)
def test_only_a_value_that_means_yes_is_active(table, column, on, off):
    path = table(f"username,password,{column}\nann,!,{on}\nbob,!,{off}\n")
    assert [row.active for row in iter_rows(path)] == [True, False]
    assert audit(path).exit_code == 0


@pytest.mark.parametrize("value", ["pending", "", "NULL", "2", "#N/A"])
def test_an_unknown_value_is_named(demo, table, value):
    path = table(f"username,password,Is Active\nann,!,{value}\n")
    for result in (audit(path), run_import(demo, path)):
        assert result.exit_code == 1
        assert f"Line 2: The column 'Is Active' says {value!r}" in result.output


@pytest.mark.parametrize("empty", ["", "NULL", "\\N"])
def test_an_empty_password_column_does_not_hide_a_full_one(table, empty):
    path = table(f"email,password,Password Hash\n{ANN},{empty},{PBKDF2}\n{BOB},!,{empty}\n")
    assert [row.record for row in iter_rows(path)] == [PBKDF2, "!"]


def test_a_table_with_no_record_at_all_is_refused(demo, table):
    path = table(f"email,password,pw_hash\n{ANN},,{PBKDF2}\n")
    assert "No line has a record" in run_import(demo, path).output


@pytest.mark.parametrize("record", [*RECORDS, make_record(HASH, "low")], ids=lambda text: text[:20])
def test_a_record_cut_at_any_width_is_reported(table, record):
    widths = range(32, len(record.rstrip("=")))
    for width in widths:
        if "argon2" in record and len(record[:width].rpartition("$")[2]) == 32:
            continue  # This is also a whole digest of 24 bytes.
        result = audit(table(f'username,password\nann,"{record[:width]}"\n'))
        assert (result.exit_code, "cut short" in result.output) == (1, True), width


@pytest.mark.parametrize(
    ("footer", "advice"),
    [("Total,", "if it is a footer"), ("Total,1", "no known format"), ("(1 row)", "is a footer")],
)
def test_a_footer_becomes_no_account(demo, table, footer, advice):
    path = table(f"username,password\nsso,\nann,{PBKDF2}\n{BOB},\n{footer}\n")
    for result in (audit(path), run_import(demo, path)):
        assert (result.exit_code, advice in result.output) == (1, True)
        assert re.findall(r"(?:^Line|cells on line) (\d)", result.output, re.M) == ["5"]
    assert demo.rows("users") == []


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        (f"a,{BOB},!\nb,{BOB.upper()},!", f"Lines 2 and 3 share the address {BOB!r}"),
        (f"{BOB},,!\nb,{BOB},!", "share the address"),
        ("a,n/a,!", "Line 2: The e-mail address is not one"),
        (f"a,{ANN},!", f"{ANN!r} already has an account"),
    ],
)
def test_an_address_must_lead_to_one_account(demo, table, rows, fault):
    demo.add_user()
    assert fault in run_import(demo, table(f"username,email,password\n{rows}\n")).output
    assert len(demo.rows("users")) == 1


def test_a_link_from_before_an_import_gives_no_mailbox_a_second_account(demo, table):
    demo.add_user(BOB)
    newcomer, bob = demo.browser(), demo.browser()
    newcomer.register(ANN)
    register_link = demo.link(ANN)
    bob.login(BOB)
    bob.post("/address", address=ANN, hash=HASH)
    address_link = demo.link(ANN)
    run_import(demo, table(f"username,email,password\nann,{ANN},!\n"))
    before = demo.rows("users")
    assert len(before) == 2
    assert newcomer.get(register_link).status_code == 303
    assert "an account of its own" in bob.post(address_link, hash=NEW_HASH).text
    assert demo.rows("users") == before


def test_without_plaintext_an_import_strands_nobody(open_demo, table, caplog):
    demo = open_demo(plaintext=False)
    header = "username,email,password\n"
    refused = run_import(demo, table(f"{header}ann,,{PBKDF2}\n"), "--no-plaintext")
    assert "Line 2: With --no-plaintext this user could never sign in" in refused.output
    imported = run_import(demo, table(f"{header}ann,{ANN},{PBKDF2}\n"), "--no-plaintext")
    assert "1 users must reset their password" in imported.stderr
    demo.restart()
    assert "must reset their password" in caplog.text
    demo.browser().post(demo.reset_link(), hash=HASH)
    assert demo.browser().login("ann").status_code == 303


@pytest.mark.parametrize("delimiter", [",", ";", "\t", ", "])
@pytest.mark.parametrize(
    "above",
    [
        'Users, as of Monday; "all\n\n',
        "sep=;\n",
        "#TYPE System.Data.DataRow\n",
        "# Columns: username, password and more\nEmail,,\n",
    ],
)
def test_lines_above_the_header_do_not_matter(table, above, delimiter):
    path = table(f'{above}username{delimiter}password\nann{delimiter}"{ARGON2}"\n')
    [row] = iter_rows(path)
    assert (row.line, row.username, row.record) == (above.count("\n") + 2, "ann", ARGON2)


@pytest.mark.parametrize(
    "content",
    [
        " username | password\n----------+---------\n ann      | !\n(1 row)\n",
        "username|password\nann|!\n(1 row)\n",
        "+------+\n| email | password |\n+------+\n",
    ],
)
def test_a_drawn_table_is_named_with_the_export_to_use(table, content):
    assert "drawn with | signs" in (output := audit(table(content)).stderr)
    assert "psql --csv" in output


def test_a_workbook_or_a_database_is_named_with_the_export_to_use(tmp_path):
    with zipfile.ZipFile(tmp_path / "users.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    with closing(sqlite3.connect(tmp_path / "site.db")) as db:
        db.execute("CREATE TABLE users (username, password)")
    assert "(.xlsx or .ods) or a ZIP file. Save it as CSV" in audit(tmp_path / "users.xlsx").stderr
    assert "sqlite3 -csv -header" in audit(tmp_path / "site.db").stderr


def test_importing_twice_prints_the_first_problems_and_a_count(demo, table):
    path = table(many(2500))
    assert run_import(demo, path).output == "Imported 2500 users.\n"
    lines = run_import(demo, path).output.splitlines()
    assert (len(lines), lines[-1]) == (22, "... and 2480 more, 2500 in all.")
    output = audit(table("username,password\n" + "ann,x\n" * 2500)).output
    assert "(line 6) and 2495 more become the same name" in output
    assert len(output) < 3000


@pytest.fixture
def between_batches(monkeypatch):
    """Runs a function once, when an import has committed some users and has more to add."""

    def install(demo, action):
        def sleep(seconds):
            if any(row.username == "user0" for row in demo.rows("users")):
                monkeypatch.undo()
                action()

        monkeypatch.setattr(storage.time, "sleep", sleep)

    return install


def test_logins_go_on_during_an_import_whose_users_appear_at_once(
    open_demo, database, table, between_batches
):
    demo, seen = open_demo(database=database), []
    demo.add_user()

    def look():
        seen.extend([demo.browser().login().status_code, len(demo.rows("users")) < 2501])
        seen.append(demo.browser().login("user0", plaintext=PASSWORD).status_code)

    between_batches(demo, look)
    assert run_import(demo, table(many(2500))).exit_code == 0
    assert seen == [303, True, 401]
    assert demo.browser().login("user0", plaintext=PASSWORD).status_code == 303


@pytest.mark.parametrize("name", ["user0", "user999"], ids=["already added", "still to add"])
def test_a_name_taken_during_an_import_undoes_all_of_it(
    open_demo, database, table, between_batches, name
):
    demo = open_demo(database=database)
    between_batches(demo, lambda: demo.add_user(name))
    assert "Nothing was imported" in run_import(demo, table(many(2500))).output
    assert [row.username for row in demo.rows("users")] == [name]
    assert demo.browser().login(name).status_code == 303


@pytest.mark.parametrize("then", ["import again", "wait"])
def test_an_import_that_is_killed_adds_nobody(demo, table, then):
    path = table(many(2500))
    killed = f"""import os
from clipaha_demo.__main__ import main
from clipaha_demo.storage import users
add = users.add_hidden
def add_once(*arguments):
    users.add_hidden = lambda *_: os._exit(9)
    add(*arguments)
users.add_hidden = add_once
main(["--data={demo.settings.data}", "import", "{path}"])"""
    assert subprocess.run([sys.executable, "-c", killed]).returncode == 9
    assert demo.rows("users")
    assert demo.user("user0") is users.NOBODY
    if then == "wait":
        storage.delete_abandoned_imports(demo.site.db, 2**40)
        assert demo.rows("users") == demo.rows("imports") == []
    else:
        assert run_import(demo, path).output == "Imported 2500 users.\n"


def test_no_transaction_of_an_import_grows_with_the_table(demo, table):
    changes = [0]

    def note(db):
        changes.append(db.connection.driver_connection.total_changes)

    event.listen(Engine, "commit", note)
    try:
        assert run_import(demo, table(many(6500))).exit_code == 0
    finally:
        event.remove(Engine, "commit", note)
    assert max(after - before for before, after in pairwise(changes)) < 2100


PEAK_MEMORY = """import atexit, runpy, sys
atexit.register(lambda: print(open("/proc/self/status").read()))
runpy.run_module(sys.argv.pop(1), run_name="__main__")"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
@pytest.mark.parametrize("command", ["clipaha audit", "clipaha_demo import"])
def test_memory_does_not_grow_with_the_table(tmp_path, table, command):
    def peak_mib(rows):
        environment = {**os.environ, "CLIPAHA_DATA": str(tmp_path / str(rows))}
        arguments = [sys.executable, "-c", PEAK_MEMORY, *command.split(), table(many(rows))]
        output = subprocess.run(arguments, env=environment, capture_output=True, text=True).stdout
        assert f"{rows} users" in output
        return int(re.search(r"VmHWM:\s+(\d+) kB", output)[1]) / 1024

    assert peak_mib(50_000) - peak_mib(10_000) < 8


def peppered(password):
    """As Flask-Security prepares a password for bcrypt."""
    return base64.b64encode(hmac.digest(b"pepper", password.encode(), hashlib.sha512))[:72]


def check_peppered(record, password):
    return bcrypt.checkpw(peppered(password), record.encode())


OWN = f"--legacy={__name__}:check_peppered"


@pytest.mark.parametrize(
    ("flags", "password", "status", "message"),
    [
        ([], "", 0, "--try-user NAME"),
        (["--try-user=Ann"], PASSWORD, 0, "The password of 'Ann' matches"),
        (["--try-user=bob"], PASSWORD, 1, "the site needs a --legacy function"),
        (["--try-user=bob", OWN], PASSWORD, 0, "matches their record"),
        (["--try-user=bob", OWN], "wrong", 1, "does not match"),
        (["--try-user=ann", OWN], PASSWORD, 1, "function raised ValueError"),
        (["--try-user=eve"], PASSWORD, 1, "is not in the table"),
        (["--try-user=sso"], PASSWORD, 1, "has no legacy record"),
        (["--legacy=os:absent"], "", 2, "cannot be loaded"),
        (["--legacy=os"], "", 2, "must name a function"),
    ],
)
def test_the_audit_tries_a_known_password(table, flags, password, status, message):
    record = bcrypt.hashpw(peppered(PASSWORD), bcrypt.gensalt(4)).decode()
    path = table(f"username,password\nann,{PBKDF2}\nbob,{record}\nsso,!\n")
    result = audit(path, *flags, input=f"{password}\n")
    assert (result.exit_code, message in result.output) == (status, True)
    assert PASSWORD not in result.output


def test_a_sites_own_format_passes_the_audit_with_its_function_from_the_current_folder(table):
    path = table("username,password\nann,rot13:frperg\n")
    source = "import codecs\ndef check(r, p): return r == 'rot13:' + codecs.encode(p, 'rot13')"
    (path.parent / "old_site.py").write_text(source)
    command = ["clipaha", "audit", path, "--try-user=ann", "--legacy=old_site:check"]
    subprocess.run(command, cwd=path.parent, input=b"secret\n", check=True, capture_output=True)


CELLS = st.sampled_from(
    ["username", "email", "password", "Is Active", "deleted_at", ANN, PBKDF2, "1", "!", "", '"']
) | st.text(max_size=4)


@given(st.lists(st.lists(CELLS, max_size=4), max_size=5), st.sampled_from(",;\t|"))
def test_fuzzed_headers_and_cells_are_audited_or_refused_by_name(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "fuzzed-header.csv"
    first, *rest = rows or [[]]
    lines = [["username", "password", *first[:2]], *rest]
    path.write_text("\n".join(map(delimiter.join, lines)), "utf-8")
    result = audit(path)
    assert "users are still to move" in result.output or "Error: The table " in result.output
