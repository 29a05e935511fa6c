"""What the name of an entry in pass or gopass says: its site and its username. Pure functions."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import count

from .interface import PENDING_SUFFIX

_PENDING = re.compile(rf"({re.escape(PENDING_SUFFIX)}( [0-9]+)?)+\Z")


def site_names(origin: str) -> set[str]:
    """The lower-case names of the files and folders that hold this origin's entries."""
    authority = origin.partition("://")[2]
    host = re.sub(r":[0-9]+$", "", authority).strip("[].")
    names = {host, authority}
    if not re.fullmatch(r"[0-9.]+|.*:.*", host):
        labels = host.split(".")
        names |= {f"www.{host}", *(".".join(labels[i:]) for i in range(len(labels) - 1))}
    with suppress(UnicodeError):
        names |= {name.encode().decode("idna") for name in names if "xn--" in name}
    return names


def usernames(keys: Iterable[str], origin: str) -> dict[str, str]:
    """Those keys that are this site's, in order, each with the username that it names or none."""
    sites = site_names(origin)
    # This cheap test rules out most of a large store.
    mentions_site = re.compile("|".join(map(re.escape, sites))).search
    named = {key: _username(key, sites) for key in keys if mentions_site(key.lower())}
    return {key: name for key, name in sorted(named.items()) if name is not None}


def _username(key: str, sites: set[str]) -> str | None:
    *folders, name = parts = (replaced_key(key) or key).split("/")
    # Such a part would leave the store, or could not be sent as text.
    if not all(re.fullmatch(r"[^.\ud800-\udfff][^\ud800-\udfff]*", part) for part in parts):
        return None
    if name.lower() in sites:
        return ""
    if not sites.isdisjoint(map(str.lower, folders)):
        return name
    # `ann@example.com` is Ann's at example.com, but `shop.com/ann@example.com` is hers at the shop.
    user, _, site = name.rpartition("@")
    return user if site.lower() in sites and not any("." in folder for folder in folders) else None


def replaced_key(key: str) -> str:
    """The entry that a pending one is to replace. Empty for any other."""
    pending = _PENDING.search(key)
    return key[: pending.start()] if pending else ""


def new_key(origin: str, username: str, replaces: str, keys: Iterable[str]) -> str:
    """A free name for a new entry, or for a pending one beside `replaces`."""
    # The entry's `login:` line has the exact username, so the name need only resemble it.
    name = re.sub(r"[^\w@+.-]|^\.", "_", username)[:50]
    stem = replaces + PENDING_SUFFIX if replaces else f"{origin.partition('://')[2]}/{name}"
    # Some file systems ignore case.
    taken = set(map(str.lower, keys))
    numbered = (f"{stem} {number}" if number > 1 else stem for number in count(1))
    return next(key for key in numbered if key.lower() not in taken)
