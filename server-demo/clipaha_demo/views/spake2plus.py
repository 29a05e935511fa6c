"""The endpoint of a SPAKE2+ exchange. lib/proof/spake2plus.ts is the other side.

    username, share  ->  {"share"}          throttled; the same for unknown users
    username, proof  ->  {"confirmation"}   401 unless the proof passes

The form is then submitted with the same proof, which `authenticate` checks again and uses up.
"""

from dataclasses import replace
from typing import cast

from flask import Blueprint, Flask, abort, request
from sqlalchemy.exc import IntegrityError

from clipaha._internal.scheme.hashing import parse_hex
from clipaha.flask import Clipaha, current_clipaha
from clipaha.flask.spake2plus import Spake2Plus
from clipaha_demo import visitor
from clipaha_demo.authentication import guess_at
from clipaha_demo.key import Key
from clipaha_demo.site import site
from clipaha_demo.storage import exchanges, users
from clipaha_demo.storage.exchanges import Exchange

blueprint = Blueprint("spake2plus", __name__)


def init_app(app: Flask, clipaha: Clipaha, key: Key) -> None:
    secret = key.derive("made-up records")
    Spake2Plus(clipaha, endpoint="spake2plus.exchange", secret=secret, take_verifier=_take_verifier)
    app.register_blueprint(blueprint)


def _take_verifier(username: str) -> str | None:
    with site.db.begin() as db:
        state = exchanges.take(db, visitor.browser(), username, site.now())
    return state.client_verifier if state else None


@blueprint.post("/spake2plus")
def exchange() -> dict[str, str]:
    spake = cast(Spake2Plus, current_clipaha().site)
    username = spake.username(request.form.get("username"))
    try:
        return _confirm(spake, username) if "proof" in request.form else _begin(spake, username)
    except IntegrityError:
        abort(409, "Another tab is signing in with this name. Try again.")


def _begin(spake: Spake2Plus, username: str) -> dict[str, str]:
    site.throttle.count(guess_at(username))
    with site.db.connect() as db:
        user = users.find(db, username)
    answer = spake.begin(request.form, user.record)
    state = Exchange(answer.verifier, answer.confirmation, site.now() + exchanges.LIFETIME_SECONDS)
    with site.db.begin() as db:
        exchanges.put(db, visitor.browser(), username, state)
    return {"share": answer.share}


def _confirm(spake: Spake2Plus, username: str) -> dict[str, str]:
    parse_hex("proof", request.form["proof"])
    with site.db.begin() as db:
        state = exchanges.take(db, visitor.browser(), username, site.now())
        record = users.find(db, username).record
        proven = state and spake.confirms(request.form, record, state.client_verifier)
        if state and state.server_confirmation and proven:
            exchanges.put(db, visitor.browser(), username, replace(state, server_confirmation=None))
            return {"confirmation": state.server_confirmation}
    abort(401, "The password is wrong. Check it and try again.")
