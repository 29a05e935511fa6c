"""pass entries and their names, as people really write them."""

import pytest
import yaml

from clipaha_host.errors import HostError
from clipaha_host.managers.pass_entry import (
    parse,
    site_names,
    usernames,
    with_password,
    with_record,
)


@pytest.mark.parametrize(
    "entry",
    [
        "pässword\nlogin: ann\n",
        "pässword\nlogin: ann",
        "pässword\r\nLogin: ann\r\n",
        "pässword\rlogin: ann\r",
        "\ufeffpässword\nUSERNAME :\tann  \n",
        "pässword\n---\n  user: ann\nurl: https://a.com\nlogin: a second one\n",
        "pässword\nlogin:\nuser:ann\n",
        "pässword\nlogin:\u00a0ann\u00a0\n",
        "a title\nPassword: pässword \nlogin: ann\n",
        "\nsecret: pässword\nlogin: ann\n",
        "\ufeffPassword: pässword\r\nLogin: ann\r\n",
        "login: ann\npass: pässword\n",
    ],
)
def test_spellings_of_one_entry(entry):
    assert parse(entry.encode()) == ("ann", "pässword", "")
    written = with_record(with_record(entry.encode(), "v1.old"), "v1.new")
    assert parse(written) == ("ann", "pässword", "v1.new")
    assert written.startswith(entry.encode())
    assert b"old" not in written


@pytest.mark.parametrize(
    "password", [" spaces ", "user:1", "pass:word", "clipaha: x", "a\u2028b\f"]
)
def test_the_first_line_is_taken_as_it_stands(password):
    assert parse(with_record(password.encode(), "v1.x")) == ("", password, "v1.x")


@pytest.mark.parametrize("entry", [b"", b"\n", b"\nlogin: ann\n", b"login: ann\nurl: a.com\n"])
def test_no_other_line_passes_for_a_missing_password(entry):
    assert parse(entry)[1] == ""


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("secret\n".encode("utf-16"), "UTF-16"),
        ("secret\n".encode("utf-16-le"), "UTF-16"),
        ("pässword\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_another_encoding_is_named(entry, cause):
    with pytest.raises(HostError, match=cause):
        parse(entry)


def test_a_record_in_the_middle_is_replaced_in_place():
    entry = b"secret\r\nClipaha: v1.old\nnote: \xff\r\n"
    assert with_record(entry, "v1.new") == b"secret\r\nclipaha: v1.new\nnote: \xff\r\n"


@pytest.mark.parametrize(
    ("origin", "names"),
    [
        ("https://a.com", {"a.com", "www.a.com"}),
        ("https://x.a.com:8443", {"x.a.com:8443", "x.a.com", "www.x.a.com", "a.com"}),
        ("http://nas:5000", {"nas:5000", "nas", "www.nas"}),
        ("http://192.168.1.1", {"192.168.1.1"}),
        ("http://[::1]:8080", {"[::1]:8080", "::1"}),
        (
            "https://xn--bcher-kva.de",
            {"xn--bcher-kva.de", "www.xn--bcher-kva.de", "bücher.de", "www.bücher.de"},
        ),
    ],
)
def test_the_names_under_which_a_site_is_filed(origin, names):
    assert site_names(origin) == names


@pytest.mark.parametrize(
    "entry",
    [
        "pässword\nlogin: ann\ntotp:\n  secret: JBSWY3DP\n  user: the token's\n",
        "pässword\ntotp:\n\tsecret: JBSWY3DP\n\n\tuser: the token's\nlogin: ann",
        "pässword\r\n---\r\ntotp:\r\n  secret: JBSWY3DP\r\nlogin: ann\r\n",
        "pässword\n---\nnotes: |\n  password: an old one\n  login: bob\nlogin: ann # at work\n",
        "pässword\n---\nquestions:\n- user: bob\n  secret: blue\n'login': \"ann\"\n",
        "pässword\n---\n  url: https://a.com\n  login: >\n    ann\n",
        "pässword\n---\nuser:\n  id: 7\n# login: bob\nlogin: 'ann'\n",
        '---\npassword: "p\\u00e4ssword"\nlogin: ann\n',
        "pässword\nlogin: ann\n---\npassword: pässword\n",
        "totp:\n  secret: JBSWY3DP\nlogin: ann\npassword: pässword",
        "\ufeffpässword\r\nlogin: ann\r\nmore:\r\n  clipaha: a note\r\n",
    ],
)
def test_only_the_entrys_own_fields_count_and_yaml_is_read_as_such(entry):
    assert parse(entry.encode()) == ("ann", "pässword", "")
    written = with_record(with_password(entry.encode(), 'n: #ew "1"'), "v1.new")
    assert parse(written) == ("ann", 'n: #ew "1"', "v1.new")
    kept = [line for line in entry.splitlines() if "ssword" not in line or "old" in line]
    assert all(line in written.decode() for line in kept)
    assert "pässword" not in written.decode()
    if "---" in entry:
        assert yaml.safe_load(written.partition(b"---")[2])["clipaha"] == "v1.new"


@pytest.mark.parametrize(
    ("entry", "changed"),
    [
        (
            b"otpauth://totp/a?secret=A\npassword: old\n",
            b"otpauth://totp/a?secret=A\npassword: new\n",
        ),
        (b"url: https://a.com\nlogin: ann\n", b"new\nurl: https://a.com\nlogin: ann\n"),
        (b"totp:\n  secret: A\n", b"new\ntotp:\n  secret: A\n"),
    ],
)
def test_a_first_line_that_is_no_password_survives_a_change(entry, changed):
    assert with_password(entry, "new") == changed


def test_a_yaml_value_stays_text():
    assert parse(b"---\nlogin: no\npassword: 007\n")[:2] == ("no", "007")


def test_a_value_that_is_not_yaml_is_named():
    with pytest.raises(HostError, match="Line 3 of the entry follows --- but is not YAML"):
        parse(b"\n---\npassword: *star\n")


def test_a_password_that_the_entry_cannot_hold_is_refused():
    with pytest.raises(HostError, match="cannot hold"):
        with_password(b"password: old\n", "space ")


@pytest.mark.parametrize(
    ("key", "username"),
    [
        ("ann@example.test", "ann"),
        ("web/Ann@Example.Test", "Ann"),
        ("ann@mail.test@example.test", "ann@mail.test"),
        ("ann@example.test (new password) 2", "ann"),
        ("example.test (new password)", ""),
        ("example.test/ann (unconfirmed 2030-01-31 09.05.00 for 0123abcd)", "ann"),
        ("example.test/ann@example.test", "ann@example.test"),
        ("shop.test/ann@example.test", None),
        ("ann@myexample.test", None),
        ("example.test@evil.test", None),
    ],
)
def test_the_username_in_an_entrys_name(key, username):
    assert usernames([key], "https://example.test").get(key) == username
