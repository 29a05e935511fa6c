"""The two views that Django's own cannot stand in for."""

from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.http import require_safe
from django.views.static import serve

from clipaha.django.forms import AuthenticationForm
from clipaha.page_files import FRAME_HEADERS, PAGE_FILES, SCRIPT_HEADERS


class LoginView(views.LoginView):
    """Django ships no login template, so a plain one stands in until the project has its own."""

    form_class = AuthenticationForm

    def get_template_names(self) -> list[str]:
        return [*super().get_template_names(), "clipaha/login.html"]


@login_not_required
@require_safe
def page_file(request: HttpRequest, name: str) -> HttpResponseBase:
    """Serves the hashing frame, and the scripts that it loads from beside itself."""
    response = serve(request, name, document_root=str(PAGE_FILES))
    for header, value in (FRAME_HEADERS if name.endswith(".html") else SCRIPT_HEADERS).items():
        response[header] = value
    response["Cache-Control"] = "no-cache"
    return response
