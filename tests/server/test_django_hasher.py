"""Django's hasher: what it stores, what it costs, and when a user moves."""

import asyncio
import io
import json
import pickle
import subprocess
import sys
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from unittest import mock

import pytest
from django.contrib.auth import aauthenticate, authenticate, get_user_model, login
from django.contrib.auth.hashers import MD5PasswordHasher, check_password, make_password
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.http import HttpResponse, JsonResponse
from django.test import AsyncClient, Client, override_settings
from django_project import (
    ANY_CASE,
    CHANGE,
    LOGIN,
    NEW,
    OLD,
    REAL_HASH,
    REGISTER,
    Visitor,
    add,
    check_ids,
    clipaha_settings,
    credential,
    kinds,
    more_urls,
    project,  # noqa: F401
    record,
    result,
    rows,
    server_hashes,  # noqa: F401
    signs_in,
)
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from manual import code_block

from clipaha import verify
from clipaha._internal.scheme import hashing
from clipaha._internal.scheme.credential import write_credential
from clipaha._internal.server.records import make_record

ALICE = json.loads((Path(__file__).parent.parent / "vectors.json").read_text())["hashes"][0]
MODEL_BACKEND = "django.contrib.auth.backends.ModelBackend"
TWO_BACKENDS = [MODEL_BACKEND, "django.contrib.auth.backends.AllowAllUsersModelBackend"]


@contextmanager
def old_hasher_runs():
    """Lists the passwords that the project's own hasher is given."""
    given, encode = [], MD5PasswordHasher.encode

    def noting(self, password, salt):
        given.append(password)
        return encode(self, password, salt)

    with mock.patch.object(MD5PasswordHasher, "encode", noting):
        yield given


def post_login(name, password, path=LOGIN):
    return Client().post(path, {"username": name, "password": password})


def test_nothing_of_djangos_is_patched_and_nothing_of_flask_is_loaded(project):
    script = """
import sys, clipaha.django.urls, clipaha.django.middleware
for name, module in list(sys.modules.items()):
    for key, value in vars(module).items() if name.startswith("django.") else ():
        members = vars(value).values() if type(value) is not type(sys) and issubclass(type(value), type) else ()
        for each in (value, *members):
            if type(each).__name__ in ("function", "type", "DeclarativeFieldsMetaclass", "ModelFormMetaclass"):
                assert not each.__module__.startswith("clipaha"), (name, key)
                assert "clipaha/" not in getattr(getattr(each, "__code__", 0), "co_filename", "")
print("clipaha.flask" in sys.modules, "flask" in sys.modules)
"""  # noqa: E501
    command = [sys.executable, "manage.py", "shell", "--verbosity=0", "--command", script]
    assert subprocess.check_output(command, cwd=project, text=True) == "False False\n"


def test_an_existing_user_moves_and_then_costs_no_old_hash():
    add("ann", make_password(OLD))
    assert not signs_in("ann", NEW)
    visitor = Visitor()
    assert visitor.sign_in()
    assert (result(visitor.page), kinds()) == (["accepted"], {"ann": "clipaha2"})
    add("bob", make_password(OLD))
    with old_hasher_runs() as runs, override_settings(AUTHENTICATION_BACKENDS=TWO_BACKENDS):
        assert signs_in()
    assert runs == []
    with clipaha_settings():
        assert (signs_in(), signs_in("bob")) == (True, False)


@pytest.mark.parametrize("backends", [TWO_BACKENDS, ["clipaha.django.backends.ClipahaBackend"]])
@pytest.mark.parametrize("legacy", [True, False])
def test_every_failed_login_costs_the_same_whatever_was_sent(backends, legacy, server_hashes):
    add("moved")
    add("old", make_password(OLD))
    add("none", make_password(None))
    add("costly", f"pbkdf2_sha256$4000000000$salt${'A' * 43}=")
    add("inactive", record("inactive", NEW), is_active=False)
    names = ["unknown", "moved", "old", "none", "costly"]
    costs = set()
    with (
        clipaha_settings(legacy=legacy),
        override_settings(AUTHENTICATION_BACKENDS=backends),
        mock.patch("clipaha.django.middleware.time.sleep") as sleep,
    ):
        for name in [*names, "inactive"]:
            typed, new = credential(NEW, name), credential(NEW, name, new=True)
            for sent in (typed, new, typed.split(":plaintext")[0], "clipaha2:", NEW, "ab" * 32):
                sleep.reset_mock()
                with old_hasher_runs() as runs:
                    assert post_login(name, sent).status_code == 200
                assert not any(each.startswith("clipaha2:") for each in runs)
                costs.add((len(runs), sleep.call_count))
    assert (costs, server_hashes) == ({(1, 0) if legacy else (0, 1)}, [])


def test_a_plaintext_is_unwrapped_only_once():
    inner = credential(OLD)
    add("ann", make_password(OLD))
    assert post_login("ann", credential(inner)).status_code == 200
    assert check_password(credential().encode(), record())
    assert make_password(credential(new=True), hasher="pbkdf2_sha256").startswith("clipaha2$")


def test_with_legacy_a_plain_text_behaves_as_it_did_and_rewrites_nothing(server_hashes):
    users = get_user_model().objects
    with old_hasher_runs() as runs:
        ann = users.create_user("ann", password=OLD)
    before = rows()
    assert (type(ann.password), kinds(), runs) == (str, {"ann": "md5"}, [OLD])
    assert Client().login(username="ann", password=OLD)
    assert post_login("ann", OLD).status_code == 302
    assert rows() == before
    Client().post(REGISTER, {"username": "bob", "password1": NEW, "password2": NEW})
    assert (kinds()["bob"], server_hashes) == ("md5", [])
    assert (signs_in("bob", NEW), kinds()["bob"]) == (True, "clipaha2")


def test_a_tests_own_list_of_hashers_still_reads_credentials():
    add()
    with override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.ScryptPasswordHasher"]):
        assert signs_in()


@pytest.mark.parametrize("legacy", [True, False])
def test_another_secret_of_the_projects_is_hashed_as_it_was(legacy):
    def pin(request):
        stored = json.loads(json.dumps(make_password("1234")))
        assert b"1234\x94" not in pickle.dumps(make_password("1234"))
        return JsonResponse({stored[:3]: [check_password(each, stored) for each in ("1234", "1")]})

    with clipaha_settings(legacy=legacy), more_urls(pin=pin):
        assert Client().get("/pin/").json() == {"md5": [True, False]}


def test_a_request_may_set_passwords_in_bulk():
    def reset_all(request):
        users = list(get_user_model().objects.all())
        users[0].set_password(NEW)
        get_user_model().objects.bulk_update(users, ["password"])
        return HttpResponse()

    add()
    with more_urls(reset=reset_all):
        Client().post("/reset/")
    assert signs_in("ann", NEW)


@pytest.mark.parametrize("legacy", [True, False])
def test_no_request_computes_a_hash(legacy, server_hashes, caplog):
    def without_request(request):
        return JsonResponse({"user": bool(authenticate(username="ann", password=OLD))})

    async def in_a_coroutine(request):
        return JsonResponse({"user": bool(await aauthenticate(username="ann", password=OLD))})

    def create(request):
        get_user_model().objects.create_user("bob", password=NEW)
        return HttpResponse()

    add()
    views = more_urls(api=without_request, later=in_a_coroutine, create=create)
    with clipaha_settings(legacy=legacy), views:
        assert Client().get("/api/").json() == {"user": False}
        assert asyncio.run(AsyncClient().get("/later/")).json() == {"user": False}
        assert post_login("ann", OLD, "/token/").status_code == 400
        assert Client().post("/create/").status_code == (200 if legacy else 400)
    assert (server_hashes, "bob" in rows()) == ([], legacy)
    assert "'/token/' was sent a password in plain text" in caplog.text
    assert OLD not in caplog.text


def test_without_legacy_an_old_record_takes_no_plain_text():
    add("ann", make_password(OLD))
    with clipaha_settings():
        assert post_login("ann", OLD, "/token/").status_code == 400


def test_a_program_gets_a_token_as_the_manual_shows():
    add()
    add("old", make_password(OLD))
    assert "token" in post_login("old", credential(OLD, "old"), "/token/").json()
    assert "token" in post_login("ann", credential(), "/token/").json()
    names = {"username": "ann", "password": OLD}
    with mock.patch("clipaha.hash", lambda **given: hashing.hash(**{"text": "standard"} | given)):
        exec(code_block("django.md", "clipaha.hash(").replace("medium", "low"), names)
    assert "token" in Client().post("/token/", names["fields"], "application/json").json()


def test_a_program_registers_with_a_credential_or_without_legacy_a_bare_hash():
    Client().post(REGISTER, {"username": "ann", "password1": credential(new=True)})
    with clipaha_settings():
        bare = credential(OLD, "bob").split(":")[6]
        Client().post(REGISTER, {"username": "bob", "password1": bare})
    Client().post(REGISTER, {"username": "cai", "password1": bare, "password2": bare})
    assert kinds() == {"ann": "clipaha2", "bob": "clipaha1", "cai": "md5"}
    assert (signs_in(), signs_in("bob"), signs_in("cai", bare)) == (True, True, True)


@ANY_CASE
def test_a_user_with_a_stored_nameless_record_signs_in():
    fixture = Path(__file__).parent.parent / "fixtures/server/django-example-users.json"
    call_command("loaddata", fixture, verbosity=0)
    before = rows()
    fields = {"id": "localhost", "level": "medium", "text": "standard", "username": "ann"}
    hash = "16e0be8e21030efa1cd8ac22cf3cdedbc37047c2a5d1cb85aaa8a1e3c3d1b887"
    with clipaha_settings(id="localhost", level="medium"):
        sent = write_credential(**fields, purpose="current", hash=hash)
        assert (post_login("Ann", sent).status_code, rows()) == (302, before)


def test_the_manuals_other_settings_and_its_test_run(server_hashes):
    names = {"CLIPAHA": {"id": "example.com"}}
    for snippet in ('"names":', "AUTHENTICATION_BACKENDS"):
        exec(code_block("django.md", snippet), {}, names)
    with override_settings(**names):
        assert check_ids() == []
        names |= {"User": get_user_model(), "client": Client()}
        exec(code_block("django.md", "stand_in("), names)
    assert (names["response"].status_code, server_hashes) == (302, [])


def set_then_name(users):
    user = users.model()
    user.set_password(OLD)
    user.username = "Ann"
    user.full_clean()
    assert user.check_password(OLD)
    user.save()


def set_from_the_column(users):
    user = users.model(username="Ann", password=OLD)
    user.set_password(user.password)
    user.save()


def set_on_a_stored_name(users):
    user = add("Ann", make_password(NEW))
    user.username = "unsaved"
    user.set_password(OLD)
    user.save(update_fields=["password"])


def change_by_command(users):
    add("Ann", make_password(NEW))
    with mock.patch("getpass.getpass", return_value=OLD):
        call_command("changepassword", "Ann", stdout=io.StringIO())


@pytest.mark.parametrize(
    "make",
    [
        lambda users: users.create_user("Ann", "ann@example.com", OLD),
        lambda users: users.create(username="Ann", password=make_password(OLD)),
        lambda users: asyncio.run(users.acreate_user("Ann", password=OLD)),
        set_then_name,
        set_from_the_column,
        set_on_a_stored_name,
        change_by_command,
    ],
)
def test_without_legacy_a_password_given_in_code_becomes_a_record(make):
    with clipaha_settings():
        make(get_user_model().objects)
        assert (kinds(), signs_in("Ann")) == ({"Ann": "clipaha2"}, True)


def test_createsuperuser_writes_the_real_record(monkeypatch):
    monkeypatch.setattr(hashing, "hash", REAL_HASH)
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", ALICE["password"])
    flags = ["--noinput", "--username=Alice", "--email=a@example.com", "--verbosity=0"]
    with clipaha_settings():
        call_command("createsuperuser", *flags)
    assert verify(ALICE["hash"], rows()["Alice"])


@pytest.mark.parametrize("is_nameless", [False, True])
def test_outside_a_request_a_plain_text_is_checked(is_nameless):
    hash = credential().split(":")[6]
    ann = add("ann", make_record(hash, "low") if is_nameless else None)
    assert [ann.check_password(each) for each in (OLD, NEW, None, "")] == [1, 0, 0, 0]
    assert deepcopy(ann).check_password(OLD)
    assert asyncio.run(ann.acheck_password(OLD))
    assert Client().login(username="ann", password=OLD)
    assert (signs_in(), rows()) == (True, {"ann": ann.password})


def test_a_save_that_would_lock_a_user_out_names_the_cause():
    users = get_user_model().objects
    with clipaha_settings():
        for name, password, cause in [
            ("ann", "", "password is empty"),
            ("a\x01n", OLD, "control character"),
            ("ann", credential(name="bob", new=True), "another name"),
            ("ann", credential(), "new-password"),
            ("ann", "clipaha2:", "damaged"),
        ]:
            with pytest.raises(ValidationError, match=cause):
                users.create_user(name, password=password)
        assert rows() == {}
        ann = add()
        ann.username = "bea"
        for fields in (None, ["username"]):
            with pytest.raises(ValidationError, match="tied to the login name"):
                ann.save(update_fields=fields)
        ann.set_password(NEW)
        with pytest.raises(ValidationError, match="tied to the login name"):
            ann.save(update_fields=["username"])
        assert signs_in()
        ann.save()
        assert signs_in("bea", NEW)


@pytest.mark.parametrize("spelling", ["Ann", "ÉMILE", "Zoe\u0308", "İpek", "İÇİM"])
@ANY_CASE
def test_clipahas_backend_finds_any_spelling_and_leaves_it(spelling):
    add(spelling, make_password(OLD))
    assert not signs_in(spelling, NEW)
    Visitor().submit(REGISTER, None, NEW, username=spelling.swapcase())
    assert (signs_in(spelling.upper()), kinds()) == (True, {spelling: "clipaha2"})
    with clipaha_settings():
        assert signs_in(spelling.lower())


@ANY_CASE
def test_two_spellings_of_a_name_each_keep_their_own_account():
    add("Eve", make_password(OLD))
    add("eve", make_password(NEW))
    assert (signs_in("Eve", OLD), signs_in("eve", NEW), signs_in("eve", OLD)) == (1, 1, 0)


def own_format(record, password):
    return record == f"mine:{password}"


@ANY_CASE
def test_records_that_django_lacks_move_too():
    add("ann", "$P$9IQRaTwmfeRo7ud9Fh4E2PdI0S3r.L0")
    add("bob", f"mine:{OLD}")
    assert signs_in("ann", "test12345")
    with clipaha_settings(legacy=f"{__name__}.own_format", decoy="mine:decoy"):
        assert (signs_in("bob", NEW), signs_in("bob")) == (False, True)
    assert set(kinds().values()) == {"clipaha2"}


def test_raising_the_level_moves_a_user():
    add()
    with clipaha_settings(level="medium", previous_levels=["low"]):
        assert signs_in()
    assert rows()["ann"].startswith("clipaha2$medium$")


def first_factor(request):
    request.session["half"] = authenticate(request, **request.POST.dict()).pk
    return HttpResponse()


def second_factor(request):
    login(request, get_user_model().objects.get(pk=request.session["half"]), MODEL_BACKEND)
    return HttpResponse("<p>")


def test_a_move_waits_for_the_second_factor():
    add("ann", make_password(OLD))
    visitor = Visitor()
    with more_urls(first=first_factor, second=second_factor):
        visitor.post("/first/", {"username": "ann", "password": credential()})
        assert kinds() == {"ann": "md5"}
        assert OLD.encode().hex() not in str(dict(visitor.session))
        assert result(visitor.post("/second/")) == ["accepted"]
    assert (kinds(), visitor.is_signed_in, signs_in()) == ({"ann": "clipaha2"}, True, True)


def test_a_move_never_undoes_a_reset():
    def reset_before_login(request):
        user = authenticate(request, **request.POST.dict())
        get_user_model().objects.update(password=reset)
        login(request, user)
        return HttpResponse("<p>")

    reset, visitor = record("ann", NEW), Visitor()
    add("ann", make_password(OLD))
    with more_urls(race=reset_before_login):
        page = visitor.post("/race/", {"username": "ann", "password": credential()})
    assert (rows(), visitor.is_signed_in) == ({"ann": reset}, False)
    assert result(page) == ["accepted, unmoved"]


FIELDS = ["username", "usable_password", "password", "old_password", "clipaha", "clipaha-names"]
FIELDS += ["password1", "password2", "new_password1", "new_password2"]


@settings(suppress_health_check=list(HealthCheck), max_examples=settings().max_examples // 2)
@given(
    st.sampled_from([LOGIN, REGISTER, CHANGE, "/admin/auth/user/add/", "/token/?clipaha-names"]),
    st.dictionaries(st.sampled_from(FIELDS), st.text(max_size=9) | st.integers(0, 140)),
)
def test_fuzzed_fields_cause_no_server_error_and_harm_no_record(path, fields):
    root = get_user_model().objects.filter(username="root").first() or add("root", is_staff=True)
    root.is_superuser = True
    root.save()
    whole, client = credential(NEW, "root", new=True), Client()
    client.force_login(root)
    data = {key: whole[:each] if isinstance(each, int) else each for key, each in fields.items()}
    assert client.post(path, dict.fromkeys(FIELDS[2:], whole) | data).status_code < 500
    assert rows()["root"] == root.password
