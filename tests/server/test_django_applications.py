"""Whole projects, each in a process of its own, as their developers would run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django_project import OLD, start_project
from manual import ROOT

APPS = ROOT / "tests/apps"


def manage(folder, *arguments, **env):
    command = [sys.executable, "manage.py", *arguments]
    options = {"cwd": folder, "env": os.environ | env, "text": True, "capture_output": True}
    done = subprocess.run(command, **options)
    assert done.returncode == 0, done.stderr
    return done


def copy(source, folder):
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)


def test_a_shop_takes_ten_changed_lines_and_its_own_tests_pass(tmp_path):
    copy(APPS / "shop", tmp_path)
    assert len(re.findall(r"^[+-](?![+-])", (APPS / "shop.diff").read_text(), re.MULTILINE)) <= 10
    subprocess.run(["git", "apply", APPS / "shop.diff"], cwd=tmp_path, check=True)
    said = manage(tmp_path, "test", QUICK_HASHER="1").stderr
    assert ("Ran 7 tests" in said, "clipaha" in said) == (True, False)


@pytest.mark.slow
@pytest.mark.parametrize("has_clipaha", [False, True])
def test_the_allauth_example_takes_four_lines_and_its_own_tests_pass(tmp_path, has_clipaha):
    copy(ROOT / "examples/allauth", tmp_path)
    shutil.copy(APPS / "allauth_tests.py", tmp_path / "tests.py")
    settings, urls = tmp_path / "mysite/settings.py", tmp_path / "mysite/urls.py"
    without, count = re.subn('(?m)^(CLIPAHA| +"clipaha).*\n', "", settings.read_text())
    assert count + urls.read_text().count("clipaha") == 4
    if has_clipaha:
        settings.write_text(settings.read_text().replace('"level"', '"legacy": True, "level"'))
    else:
        settings.write_text(without)
        urls.write_text(urls.read_text().replace("clipaha.django.", ""))
    assert "Ran 5 tests" in manage(tmp_path, "test").stderr


MEMBERS = """
from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models

class Member(AbstractUser):
    email = models.EmailField(unique=True)
    USERNAME_FIELD, REQUIRED_FIELDS = "email", []
    username = models.CharField(max_length=9, blank=True)
"""

FIRST_USER = f"""
from django.db import migrations

def create(apps, _):
    apps.get_model("members.Member").objects.create_superuser("root", "Root@example.com", {OLD!r})

class Migration(migrations.Migration):
    dependencies = [("members", "0001_initial")]
    operations = [migrations.RunPython(create)]
"""

VISITS = f"""
import json
from django.contrib.auth.hashers import make_password
from django.test import override_settings
from django_project import *

hash = hashing.hash(id="example.com", level="low", username="root@example.com", password={OLD!r})
seen = [Client().post(LOGIN, {{"username": "root@example.com", "password": hash}}).status_code]
Visitor().submit(REGISTER, None, NEW, email="Ann@example.com")
seen.append(signs_in("ANN@example.com", NEW))
with clipaha_settings(legacy=True):
    Member.objects.create(email="İpek@example.com", password=make_password(OLD))
    seen += [signs_in(name) for name in ("(İ[@", "İpek@example.com")]
print(json.dumps([seen, [each.password[:8] for each in Member.objects.all()]]))
"""


@pytest.mark.slow
@pytest.mark.needs("postgres")
def test_a_user_model_of_its_own_with_a_data_migration_on_postgresql(tmp_path, postgres):
    url = urlsplit(postgres())
    database = {"ENGINE": "django.db.backends.postgresql", "HOST": url.hostname, "PORT": url.port}
    start_project(
        tmp_path,
        f"DATABASES['default'] = {database | {'USER': url.username, 'NAME': url.path[1:]}}\n"
        'INSTALLED_APPS += ["members"]\nAUTH_USER_MODEL = "members.Member"\ndel CLIPAHA["legacy"]\n'
        'AUTHENTICATION_BACKENDS = ["clipaha.django.backends.ClipahaBackend"]',
    )
    (tmp_path / "members").mkdir()
    (tmp_path / "members/__init__.py").touch()
    (tmp_path / "members/models.py").write_text(MEMBERS)
    manage(tmp_path, "makemigrations", "members")
    (tmp_path / "members/migrations/0002_first_user.py").write_text(FIRST_USER)
    manage(tmp_path, "migrate")
    script = f"from members.models import Member\n{VISITS}"
    said = manage(tmp_path, "shell", "-v0", "-c", script, PYTHONPATH=str(Path(__file__).parent))
    assert json.loads(said.stdout) == [[302, True, False, True], ["clipaha2"] * 3]
