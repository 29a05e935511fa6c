"""What `manage.py` tells a developer before anyone is locked out."""

import io

import pytest
from django.contrib.auth import get_user_model
from django.core import checks
from django.core.management import CommandError, call_command
from django.test import override_settings
from django_project import (
    ANY_CASE,
    add,
    check_ids,
    clipaha_settings,
    project,  # noqa: F401
    rows,
    server_hashes,  # noqa: F401
    signs_in,
)

ID = {"id": "example.com"}


def test_the_guides_project_passes_every_check():
    assert check_ids(databases=["default"]) == []
    call_command("makemigrations", "clipaha", "--check", verbosity=0)


@pytest.mark.parametrize(
    ("changes", "id", "says"),
    [
        ({"CLIPAHA": None}, "E001", "Set CLIPAHA"),
        ({"CLIPAHA": ID | {"levl": "low"}}, "E001", "no key 'levl'"),
        ({"CLIPAHA": ID | {"level": "max"}}, "E001", "level must be one of"),
        ({"CLIPAHA": ID | {"legacy": "no.such"}}, "E001", "No module named"),
        ({"CLIPAHA": ID | {"legacy": "operator.eq"}}, "E001", "decoy"),
        ({"CLIPAHA": ID | {"names": ["phone"]}}, "E003", "fields of the user model"),
        ({"STATICFILES_FINDERS": []}, "E005", "clipaha.js"),
        (
            {
                "CLIPAHA": ID | {"names": ["username", "email"]},
                "ROOT_URLCONF": "django.contrib.auth.urls",
            },
            "E006",
            "another name",
        ),
    ],
)
def test_a_bad_set_up_is_named(changes, id, says):
    with override_settings(**changes):
        [message] = checks.run_checks(tags=["clipaha"], databases=["default"])
    assert (message.id, says in message.msg) == (f"clipaha.{id}", True)


def test_a_column_too_narrow_for_a_record_is_named(monkeypatch):
    monkeypatch.setattr(get_user_model()._meta.get_field("password"), "max_length", 40)
    assert check_ids(tags=["clipaha"]) == ["E004"]


@pytest.mark.parametrize("change", [{"id": "example.org"}, {"text": "exact"}])
def test_a_change_of_id_is_caught_once_a_record_depends_on_it(change):
    with clipaha_settings(**change):
        assert check_ids() == ["W006"]
        call_command("migrate", verbosity=0)
        assert check_ids() == []
    call_command("migrate", verbosity=0)
    add()
    with clipaha_settings(**change):
        call_command("migrate", verbosity=0)
        with pytest.raises(CommandError, match=r"hashed with id 'example\.com'"):
            call_command("check")
    assert check_ids() == []


@pytest.mark.parametrize(
    ("stored", "options", "hint"),
    [
        ("md5$salt$00", {}, 'Set "legacy"'),
        ("sha1$salt$00", {"legacy": True}, "No hasher"),
        ("$2b$31$" + "." * 53, {"legacy": True}, "more time or memory"),
        ("$P$9IQRaTwmfeRo7ud9Fh4E2PdI0S3r.L0", {"legacy": True}, "ClipahaBackend"),
        ("clipaha1$high$" + "0" * 64, {}, "cannot be lowered"),
        ("clipaha1$low$" + "0" * 64, {"level": "high"}, "previous_levels"),
    ],
)
def test_users_who_could_not_sign_in_are_counted_before_deployment(stored, options, hint):
    add("ann", stored)
    add("sso", "!")
    with clipaha_settings(**options):
        [message] = checks.run_checks(tags=["clipaha"], databases=["default"])
    assert (message.id, message.msg[-3:], hint in message.hint) == ("clipaha.W003", " 1.", True)


@ANY_CASE
def test_names_are_reported_and_converted_all_or_none():
    for name in ("Ann", "ｂob", "Eve", "eve", "İpek"):
        add(name)
    output = io.StringIO()
    with pytest.raises(CommandError, match="Nothing was converted"):
        call_command("clipaha_names", "--convert", stdout=output)
    assert "'Eve' and 'eve' become the same name" in output.getvalue()
    assert "'İpek' becomes 'i\u0307pek', which its field refuses: Enter a" in output.getvalue()
    get_user_model().objects.filter(username__in=["Eve", "İpek"]).delete()
    with pytest.raises(CommandError, match="--convert"):
        call_command("clipaha_names", stdout=output)
    call_command("clipaha_names", "--convert", stdout=output)
    assert (sorted(rows()), signs_in("bob")) == (["ann", "bob", "eve"], True)
