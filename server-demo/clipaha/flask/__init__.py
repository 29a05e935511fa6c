"""Clipaha for Flask, with or without WTForms. It knows no database: the site keeps the records."""

from clipaha.flask.extension import Clipaha
from clipaha.flask.fields import ClipahaField, UsernameField

__all__ = ["Clipaha", "ClipahaField", "UsernameField"]
