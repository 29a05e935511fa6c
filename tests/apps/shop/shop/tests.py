import re

from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.core import mail
from django.test import TestCase

OLD, NEW = "her first pass phrase", "quite another phrase"
WRONG = "Please enter a correct username and password. Note that both fields may be case-sensitive."


class Accounts(TestCase):
    @classmethod
    def setUpTestData(cls):
        cls.ann = User.objects.create_superuser("ann", "ann@example.com", OLD)

    def has_password(self, name, password):
        return User.objects.get(username=name).check_password(password)

    def test_signs_in_by_address(self):
        fields = {"username": "Ann@example.com", "password": OLD}
        self.assertRedirects(self.client.post("/accounts/login/", fields), "/")
        with self.assertNumQueries(1):
            self.assertEqual(authenticate(**fields), self.ann)

    def test_refuses_a_wrong_password_and_an_empty_one(self):
        page = self.client.post("/accounts/login/", {"username": "ann", "password": NEW})
        self.assertFormError(page.context["form"], None, WRONG)
        page = self.client.post("/accounts/login/", {"username": "ann"})
        self.assertFormError(page.context["form"], "password", "This field is required.")

    def test_signs_up_with_a_good_password_only(self):
        page = self.client.post("/sign-up/", {"username": "bob", "password": "password"})
        self.assertFormError(page.context["form"], "password", "This password is too common.")
        self.assertRedirects(
            self.client.post("/sign-up/", {"username": "bob", "password": NEW}), "/"
        )
        self.assertTrue(self.has_password("bob", NEW))

    def test_renames(self):
        self.client.force_login(self.ann)
        self.assertRedirects(self.client.post("/profile/", {"username": "bea"}), "/")
        self.assertTrue(self.client.login(username="bea", password=OLD))

    def test_changes_the_password(self):
        self.client.force_login(self.ann)
        fields = {"old_password": OLD, "new_password1": NEW, "new_password2": NEW}
        self.client.post("/accounts/password_change/", fields)
        self.assertTrue(self.has_password("ann", NEW))

    def test_resets_the_password(self):
        self.client.post("/accounts/password_reset/", {"email": self.ann.email})
        form = self.client.get(re.search(r"/accounts/reset/\S+", mail.outbox[0].body)[0]).url
        self.client.post(form, {"new_password1": NEW, "new_password2": NEW})
        self.assertTrue(self.has_password("ann", NEW))

    def test_the_admin_adds_a_user(self):
        self.client.force_login(self.ann)
        fields = {"username": "bob", "password1": NEW, "password2": NEW}
        self.assertContains(self.client.post("/admin/auth/user/add/", fields, follow=True), "salt")
        self.assertTrue(self.has_password("bob", NEW))
