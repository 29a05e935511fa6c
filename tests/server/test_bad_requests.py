from io import BytesIO

import pytest
from demo_site import ANN, HASH, WRONG_HASH
from werkzeug.test import create_environ, run_wsgi_app

FORM = "application/x-www-form-urlencoded"
#: Normalising such a run takes quadratic time.
MARKS = "\u0344" * 200 + "\u0f73" * 200


@pytest.mark.parametrize(
    "foreign",
    [
        "other=" + "x" * 1100,
        'a="unclosed; b',
        'session={"json":[1]}',
        "\xff\xfe=\xff",
        "remember_token=1|\xff",
    ],
)
def test_another_apps_cookie_changes_nothing(demo, foreign):
    ours = demo.signed_in().client.get_cookie("clipaha_demo").value
    client = demo.app.test_client(use_cookies=False)
    assert client.get("/login", headers={"Cookie": foreign}).status_code == 200
    assert client.get("/account", headers={"Cookie": foreign}).status_code == 302
    both = {"Cookie": f"{foreign}; clipaha_demo={ours}"}
    assert client.get("/account", headers=both).status_code == 200


@pytest.mark.parametrize(
    ("encoded", "login", "register"),
    [
        (b"..", 401, 400),
        (b"", 400, 400),
        (b"a" * 300, 401, 400),
        (b"a" * 300 + b"@example.com", 401, 400),
        (b"a" * 1025, 400, 400),
        (b"%ff%fe", 401, 400),
        (b"a%00b@example.com", 400, 400),
        (b"a@example.com%0d%0aBcc:b@example.com", 400, 400),
        (b"%27+OR+1%3D1+--", 401, 400),
        (b"%22%3E%3Cscript%3E", 401, 400),
    ],
    ids=lambda value: str(value)[:20],
)
def test_odd_names_get_a_normal_answer_or_a_clear_400(demo, encoded, login, register):
    browser = demo.browser()
    body = f"csrf_token={browser.csrf()}&hash={HASH}&username=".encode() + encoded
    for path, status in (("/login", login), ("/register", register)):
        response = browser.client.post(path, data=body, content_type=FORM)
        assert response.status_code == status
        assert ("The username " in response.text) == (status == 400)
        assert "<script>" not in response.text


def test_a_body_of_bad_utf8_is_a_400_that_says_so(demo):
    browser = demo.browser()
    body = f"csrf_token={browser.csrf()}&hash={HASH}&username=".encode() + b"\xff"
    response = browser.client.post("/login", data=body, content_type=FORM)
    assert (response.status_code, "The request body is not" in response.text) == (400, True)


@pytest.mark.parametrize(
    ("path", "fields", "named"),
    [
        ("/login", {"username": ANN}, "The password was not sent"),
        ("/login", {"hash": HASH}, "The username is missing"),
        ("/login", {"username": ANN, "hash": "z" * 64}, "The hash must be 64 hex"),
        ("/login", {"username": ANN, "hash": HASH, "code": "1" * 65}, "The code is longer"),
        ("/login", {"username": ANN, "hash": "clipaha2:current"}, "The hash is damaged"),
        ("/login", {"username": MARKS, "hash": HASH}, "combining marks"),
        ("/register", {"username": MARKS, "hash": HASH}, "combining marks"),
        ("/reset", {"username": MARKS}, "combining marks"),
        ("/address", {"address": MARKS, "hash": HASH}, "combining marks"),
        ("/password", {"hash": HASH, "new_hash": "1"}, "The new_hash must be"),
        ("/address", {"hash": HASH, "address": "x"}, "The address is not"),
        ("/address", {"hash": HASH}, "The address is missing"),
        ("/totp", {"hash": HASH, "secret": "1"}, "The secret must be"),
        ("/tokens", {"name": "x" * 65}, "The name must be"),
        ("/tokens", {"name": "a\0"}, "The name must be"),
        ("/tokens/revoke", {}, "The digest is missing"),
        ("/confirm?token=%00", {}, "token is wrong"),
    ],
)
def test_a_400_names_the_field(demo, path, fields, named):
    response = demo.signed_in().post(path, **fields)
    assert (response.status_code, named in response.text) == (400, True)


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("", "body"),
        ("[]", "body"),
        ("[" * 50_000, "body"),
        (b"\xff", "body"),
        ('{"username": 1}', "username"),
        ('{"username": "\\ud800"}', "username"),
        ('{"username": "ann", "token": {}}', "token"),
        (f'{{"username": "ann", "hash": "{HASH}"}}', "token"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_api_names_the_field(demo, body, named):
    response = demo.browser().client.post("/api/login", data=body, content_type="application/json")
    assert response.status_code == 400
    assert response.json["error"].startswith(f"The {named} ")


def test_the_api_takes_nothing_that_another_site_could_post(demo):
    token = demo.signed_in().make_token()
    body = f'{{"username": "{ANN}", "token": "{token}"}}'
    response = demo.browser().client.post("/api/login", data=body, content_type="text/plain")
    assert response.status_code == 400


@pytest.mark.parametrize(("path", "type"), [("/login", FORM), ("/api/login", "application/json")])
def test_a_large_body_is_a_413(demo, path, type):
    response = demo.browser().client.post(path, data="a" * 65537, content_type=type)
    assert response.status_code == 413
    assert "request body is longer than 65536 bytes" in response.text


def test_pages_carry_a_strict_policy_and_only_hashing_ones_are_isolated(demo):
    browser = demo.signed_in()
    for path, isolated in {
        "/login": True,
        "/password": True,
        "/account": False,
        "/x": False,
    }.items():
        headers = browser.get(path).headers
        assert "default-src 'none'; script-src 'self' 'wasm-" in headers["Content-Security-Policy"]
        assert headers["Cache-Control"] == "no-store"
        assert ("Cross-Origin-Opener-Policy" in headers) == isolated


def test_the_second_login_page_has_the_markup_and_no_script(demo):
    browser = demo.browser()
    refusal = browser.post("/login/extension", username=ANN, hash=WRONG_HASH)
    for page in (browser.get("/login/extension").text, refusal.text):
        assert 'data-clipaha="localhost"' in page
        assert "<script" not in page


@pytest.mark.parametrize(("field", "status"), [("username", 400), ("hash", 400), ("code", 401)])
def test_an_upload_in_place_of_text_counts_as_missing(demo, field, status):
    fields = {"username": ANN, "hash": HASH, field: (BytesIO(b"x"), "x.txt")}
    assert demo.browser().post("/login", **fields).status_code == status


@pytest.mark.parametrize("host", ["a..b", "a" * 70, "\xff", "[", "a:b", ""])
def test_a_malformed_host_is_no_server_error(demo, host):
    environ = {**create_environ("/login"), "HTTP_HOST": host}
    _, status, _ = run_wsgi_app(demo.app, environ)
    assert status[:3] in ("200", "400")


@pytest.mark.parametrize("referrer", [None, "https://[", "https://localhost:x/"])
def test_over_tls_a_missing_or_malformed_referrer_changes_nothing(demo, referrer):
    demo.add_user()
    browser = demo.browser()
    fields = {"csrf_token": browser.csrf(), "username": ANN, "hash": HASH}
    headers = {"Referer": referrer} if referrer else {}
    response = browser.client.post("https://localhost/login", data=fields, headers=headers)
    assert response.status_code == 303


def test_a_forwarded_scheme_reaches_no_link(open_demo):
    demo = open_demo(proxies=1)
    browser = demo.browser()
    browser.client.environ_base["HTTP_X_FORWARDED_PROTO"] = "a\0b"
    browser.register()
    assert [link.origin for link in demo.rows("links")] == ["http://localhost"]


@pytest.mark.parametrize("path", ["/confirm", "/reset/confirm", "/mailbox"])
def test_a_query_of_bad_utf8_is_a_400_that_says_so(demo, path):
    response = demo.browser().get(path, environ_overrides={"QUERY_STRING": "token=\xff"})
    assert (response.status_code, "The query is not UTF-8" in response.text) == (400, True)
