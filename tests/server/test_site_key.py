"""The key that the demo keeps outside its database."""

import os
import re
import signal
import sqlite3
import sys
from contextlib import closing
from functools import partial
from itertools import count

import pyotp
import pytest
from click.testing import CliRunner
from demo_site import ANN, BOB, FIXTURES, HASH, KNOWN, NEW_HASH, at_once, restore
from sqlalchemy import Engine, event, text

from clipaha_demo import __main__ as demo_cli
from clipaha_demo.settings import Settings, SetupError
from clipaha_demo.site import open_site
from clipaha_demo.storage.database import SQLITE_FILE

COOKIE_KEY = re.search("'([0-9a-f]{64})'", (FIXTURES / "site-v2.sql").read_text())[1]


def signs_in_with_a_code(demo):
    demo.time += 60
    code = pyotp.TOTP(KNOWN["totp_secret"]).at(demo.time)
    return demo.browser().login(ANN, NEW_HASH, previous={"low": HASH}, code=code).status_code == 303


def test_the_database_holds_no_key(demo):
    browser = demo.signed_in()
    offered = re.search('name="secret"[^>]* value="([^"]+)"', browser.get("/totp").text)[1]
    browser.turn_on_totp()
    key = (demo.settings.data / "secret.key").read_bytes().strip()
    cookie_key = demo.app.secret_key
    for secret in (offered.encode(), key, cookie_key, cookie_key.hex().encode()):
        assert secret not in demo.stored_bytes()


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_the_migration_leaves_no_key_in_the_files(open_demo, tmp_path, journal):
    restore(tmp_path, "v2")
    rows = [(f"user{number}", f"CLEARKEY{number:024}") for number in range(500)]
    with closing(sqlite3.connect(tmp_path / SQLITE_FILE)) as db:
        db.execute(f"PRAGMA journal_mode = {journal}")
        db.execute("PRAGMA secure_delete = ON")
        db.executemany("INSERT INTO users VALUES (NULL, ?, '!', 'none', 1, ?, 0, NULL, NULL)", rows)
        db.commit()
    stored = open_demo(data=tmp_path, level=None).stored_bytes()
    for secret in ("CLEARKEY", KNOWN["totp_secret"], COOKIE_KEY):
        assert secret.encode() not in stored


def start_and_die(folder, step):
    """Kills a start at its `step`th statement, commit or file operation. False if it had fewer."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return bool(status)
    steps = count()

    def tick(*_):
        if next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        event.listen(Engine, "commit", tick)
        event.listen(Engine, "before_cursor_execute", tick)
        sys.addaudithook(lambda name, args: str(folder) in str(args[:2]) and tick())
        open_site(Settings(folder))
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_migration_that_is_killed_at_any_step_loses_nothing(open_demo, tmp_path):
    for step in count():
        folder = tmp_path / str(step)
        folder.mkdir()
        restore(folder, "v2")
        killed = start_and_die(folder, step)
        demo = open_demo(data=folder, level=None)
        assert signs_in_with_a_code(demo), step
        assert KNOWN["totp_secret"].encode() not in demo.stored_bytes(), step
        demo.close()
        if not killed:
            break
    assert step > 15


def test_workers_that_start_at_once_make_one_key(open_demo, database):
    workers = at_once(*[partial(open_demo, database=database)] * 3)
    assert len({worker.app.secret_key for worker in workers}) == 1


@pytest.mark.parametrize(
    ("content", "explanation"),
    [(None, "No such file"), ("another " * 8, "not this database's"), ("", "shorter than")],
)
def test_a_missing_or_wrong_key_is_refused_and_changes_nothing(
    open_demo, tmp_path, content, explanation
):
    restore(tmp_path, "v3")
    elsewhere = (tmp_path / "secret.key").rename(tmp_path / "elsewhere")
    if content is not None:
        (tmp_path / "secret.key").write_text(content)
    with pytest.raises(SetupError, match=explanation):
        open_demo(data=tmp_path, level=None)
    assert (tmp_path / "secret.key").exists() == (content is not None)
    assert signs_in_with_a_code(open_demo(data=tmp_path, level=None, key_file=elsewhere))


def test_after_a_lost_key_a_recovery_code_signs_in_and_no_code_does_not(demo):
    code, recovery = demo.signed_in().turn_on_totp()
    forget = partial(
        CliRunner().invoke, demo_cli.main, [f"--data={demo.settings.data}", "forget-key"]
    )
    assert "Stop it first" in forget().stderr
    demo.close()
    (demo.settings.data / "secret.key").unlink()
    assert forget().exit_code == 0
    demo.restart()
    statuses = [
        demo.browser().login(code=typed).status_code for typed in ("", code(1), recovery[0])
    ]
    assert statuses == [401, 401, 303]


def test_a_sealed_key_opens_in_no_other_row(demo):
    demo.signed_in().turn_on_totp()
    bobs_code, _ = demo.signed_in(BOB).turn_on_totp()
    with demo.site.db.begin() as db:
        db.execute(text("UPDATE users SET totp_secret = :s"), {"s": demo.user(BOB).totp_secret})
    logins = [demo.browser().login(name, code=bobs_code(1)) for name in (ANN, BOB)]
    assert [answer.status_code for answer in logins] == [401, 303]
