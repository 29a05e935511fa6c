from django.contrib import admin
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.forms import modelform_factory
from django.shortcuts import redirect, render
from django.urls import include, path

from shop.accounts import SignUpForm


def sign_up(request):
    form = SignUpForm(request.POST or None)
    if form.is_valid():
        login(request, form.save())
        return redirect("/")
    return render(request, "form.html", {"form": form})


@login_required
def profile(request):
    form_class = modelform_factory(User, fields=["username", "email"])
    form = form_class(request.POST or None, instance=request.user)
    if form.is_valid():
        form.save()
        return redirect("/")
    return render(request, "form.html", {"form": form})


urlpatterns = [
    path("", render, {"template_name": "home.html"}),
    path("accounts/", include("django.contrib.auth.urls")),
    path("sign-up/", sign_up),
    path("profile/", profile),
    path("admin/", admin.site.urls),
]
