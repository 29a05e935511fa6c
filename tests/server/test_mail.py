import pytest
from demo_site import ANN, HASH

from clipaha_demo import mail
from clipaha_demo.views.mailbox import blueprint


@pytest.fixture
def public(open_demo, smtp):
    return open_demo(smtp=smtp.url, url="https://example.com")


def test_mail_goes_by_smtp_and_ignores_the_host_header(public, smtp):
    browser = public.browser()
    browser.register()
    public.site.outbox.deliver()
    public.site.outbox.deliver()
    [(recipients, message)] = smtp.messages
    assert (recipients, message["From"]) == ([ANN], "no-reply@example.com")
    assert "\nhttps://example.com/confirm?token=" in message.get_content()
    browser.get(smtp.take_link())
    assert browser.login(ANN, HASH).status_code == 303


def test_mail_that_fails_is_retried_after_a_restart(public, smtp, caplog):
    public.browser().register()
    smtp.refusing = True
    public.site.outbox.deliver()
    assert "will retry" in caplog.text
    assert "token" not in caplog.text
    smtp.refusing = False
    public.restart()
    public.time += 60
    public.site.outbox.deliver()
    assert public.browser().get(smtp.take_link()).status_code == 200


def test_a_relay_elsewhere_gets_no_link_without_tls(public, smtp, monkeypatch, caplog):
    monkeypatch.setattr(mail, "_LOOPBACK", ())
    public.browser().register()
    public.site.outbox.deliver()
    assert smtp.messages == []
    assert "STARTTLS" in caplog.text


def test_a_public_site_has_safe_cookies_and_no_mailbox(public):
    assert public.site.identity.id == "example.com"
    assert blueprint.name not in public.app.blueprints
    name, *attributes = public.browser().get("/login").headers["Set-Cookie"].split("; ")
    assert name.startswith("__Host-")
    assert set(attributes) == {"Secure", "HttpOnly", "Path=/", "SameSite=Lax"}


@pytest.mark.parametrize(
    ("client", "headers", "status"),
    [
        ("127.0.0.1", {"Host": "localhost:8000"}, 200),
        ("127.0.0.1", {"Host": "a.test"}, 200),
        ("::1", {"Host": "[::1]:8000"}, 200),
        ("192.0.2.1", {"Host": "localhost"}, 404),
        ("127.0.0.1", {"Host": "localhost.example.com"}, 404),
        ("127.0.0.1", {"X-Forwarded-For": "127.0.0.1"}, 404),
    ],
)
def test_the_mailbox_answers_only_this_machine(demo, client, headers, status):
    assert demo.browser(client).get("/mailbox", headers=headers).status_code == status


def test_a_link_used_before_its_sending_is_noted_does_not_swallow_the_next_mail(demo, monkeypatch):
    browser = demo.browser()
    browser.register()

    def use_it_at_once(message):
        monkeypatch.undo()
        assert browser.get(message.get_content().split("\n\n")[1]).status_code == 303
        browser.post("/reset", username=ANN)

    monkeypatch.setattr(demo.site.outbox, "_send", use_it_at_once)
    assert demo.mail()[0] == "Reset your password"
