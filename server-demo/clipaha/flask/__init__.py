"""Clipaha for Flask, with or without WTForms. It knows no database: the site keeps the records."""

from typing import TYPE_CHECKING

from clipaha._internal.flask.extension import Clipaha, current_clipaha

if TYPE_CHECKING:
    from clipaha._internal.flask.fields import ClipahaField, UsernameField

__all__ = ["Clipaha", "ClipahaField", "UsernameField", "current_clipaha"]


def __getattr__(name: str) -> object:
    """Loads the fields at their first use, since only they need WTForms."""
    if name not in __all__:
        raise AttributeError(name)
    from clipaha._internal.flask import fields

    return getattr(fields, name)
