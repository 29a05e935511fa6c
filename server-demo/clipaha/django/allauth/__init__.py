"""Clipaha for django-allauth: its forms, and its e-mail addresses as login names."""
