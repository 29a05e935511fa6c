"""Django's views, with a redirect after a refusal, so that Back and Reload post nothing again."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import views
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from clipaha.django.forms import AuthenticationForm, PasswordChangeForm


def show_again(request: HttpRequest, form: Any) -> HttpResponse:
    for errors in form.errors.values():
        messages.error(request, " ".join(errors))
    return redirect(request.get_full_path())


class LoginView(views.LoginView):
    form_class = AuthenticationForm

    def form_invalid(self, form: Any) -> HttpResponse:
        return show_again(self.request, form)


class PasswordChangeView(views.PasswordChangeView):
    form_class = PasswordChangeForm

    def form_invalid(self, form: Any) -> HttpResponse:
        return show_again(self.request, form)
