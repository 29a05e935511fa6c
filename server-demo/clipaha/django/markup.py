"""Opts the forms of a rendered page in, whether Django's widgets or a template wrote the inputs."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import accumulate

from django.forms.utils import flatatt
from django.utils.html import format_html_join

from clipaha.django import rules
from clipaha.django.conf import current_site
from clipaha.django.library import auth_library
from clipaha.django.names import AnyUser, all_users, login_names, name_fields, opening_names

#: A hidden field of every opted-in form. Posted without a password, it shows that no script ran.
MARKER = "clipaha"
PASSWORD_INPUT = re.compile(r"""type\s*=\s*["']?password""", re.IGNORECASE)

Attributes = dict[str, str | bool]


@dataclass
class Plan:
    """What the server knows about a form."""

    #: Whose password it is. A login or a sign-up has the names in its own inputs.
    user: AnyUser = None
    #: The field name of each password, with attributes for its input. None stands for any form.
    passwords: dict[str, Attributes] | None = None
    prefix: str = ""
    #: The names to hash under, where they are not just the user's.
    names: list[str] | None = None


@dataclass
class _Tag:
    name: str
    start: int
    end: int
    attributes: Attributes
    #: Markup to put after it.
    tail: str = ""

    def __post_init__(self) -> None:
        self.original = dict(self.attributes)

    def get(self, attribute: str) -> str:
        value = self.attributes.get(attribute, "")
        return value if isinstance(value, str) else ""

    @property
    def field(self) -> str:
        return self.get("name") or self.get("data-clipaha-name")

    def completes(self, token: str) -> bool:
        return token in self.get("autocomplete").lower().split()


@dataclass
class _Form:
    tag: _Tag | None
    passwords: list[_Tag] = field(default_factory=list)
    texts: list[_Tag] = field(default_factory=list)


class _Forms(HTMLParser):
    """The first of `found` holds the inputs that are in no form."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self._lines = [0, *accumulate(len(line) + 1 for line in html.split("\n"))]
        self._open = _Form(None)
        self.found = [self._open]
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        line, column = self.getpos()
        start = self._lines[line - 1] + column
        attributes: Attributes = {key: True if value is None else value for key, value in attrs}
        found = _Tag(tag, start, start + len(self.get_starttag_text() or ""), attributes)
        kind = found.get("type").lower() or "text"
        if tag == "form":
            self._open = _Form(found)
            self.found.append(self._open)
        elif tag == "input" and kind in ("text", "email", "tel", "hidden"):
            self._open.texts.append(found)
        elif tag == "input" and kind == "password" and not found.completes("one-time-code"):
            self._open.passwords.append(found)

    def handle_endtag(self, tag: str) -> None:
        if tag == "form":
            self._open = self.found[0]


def opt_in(html: str, plans: list[Plan], on_plain_input: Callable[[str], None]) -> str:
    """Calls `on_plain_input` with the name of each password that would still be posted."""
    changed: list[_Tag] = []
    for form in _Forms(html).found if PASSWORD_INPUT.search(html) else ():
        if not form.passwords or (form.tag and "data-clipaha-format" in form.tag.attributes):
            continue
        fields = {tag.field for tag in form.passwords} - {""}
        fitting = (
            p for p in plans if p.passwords is None or (fields and fields <= p.passwords.keys())
        )
        if form.tag and (plan := next(fitting, None)):
            changed += _rewrite(form.tag, form, plan)
        else:
            for tag in form.passwords:
                if tag.get("name"):
                    on_plain_input(tag.field)
    for tag in sorted(changed, key=lambda tag: -tag.start):
        html = (
            f"{html[: tag.start]}<{tag.name}{flatatt(tag.attributes)}>{tag.tail}{html[tag.end :]}"
        )
    return html


def is_new(name: str, autocomplete: str, password_count: int) -> bool:
    """Says whether an input is for a new password: by its own word, or else by its name."""
    if match := re.search("(new|current)-password", autocomplete):
        return match[1] == "new"
    if re.search("old|current", name, re.IGNORECASE):
        return False
    return password_count > 1 or "new" in name.lower()


def has_old_records() -> bool:
    if not current_site().legacy:
        return False
    others = all_users().exclude(password__startswith="clipaha").exclude(password__startswith="!")
    return others.exclude(password="").exists()


def _rewrite(form_tag: _Tag, form: _Form, plan: Plan) -> list[_Tag]:
    site = current_site()
    new = [tag for tag in form.passwords if _rewrite_password(tag, plan, len(form.passwords))]
    typed, user = _name_inputs(form, plan, bool(new))
    names = plan.names or (_opening_first(user) if user else [])
    roles: list[Attributes] = [{"autocomplete": "username"}]
    roles += [{"data-clipaha-alias": True}] * (len(names) + len(typed))
    hidden: list[Attributes] = [{"name": MARKER, "value": "1"}]
    hidden += [{"value": name, **role} for name, role in zip(names, roles, strict=False)]
    personal = [plan.prefix + name for name in rules.personal_fields() if new]
    for tag in form.texts:
        # The script salts with the first input that says it is the username.
        if tag.completes("username") and tag not in typed[: 0 if names else 1]:
            tag.attributes["autocomplete"] = "on"
        if tag.field in personal and tag not in typed:
            tag.attributes["data-clipaha-avoid"] = True
    for tag, role in zip(typed, roles[len(names) :], strict=False):
        if not tag.completes("username"):
            tag.attributes |= role
    if new:
        _add_rules(new[0], user)
    form_tag.attributes |= site.attributes()
    inputs = ((flatatt(each),) for each in hidden)
    form_tag.tail = format_html_join("", '<input type="hidden"{}>', inputs)
    tags = [form_tag, *form.passwords, *form.texts]
    return [tag for tag in tags if tag.attributes != tag.original]


def _opening_first(user: AnyUser) -> list[str]:
    """A current password is hashed under the first name alone, so the record must cover it."""
    names = login_names(user)
    opening = opening_names(user.password or "", names)
    return sorted(names, key=lambda name: name not in opening)


def _rewrite_password(tag: _Tag, plan: Plan, count: int) -> bool:
    """Returns whether it is for a new password."""
    name, site = tag.field, current_site()
    tag.attributes |= (plan.passwords or {}).get(name, {})
    new = is_new(name, tag.get("autocomplete"), count)
    for attribute in ("name", "value"):
        tag.attributes.pop(attribute, None)
    if not tag.completes("webauthn"):
        tag.attributes["autocomplete"] = "new-password" if new else "current-password"
    if name:
        tag.attributes["data-clipaha-name"] = name
    if site.check_passwords if new else has_old_records():
        tag.attributes["data-clipaha-plaintext"] = True
    return new


def _name_inputs(form: _Form, plan: Plan, has_new: bool) -> tuple[list[_Tag], AnyUser]:
    """Returns the inputs that hold login names, the username first, and the form's user."""
    fields = dict.fromkeys([*auth_library().name_inputs(), *name_fields(plan.user)])
    named = [tag for name in fields for tag in form.texts if tag.field == plan.prefix + name]
    usual = [plan.prefix + name for name in ("username", "login")]
    marked = [tag for tag in form.texts if tag.completes("username") or tag.field in usual]
    # A template's tag can only guess at the user, so its form's own inputs come first.
    if plan.user and (plan.passwords is not None or not any(tag.field for tag in named + marked)):
        return named if has_new else [], plan.user
    if has_new and named:
        return sorted(named, key=lambda tag: "required" not in tag.attributes), None
    shown = [tag for tag in form.texts if tag.get("type").lower() != "hidden"]
    return [*marked, *named, *shown][:1], None


def _add_rules(tag: _Tag, user: AnyUser) -> None:
    own_length = tag.get("minlength")
    if length := max(rules.min_length(), int(own_length) if own_length.isdecimal() else 0):
        tag.attributes["minlength"] = str(length)
    if pattern := rules.pattern():
        if own := tag.get("pattern"):
            pattern["pattern"] = f"(?={pattern['pattern']})(?:{own})"
        pattern["title"] = f"{tag.get('title')} {pattern['title']}".strip()
        tag.attributes |= pattern
    values = (getattr(user, name, None) for name in rules.personal_fields())
    if words := " ".join(value for value in values if value and isinstance(value, str)):
        tag.attributes["data-clipaha-avoid"] = words
