"""Turns WTForms' validators into the `minlength` and `pattern` that the page judges by."""

import re
from collections.abc import Iterable, Mapping
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from wtforms import Field
from wtforms.validators import DataRequired, InputRequired, Length, Optional, Regexp

from clipaha._internal.server.policy import MIN_LENGTH

# Python's \d, \w and \s cover all of Unicode, and JavaScript's first two only ASCII.
_CATEGORIES = {"DIGIT": r"\p{Nd}", "WORD": r"\p{L}\p{N}_", "SPACE": r"\p{White_Space}\x1c-\x1f"}
_ANCHORS = {"AT_BEGINNING": "^", "AT_BEGINNING_STRING": "^", "AT_END": "$", "AT_END_STRING": "$"}


class _NoTwin(Exception):
    """The expression uses something that a browser lacks, or reads in another way."""


def page_carries_out(validator: object) -> bool:
    """A subclass may check anything, so it does not count."""
    if type(validator) is Regexp:
        return _twin_of(validator.regex) is not None
    # The page submits no empty password.
    return type(validator) in (Length, DataRequired, InputRequired, Optional)


def rule_attributes(
    field: Field, validators: Iterable[object], given: Mapping[str, Any]
) -> dict[str, object]:
    """Returns the attributes that hold both the validators' rules and those that were `given`."""
    shortest = max(MIN_LENGTH, int(given.get("minlength") or 0))
    rules = [(f"(?:{given['pattern']})$", given.get("title", ""))] if "pattern" in given else []
    for validator in validators:
        if type(validator) is Length:
            shortest = max(shortest, validator.min)
            if validator.max != -1:
                # `maxlength` would cut a pasted password short, and say nothing.
                rules.append((rf"[\s\S]{{0,{validator.max}}}$", _too_long(field, validator.max)))
        elif type(validator) is Regexp and (twin := _twin_of(validator.regex)) is not None:
            rules.append((twin, validator.message or field.gettext("Invalid input.")))
    if not rules:
        return {"minlength": shortest}
    return {
        "minlength": shortest,
        "pattern": "".join(f"(?={rule})" for rule, _ in rules) + r"[\s\S]*",
        "title": " ".join(str(message) for _, message in rules),
    }


def _too_long(field: Field, most: int) -> str:
    # WTForms' own sentence, of which it has translations.
    one = "Field cannot be longer than %(max)d character."
    return field.ngettext(one, one.replace("character", "characters"), most) % {"max": most}


def _twin_of(regex: re.Pattern[str]) -> str | None:
    """Returns the source of a JavaScript expression, under the flag `v`, that matches the same."""
    try:
        plain = not regex.flags & ~(re.UNICODE | re.VERBOSE)
        return _source(_parser.parse(regex.pattern, regex.flags)) if plain else None
    except _NoTwin:
        return None


def _source(parsed: Iterable[tuple[Any, Any]]) -> str:
    return "".join(_node_source(str(kind), value) for kind, value in parsed)


def _node_source(kind: str, value: Any) -> str:
    match kind, value:
        case "LITERAL", code:
            return rf"\u{{{code:x}}}"
        case "NOT_LITERAL", code:
            return rf"[^\u{{{code:x}}}]"
        case "RANGE", (low, high):
            return rf"\u{{{low:x}}}-\u{{{high:x}}}"
        case "ANY", _:
            return r"[^\n]"
        case "IN", members:
            return f"[{_source(members)}]"
        case "NEGATE", _:
            return "^"
        case "CATEGORY", name:
            negation = "^" if "_NOT_" in str(name) else ""
            return f"[{negation}{_CATEGORIES[str(name).rpartition('_')[2]]}]"
        case "AT", name if str(name) in _ANCHORS:
            return _ANCHORS[str(name)]
        case "BRANCH", (_, choices):
            return f"(?:{'|'.join(map(_source, choices))})"
        case "SUBPATTERN", (_, 0, 0, inner):
            return f"(?:{_source(inner)})"
        case "ASSERT" | "ASSERT_NOT", (1, inner):
            return f"(?{'=' if kind == 'ASSERT' else '!'}{_source(inner)})"
        case "MAX_REPEAT" | "MIN_REPEAT", (least, most, inner):
            return f"(?:{_source(inner)}){{{least},{'' if most == _parser.MAXREPEAT else most}}}"
    raise _NoTwin
