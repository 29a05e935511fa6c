import socket
import stat
from functools import partial

import pyotp
import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from click.testing import CliRunner
from demo_site import ANN, BOB, HASH, KNOWN, LEGACY, NEW_HASH, at_once, fake_hash, restore
from sqlalchemy import create_engine, event, inspect

from clipaha import verify
from clipaha._internal.server.records import make_record
from clipaha_demo import __main__ as demo_cli
from clipaha_demo import authentication
from clipaha_demo.settings import Settings, SetupError
from clipaha_demo.storage import exchanges, tables, users
from clipaha_demo.storage.database import SQLITE_FILE, open_database

HASHES = [fake_hash(number) for number in range(4)]


def statuses(*actions):
    return sorted(response.status_code for response in at_once(*actions))


def test_the_migrations_give_the_schema_that_the_code_expects(open_demo, database):
    with open_demo(database=database).site.db.connect() as db:
        assert compare_metadata(MigrationContext.configure(db), tables.metadata) == []


@pytest.mark.parametrize("version", ["v1", "v2", "v3", "v4"])
def test_data_of_each_release_still_opens(open_demo, tmp_path, version):
    restore(tmp_path, version)
    demo = open_demo(data=tmp_path, level=None)
    demo.time += 60
    assert (demo.site.identity.id, demo.site.identity.level) == ("example.com", "medium")
    ann = partial(demo.browser().login, ANN, NEW_HASH, previous={"low": HASH})
    assert ann().status_code == 401
    assert ann(code=pyotp.TOTP(KNOWN["totp_secret"]).at(demo.time)).status_code == 303
    assert ann(code=KNOWN["recovery_code"]).status_code == 303
    assert demo.browser().api_login(KNOWN["machine_token"]).status_code == 200
    assert demo.browser().login(BOB, plaintext=LEGACY["password"]).status_code == 303
    with demo.site.db.connect() as db:
        assert compare_metadata(MigrationContext.configure(db), tables.metadata) == []


def test_the_second_schema_keeps_an_address_and_hides_an_unfinished_import(open_demo, tmp_path):
    restore(tmp_path, "v2")
    demo = open_demo(data=tmp_path, level=None)
    assert 'value="cy"' in demo.browser().get(demo.reset_link("cy@example.com")).text
    assert demo.browser().login("dee", plaintext=LEGACY["password"]).status_code == 401


def test_deleting_a_token_or_a_user_scans_no_table_after_the_migration(open_demo, tmp_path):
    restore(tmp_path, "v1")
    with open_demo(data=tmp_path, level=None).site.db.connect() as db:
        for table, key in (("machine_tokens", "digest"), ("users", "id")):
            plan = db.exec_driver_sql(f"EXPLAIN QUERY PLAN DELETE FROM {table} WHERE {key} = 1")
            steps = [step.detail for step in plan]
            assert any("sessions" in step for step in steps)
            assert not [step for step in steps if step.startswith("SCAN")]


@pytest.mark.needs("postgres")
def test_the_released_schema_migrates_on_postgresql(open_demo, postgres):
    url = postgres()
    engine = create_engine(url.replace("postgresql", "postgresql+pg8000"))
    with engine.begin() as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", "clipaha_demo.storage:migrations")
        command.upgrade(config, "1")
        values = f"1, '{ANN}', '{make_record(HASH, 'low')}', 'low', 1, '{KNOWN['totp_secret']}', 0"
        db.exec_driver_sql(f"INSERT INTO users VALUES ({values})")
    engine.dispose()
    demo = open_demo(database=url)
    code = pyotp.TOTP(KNOWN["totp_secret"]).at(demo.time)
    assert demo.browser().login(code=code).status_code == 303
    assert KNOWN["totp_secret"] not in str(demo.rows("users"))
    assert "ix_sessions_machine_token" in str(inspect(demo.site.db).get_indexes("sessions"))


def test_the_level_cannot_be_raised_under_a_running_site(open_demo, database):
    running = open_demo(database=database)
    with pytest.raises(SetupError, match="Stop it before raising the level"):
        open_demo(database=database, level="high", raise_level=True)
    assert running.rows("identity")[0].level == "low"
    running.close()
    workers = at_once(*[partial(open_demo, database=database, level="high", raise_level=True)] * 3)
    assert {worker.site.identity.level for worker in workers} == {"high"}


@pytest.mark.parametrize("failure", ["port", "mailbox", "import"])
def test_a_raise_that_fails_leaves_the_level(demo, tmp_path, failure):
    demo.add_user()
    demo.close()
    (tmp_path / "users.csv").write_text(f"email,password\n{ANN},!\n")
    flags = [f"--data={demo.settings.data}", "--level=high", "--raise-level"]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        flags.append(f"--port={listener.getsockname()[1] if failure == 'port' else 0}")
        if failure == "mailbox":
            (demo.settings.data / "mailbox").rmdir()
            (demo.settings.data / "mailbox").touch()
        if failure == "import":
            flags += ["import", str(tmp_path / "users.csv")]
        assert CliRunner().invoke(demo_cli.main, flags).exit_code == 1
    assert demo.rows("identity")[0].level == "low"


@pytest.mark.parametrize(
    ("made_with", "changes", "explanation"),
    [
        ({}, {"id": "example.com"}, "made with the id 'localhost', not 'example.com'"),
        ({}, {"id": "a.test", "level": "high", "raise_level": True}, "made with the id"),
        ({}, {"level": "high"}, "add --raise-level"),
        ({}, {"level": "low", "raise_level": True}, "would lock users out"),
        ({}, {"proof": "spake2plus"}, "made with the proof 'none'"),
        ({"proof": "spake2plus"}, {"level": "high", "raise_level": True}, "one level only"),
    ],
)
def test_other_parameters_are_refused_and_the_stored_ones_kept(
    open_demo, made_with, changes, explanation
):
    identity = open_demo(level="medium", **made_with).site.identity
    with pytest.raises(SetupError, match=explanation):
        open_demo(**{"level": None, **changes})
    assert open_demo(level=None).site.identity == identity


@pytest.mark.parametrize(
    ("flags", "explanation"),
    [
        (["--id=Example.com"], "lower-case host"),
        (["--id=localhost:8000"], "no port"),
        (["--id="], "The id is empty"),
        (["--url=https://a.test/app"], "no path"),
        (["--smtp=smtp://127.0.0.1"], "--smtp and --url go together"),
        (["--smtp=user:marker@host", "--url=https://a.test"], "--smtp must look like"),
        (["--database=mysql://user:marker@host/db"], "--database must look like"),
        (["--redis=user:marker@host"], "--redis must be"),
        (["--redis=redis://user:marker@localhost:port"], "--redis must be"),
        (["--sender=nobody"], "--sender must be"),
        (["status"], "There is no site in"),
    ],
)
def test_a_bad_setting_is_explained_without_quoting_a_password(tmp_path, flags, explanation):
    result = CliRunner().invoke(demo_cli.main, ["--data", str(tmp_path), *flags])
    assert result.exit_code != 0
    assert explanation in result.stderr
    assert "marker" not in result.output


def test_data_that_cannot_be_read_is_left_alone(open_demo, demo, tmp_path):
    with demo.site.db.begin() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(SetupError, match="newer release"):
        demo.restart()
    (tmp_path / SQLITE_FILE).write_text("not a database" * 20)
    with pytest.raises(SetupError, match="not a database"):
        open_demo(data=tmp_path)
    assert (tmp_path / SQLITE_FILE).read_text() == "not a database" * 20


def test_only_its_owner_can_read_the_data(demo):
    demo.browser().register()
    demo.link()
    for path in (demo.settings.data, *demo.settings.data.iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_only_a_plain_login_commits_without_a_flush(open_demo):
    demo = open_demo(throttle=False)
    demo.add_user()
    flushed = []

    @event.listens_for(demo.site.db, "commit")
    def note(db):
        flushed.append(db.connection.driver_connection.execute("PRAGMA synchronous").fetchone()[0])

    browser = demo.signed_in()
    browser.post("/password", hash=HASH, new_hash=HASH)
    browser.login(code=browser.turn_on_totp()[0](1))
    normal, full = 1, 2
    assert flushed == [normal, full, full, full]


def test_workers_that_start_at_once_agree(tmp_path, database):
    opened = at_once(*[partial(open_database, Settings(tmp_path, database=database))] * 4)
    for engine, _ in opened:
        engine.dispose()
    assert len({identity for _, identity in opened}) == 1


def test_registrations_at_once_leave_one_whole_record(open_demo, database):
    demo = open_demo(database=database)
    confirmations = []
    for hash in HASHES:
        browser = demo.browser()
        browser.register(hash=hash)
        confirmations.append(partial(browser.get, demo.link()))
    assert statuses(*confirmations) == [303] * 4
    assert len(demo.rows("users")) == 1
    assert [verify(hash, demo.user().record) for hash in HASHES].count(True) == 1


def test_of_password_changes_at_once_one_wins_and_is_told_so(open_demo, database):
    demo = open_demo(database=database)
    changes = [partial(demo.signed_in().post, "/password", hash=HASH, new_hash=h) for h in HASHES]
    won = [answer.location == "/account" for answer in at_once(*changes)]
    assert won.count(True) == 1
    assert demo.user().record == make_record(HASHES[won.index(True)], "low")
    assert len(demo.rows("sessions")) == 1


def test_codes_and_links_used_at_once_work_once(open_demo, database):
    demo = open_demo(database=database)
    code, recovery = demo.signed_in().turn_on_totp()
    for typed in (code(1), recovery[0]):
        logins = [partial(demo.browser().login, code=typed) for _ in HASHES]
        assert statuses(*logins) == [303, 401, 401, 401]
    link = demo.reset_link()
    resets = [partial(demo.browser().post, link, hash=hash) for hash in HASHES]
    assert statuses(*resets) == [303, 400, 400, 400]


def test_an_exchange_is_taken_once(open_demo, database):
    engine = open_demo(database=database).site.db
    exchange = exchanges.Exchange(HASH, None, 2**40)
    with engine.begin() as db:
        exchanges.put(db, "browser", ANN, exchange)

    def take():
        with engine.begin() as db:
            return exchanges.take(db, "browser", ANN, 0)

    assert [taken for taken in at_once(take, take, take) if taken] == [exchange]


@pytest.mark.parametrize("race", ["password", "totp", "recovery"])
def test_what_changes_in_the_middle_of_a_login_refuses_it(open_demo, database, monkeypatch, race):
    demo = open_demo(database=database)
    code, recovery = demo.signed_in().turn_on_totp()
    typed = recovery[0] if race == "recovery" else code(1)
    check_code = authentication.check_code

    def check_then_lose_the_race(*arguments):
        verdict = check_code(*arguments)
        monkeypatch.undo()
        if race == "password":
            with demo.site.db.begin() as db:
                users.set_password(db, demo.user(), make_record(NEW_HASH, "low"))
        else:
            assert statuses(partial(demo.browser().login, code=typed)) == [303]
        return verdict

    monkeypatch.setattr(authentication, "check_code", check_then_lose_the_race)
    assert demo.browser().login(code=typed).status_code == 401


def test_guesses_at_once_get_no_more_tries(demo):
    assert statuses(*[demo.browser().login for _ in range(14)]) == [401] * 10 + [429] * 4
