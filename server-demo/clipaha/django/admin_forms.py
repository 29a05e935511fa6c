"""Makes Clipaha's forms the admin's defaults. A project's own choice of form still wins."""

from django.contrib.admin import AdminSite
from django.contrib.admin import forms as admin_forms
from django.contrib.auth.admin import UserAdmin

from clipaha.django import forms


class AdminAuthenticationForm(forms.AuthenticationForm, admin_forms.AdminAuthenticationForm):
    pass


class AdminOwnPasswordChangeForm(forms.PasswordChangeForm):
    required_css_class = "required"


def replace_admin_forms() -> None:
    AdminSite.login_form = AdminSite.login_form or AdminAuthenticationForm
    UserAdmin.add_form = forms.AdminUserCreationForm
    UserAdmin.change_password_form = forms.AdminPasswordChangeForm
    # The admin has no setting for this one. Its view imports the name at each request.
    vars(admin_forms)["AdminPasswordChangeForm"] = AdminOwnPasswordChangeForm
