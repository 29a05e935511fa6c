import re

from django.contrib.auth.models import User
from django.core import mail
from django.core.cache import cache
from django.test import TestCase, override_settings

OLD, NEW = "her first pass phrase", "quite another phrase"


@override_settings(
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    STORAGES={"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}},
)
class Members(TestCase):
    def setUp(self):
        cache.clear()
        self.ann = User.objects.create_user("ann", "ann@example.com", OLD)
        self.ann.emailaddress_set.create(email=self.ann.email, verified=True, primary=True)

    def sign_in(self, login, password):
        self.client.logout()
        return self.client.post("/accounts/login/", {"login": login, "password": password})

    def link(self):
        return re.search(r"http://testserver(\S+)", mail.outbox[-1].body)[1]

    def test_signs_in_by_name_and_by_address(self):
        self.assertRedirects(self.sign_in("ann", OLD), "/")
        self.assertRedirects(self.sign_in("ann@example.com", OLD), "/")
        wrong = "The username and/or password you specified are not correct."
        self.assertFormError(self.sign_in("ann", NEW).context["form"], None, wrong)

    def test_signs_up_and_confirms(self):
        fields = {"username": "bob", "email": "bob@example.com", "password1": NEW, "password2": NEW}
        self.client.post("/accounts/signup/", fields)
        self.client.post(self.link())
        self.assertRedirects(self.sign_in("bob@example.com", NEW), "/")

    def test_changes_the_address(self):
        self.sign_in("ann", OLD)
        self.client.post("/accounts/email/", {"email": "ann@example.org", "action_add": ""})
        self.client.post(self.link())
        self.assertRedirects(self.sign_in("ann@example.org", OLD), "/")

    def test_changes_the_password(self):
        self.sign_in("ann", OLD)
        fields = {"oldpassword": OLD, "password1": NEW, "password2": NEW}
        self.client.post("/accounts/password/change/", fields)
        self.assertRedirects(self.sign_in("ann", NEW), "/")

    def test_resets_the_password(self):
        self.client.post("/accounts/password/reset/", {"email": self.ann.email})
        self.client.post(self.client.get(self.link()).url, {"password1": NEW, "password2": NEW})
        self.assertRedirects(self.sign_in("ann", NEW), "/")
