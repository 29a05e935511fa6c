"""The URLs that Clipaha adds to those of any auth library."""

from django.urls import path, re_path

from clipaha.django import views

urlpatterns = [
    path("clipaha/names/", views.names, name="clipaha_names"),
    re_path(r"^clipaha/(clipaha[\w-]*\.(?:js|html))$", views.page_file, name="clipaha_file"),
]
