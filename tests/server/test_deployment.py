"""The site as a process: the demo command on SQLite, and gunicorn on PostgreSQL and Redis."""

import os
import subprocess
import sys
from contextlib import closing

import pytest
import servers
from demo_site import ANN, BOB, HASH, NEW_HASH, WRONG_HASH, at_once
from servers import Server, remote_browser

GUNICORN = [sys.executable, "-m", "gunicorn", "--bind=127.0.0.1:0", "clipaha_demo.wsgi:app"]


def test_a_killed_server_loses_nothing_that_it_confirmed(tmp_path, smtp):
    port = servers.free_port()
    flags = [f"--port={port}", f"--data={tmp_path}", f"--smtp={smtp.url}", "--url=http://localhost"]

    def until_killed():
        return closing(Server([sys.executable, "-m", "clipaha_demo", *flags], "http://localhost:"))

    browser = remote_browser(port)
    with until_killed() as server:
        browser.register()
        link = smtp.take_link()
        assert browser.get(link).status_code == 303
        browser.login()
        assert browser.post("/password", hash=HASH, new_hash=NEW_HASH).status_code == 303
        assert link.split("=")[1] not in server.output()
    with until_killed():
        assert browser.is_signed_in()
        assert [browser.login(hash=hash).status_code for hash in (HASH, NEW_HASH)] == [401, 303]


def test_the_wsgi_module_refuses_to_offer_a_mailbox(tmp_path):
    started = subprocess.run(
        [sys.executable, "-m", "clipaha_demo.wsgi"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "Set CLIPAHA_SMTP and CLIPAHA_URL" in started.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.needs("postgres", "redis-server")
def test_three_gunicorn_workers_on_postgresql_and_redis(tmp_path, postgres, smtp):
    with closing(servers.redis(tmp_path)) as redis:
        environment = {
            **os.environ,
            "HOME": str(tmp_path),
            "XDG_RUNTIME_DIR": str(tmp_path),
            "CLIPAHA_DATABASE": postgres(),
            "CLIPAHA_REDIS": redis.url,
            "CLIPAHA_SMTP": smtp.url,
            "CLIPAHA_URL": "http://localhost",
        }
        flags = ["--workers=3", "--timeout=120"]
        ready = r"Listening at: http://127.0.0.1:(\d+)"
        with closing(Server([*GUNICORN, *flags], ready, env=environment, cwd=tmp_path)) as site:
            port = int(site.match[1])
            use_every_feature(lambda: remote_browser(port), smtp)
            assert "Traceback" not in site.output()

            redis.close()
            assert remote_browser(port).login(BOB, HASH).status_code == 503


def use_every_feature(new_browser, smtp):
    browser, other, machine = new_browser(), new_browser(), new_browser()
    browser.register()
    browser.get(smtp.take_link())
    assert [each.login().status_code for each in (browser, other)] == [303, 303]
    assert browser.post("/password", hash=HASH, new_hash=NEW_HASH).status_code == 303
    assert not other.is_signed_in()

    token = browser.make_token()
    browser.post("/address", address=BOB, hash=NEW_HASH)
    assert browser.post(smtp.take_link(), hash=NEW_HASH).status_code == 303
    assert machine.api_login(token, BOB).status_code == 200
    other.post("/reset", username=BOB)
    assert other.post(smtp.take_link(), hash=HASH).status_code == 303
    assert not machine.is_signed_in()
    assert other.login(BOB).status_code == 303

    guesses = at_once(*[lambda: new_browser().login(ANN, WRONG_HASH)] * 12)
    assert sorted(answer.status_code for answer in guesses) == [401] * 10 + [429] * 2
    assert smtp.messages == []
