"""The views that Django's own cannot stand in for."""

from django.conf import settings
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required, login_required
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, resolve_url
from django.views.decorators.csrf import csrf_protect
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_safe
from django.views.static import serve

from clipaha._internal.page_headers import FRAME_HEADERS, SCRIPT_HEADERS
from clipaha.django import question
from clipaha.django.forms import AuthenticationForm
from clipaha.page_files import PAGE_FILES

#: In place of the project's own policy, under which the frame's script might need a nonce.
_FILES_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; frame-ancestors 'self'"


class LoginView(views.LoginView):
    """Django ships no login template, so a plain one stands in until the project has its own."""

    form_class = AuthenticationForm

    def get_template_names(self) -> list[str]:
        return [*super().get_template_names(), "clipaha/login.html"]


@sensitive_post_parameters()
@csrf_protect
@login_required
def names(request: HttpRequest) -> HttpResponseBase:
    destination = request.session.get(question.DESTINATION) or resolve_url(
        settings.LOGIN_REDIRECT_URL
    )
    form = question.NamesForm(request, request.POST if request.method == "POST" else None)
    if not form.missing or form.is_valid():
        return redirect(destination)
    return question.show(form, destination=destination)


@login_not_required
@require_safe
def page_file(request: HttpRequest, name: str) -> HttpResponseBase:
    """Serves the hashing frame, and the scripts that it loads from beside itself."""
    response = serve(request, name, document_root=str(PAGE_FILES))
    for header, value in (FRAME_HEADERS if name.endswith(".html") else SCRIPT_HEADERS).items():
        response[header] = value
    response["Content-Security-Policy"] = _FILES_POLICY
    response["Cache-Control"] = "no-cache"
    return response
