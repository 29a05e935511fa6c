"""Signs up on allauth's own page, and prints whether each of two passwords signs in."""

import django
from django.conf import settings
from django.core.management import call_command
from django.test import Client
from django.urls import include, path

from clipaha.testing import stand_in

settings.configure(
    SECRET_KEY="only for this test",
    ALLOWED_HOSTS=["testserver"],
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    INSTALLED_APPS=[
        "clipaha.django",
        "clipaha.django.allauth",
        *(f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions", "staticfiles")),
        "allauth",
        "allauth.account",
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "allauth.account.middleware.AccountMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": ["django.template.context_processors.request"]},
        }
    ],
    AUTHENTICATION_BACKENDS=["allauth.account.auth_backends.AuthenticationBackend"],
    CLIPAHA={"id": "example.com"},
)
django.setup()
urlpatterns = [path("accounts/", include("clipaha.django.allauth.urls"))]
call_command("migrate", verbosity=0)


def credential(password, *, new):
    from clipaha.django.conf import current_site

    return stand_in(current_site(), "ann", password, new=new)[0]["hash"]


assert 'data-clipaha="example.com"' in Client().get("/accounts/signup/").text
chosen = credential("her own phrase", new=True)
Client().post("/accounts/signup/", {"username": "ann", "password1": chosen, "password2": chosen})

for password in "her own phrase", "a guess":
    client = Client()
    client.post("/accounts/login/", {"login": "ann", "password": credential(password, new=False)})
    print("_auth_user_id" in client.session)
