"""The site as a process: the demo command on SQLite, and gunicorn on PostgreSQL and Redis."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import servers
from aiosmtpd.smtp import AuthResult
from demo_site import ANN, BOB, HASH, NEW_HASH, WRONG_HASH, at_once
from servers import Server, remote_browser

from clipaha_demo import mail
from clipaha_demo.settings import SetupError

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


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return servers.Certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def postgres_with_tls(certificate):
    with servers.postgres(certificate) as new_database:
        yield lambda host="localhost": new_database().replace("127.0.0.1", host)


def smtp_with_login(**tls):
    def authenticator(server, session, envelope, mechanism, sent):
        return AuthResult(success=(sent.login, sent.password) == (b"site", b"p@ss"), handled=False)

    return servers.smtp(authenticator=authenticator, **tls)


@pytest.mark.needs("openssl")
@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
@pytest.mark.parametrize(
    ("login_and_host", "trusted", "complaint"),
    [
        ("site:p%40ss@localhost", True, None),
        ("site:p%40ss@localhost", False, "certificate verify failed"),
        ("site:p%40ss@127.0.0.1", True, "IP address mismatch"),
        ("site:marker@localhost", True, "credentials invalid"),
    ],
)
def test_mail_goes_under_tls_to_the_named_server_only(
    open_demo, certificate, monkeypatch, caplog, scheme, login_and_host, trusted, complaint
):
    monkeypatch.setattr(mail, "_LOOPBACK", ())
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate.file))
    tls = {"tls_context": certificate.server_context(), "require_starttls": True}
    if scheme == "smtps":
        tls = {"ssl_context": certificate.server_context(), "auth_require_tls": False}
    with smtp_with_login(**tls) as inbox:
        demo = open_demo(smtp=f"{scheme}://{login_and_host}:{inbox.port}", url="https://a.test")
        demo.browser().register()
        demo.site.outbox.deliver()
    logged = "".join(each.message for each in caplog.records if each.name.startswith("clipaha"))
    assert [recipients for recipients, _ in inbox.messages] == ([] if complaint else [[ANN]])
    assert (complaint or "") in logged
    assert "marker" not in logged


@pytest.mark.needs("openssl", "postgres")
@pytest.mark.parametrize(
    ("host", "query", "outcome"),
    [
        ("localhost", "sslmode=disable", False),
        ("localhost", "sslmode=prefer", True),
        ("127.0.0.1", "sslmode=require&application_name=demo", True),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert={root}", True),
        ("localhost", "sslmode=verify-full&sslrootcert={root}", True),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert={root}", "IP address mismatch"),
        ("localhost", "sslmode=verify-full", "certificate verify failed"),
        ("localhost", "sslrootcert=system", "certificate verify failed"),
        ("localhost", "sslmode=require&sslrootcert=absent.pem", "cannot be read"),
        ("localhost", "sslmode=yes", "must be one of"),
        ("localhost", "gssencmode=require", "Remove gssencmode"),
    ],
)
def test_a_postgresql_urls_options_are_obeyed_or_named(
    open_demo, postgres_with_tls, certificate, host, query, outcome
):
    url = f"{postgres_with_tls(host)}?{query.format(root=certificate.file)}"
    if isinstance(outcome, str):
        with pytest.raises(SetupError, match=outcome):
            open_demo(database=url)
        return
    with open_demo(database=url).site.db.connect() as db:
        encrypted = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
        assert db.exec_driver_sql(encrypted).scalar() is outcome


@pytest.mark.needs("postgres")
def test_required_tls_does_not_fall_back(open_demo, postgres):
    with pytest.raises(SetupError, match="refuses SSL"):
        open_demo(database=f"{postgres()}?sslmode=require")


@pytest.mark.needs("openssl", "postgres", "redis-server", "nginx")
def test_the_manuals_deployment_behind_an_https_proxy(tmp_path, certificate, postgres_with_tls):
    manual = (Path(__file__).parents[2] / "docs/demo.md").read_text()
    location = re.search("```nginx\n(.*?)```", manual, re.S)[1]
    port = servers.free_port()
    with ExitStack() as stack:
        redis = stack.enter_context(closing(servers.redis(tmp_path)))
        tls = {"ssl_context": certificate.server_context(), "auth_require_tls": False}
        inbox = stack.enter_context(smtp_with_login(**tls))
        environment = {
            **os.environ,
            "HOME": str(tmp_path),
            "XDG_RUNTIME_DIR": str(tmp_path),
            "SSL_CERT_FILE": str(certificate.file),
            "CLIPAHA_DATABASE": f"{postgres_with_tls()}?sslmode=verify-full",
            "CLIPAHA_REDIS": redis.url,
            "CLIPAHA_SMTP": f"smtps://site:p%40ss@localhost:{inbox.port}",
            "CLIPAHA_URL": f"https://localhost:{port}",
            "CLIPAHA_PROXIES": "1",
        }
        command = [*GUNICORN, "--workers=2", "--timeout=120"]
        site = Server(command, r"Listening at: http://(\S+)", env=environment, cwd=tmp_path)
        stack.callback(site.close)
        location = location.replace("127.0.0.1:8001", site.match[1])
        stack.callback(servers.nginx(tmp_path, certificate, port, location).close)

        def new_browser(source="127.0.0.1"):
            return remote_browser(port, certificate, source)

        headers = new_browser().get("/login").headers
        assert re.match("__Host-.*; Secure;", headers["Set-Cookie"])
        assert "Strict-Transport-Security" in headers
        assert new_browser().get("/mailbox").status_code == 404
        use_every_feature(new_browser, inbox)

        # The throttle sees each visitor's own address, and none that they claim.
        liar = new_browser()
        guess = {"csrf_token": liar.csrf(), "username": ANN, "hash": WRONG_HASH}
        claim = {"X-Forwarded-For": "192.0.2.1"}
        assert liar.client.post("/login", data=guess, headers=claim).status_code == 429
        assert new_browser("127.0.0.2").login(ANN, WRONG_HASH).status_code == 401

        assert [liar.login(BOB, WRONG_HASH).status_code for _ in range(11)][-1] == 429
        owner = new_browser("127.0.0.2")
        owner.post("/reset", username=BOB)
        owner.post(inbox.take_link(), hash=NEW_HASH)
        assert liar.login(BOB, NEW_HASH).status_code == 303
        assert "Traceback" not in site.output()


def use_every_feature(new_browser, smtp):
    browser, other, machine = new_browser(), new_browser(), new_browser()
    browser.register()
    browser.get(smtp.take_link())
    assert [each.login().status_code for each in (browser, other)] == [303, 303]
    assert browser.post("/password", hash=HASH, new_hash=NEW_HASH).status_code == 303
    assert not other.is_signed_in()

    token = browser.make_token(hash=NEW_HASH)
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
