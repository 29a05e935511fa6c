"""Writes attributes and inputs, escaped."""

from collections.abc import Mapping

from markupsafe import Markup


def html_attributes(attributes: Mapping[str, object]) -> Markup:
    """True gives an attribute with no value, and False or None gives none."""
    return Markup(" ").join(
        name if value is True else Markup('{}="{}"').format(name, value)
        for name, value in sorted(attributes.items())
        if value is not False and value is not None
    )


def from_keywords(keywords: Mapping[str, object]) -> dict[str, object]:
    """Spells keyword arguments as attributes: `class_` as `class`, `aria_label` as `aria-label`."""
    return {key.rstrip("_").replace("_", "-").lower(): value for key, value in keywords.items()}


def input_tag(attributes: Mapping[str, object]) -> Markup:
    return Markup("<input {}>").format(html_attributes(attributes))


def password_tag(keywords: Mapping[str, object], *, new: bool) -> Markup:
    """Returns an input that has neither a name nor a value, whatever `keywords` say."""
    autocomplete = "new-password" if new else "current-password"
    fixed = {"type": "password", "name": False, "value": False, "autocomplete": autocomplete}
    return input_tag({"required": True, **from_keywords(keywords), **fixed})
