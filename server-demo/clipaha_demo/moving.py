"""Finds out from the table whether a form must ask for a plaintext or a lower level's hash."""

from collections import Counter
from functools import lru_cache

from flask import request
from sqlalchemy import Engine

from clipaha._internal.server import old_formats
from clipaha_demo import visitor
from clipaha_demo.site import site
from clipaha_demo.storage import users

_DECOY_SECONDS = 600


def records_to_expect() -> list[str]:
    """Returns a record of each level in use, and the decoy while old records are to move.

    Only a login can be anyone's. Other forms ask for no more than their own user needs.
    """
    if request.blueprint != "login":
        signed_in = visitor.current()
        is_wanted = signed_in and (site.settings.plaintext or not signed_in.user.is_legacy)
        return [signed_in.user.record] if signed_in and is_wanted else []
    with site.db.connect() as db:
        samples = users.sample_records(db)
    old_kinds = frozenset(samples.keys() & old_formats.FORMATS.keys())
    records = [record for kind, record in samples.items() if kind not in old_kinds]
    if old_kinds and site.settings.plaintext:
        records += _decoy(site.db, old_kinds, site.now() // _DECOY_SECONDS)
    return records


@lru_cache(maxsize=1)
def _decoy(engine: Engine, kinds: frozenset[str], period: int) -> list[str]:
    """Returns the one record, if any is left, that costs what most old records do.

    An unknown name pays for it. It is chosen anew when the `kinds` or the `period` change.
    """
    with engine.connect() as db:
        costs = Counter(old_formats.decoy_for(*row) for row in users.spread_of(db, kinds))
    return [decoy for decoy, _ in costs.most_common(1)]
