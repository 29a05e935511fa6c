"""The endpoint of a SPAKE2+ exchange. lib/proof/spake2plus.ts is the other side.

    username, share        ->  {"share"}          throttled; the same for unknown users
    username, proof, code  ->  {"confirmation"}   401 unless the proof and the code both pass

The form is then submitted with the same proof, which `authenticate` checks again and uses up.
"""

from dataclasses import replace

from flask import Blueprint, abort, request
from sqlalchemy.exc import IntegrityError

from clipaha import canonical_username, verifier
from clipaha._internal.scheme.errors import invalid_input
from clipaha._internal.scheme.hashing import parse_hex
from clipaha._internal.server.records import spake2plus_bytes
from clipaha._internal.spake2plus.verifier import SHARE_BYTES, Record, respond
from clipaha_demo import visitor
from clipaha_demo.authentication import check_code, guess_at
from clipaha_demo.forms import MAX_CODE_LENGTH
from clipaha_demo.site import site
from clipaha_demo.storage import exchanges, users
from clipaha_demo.storage.exchanges import Exchange

blueprint = Blueprint("spake2plus", __name__)


@blueprint.post("/spake2plus")
def exchange() -> dict[str, str]:
    username = canonical_username(request.form.get("username"))
    try:
        return _confirm(username) if "proof" in request.form else _begin(username)
    except IntegrityError:
        abort(409, "Another tab is signing in with this name. Try again.")


def _begin(username: str) -> dict[str, str]:
    share = parse_hex("share", request.form.get("share"), SHARE_BYTES)
    site.throttle.count(guess_at(username))
    with site.db.connect() as db:
        user = users.find(db, username)
    # Made for known users too, and parsed like a stored one, so that both take the same time.
    made_up = bytes(Record.made_up(site.key.derive("made-up records"), username))
    record = Record.parse(spake2plus_bytes(user.record) or made_up)
    try:
        response = respond(record, id=site.identity.id, username=username, share=share)
    except ValueError:
        raise invalid_input("share", "is not a point of P-256") from None
    state = Exchange(
        user.id,
        user.version,
        verifier(response.client_confirmation.hex()),
        response.server_confirmation.hex(),
        site.now() + exchanges.LIFETIME_SECONDS,
    )
    with site.db.begin() as db:
        exchanges.put(db, visitor.browser(), username, state)
    return {"share": response.share.hex()}


def _confirm(username: str) -> dict[str, str]:
    proof = parse_hex("proof", request.form["proof"]).hex()
    code = request.form.get("code", "")
    if len(code) > MAX_CODE_LENGTH:
        raise invalid_input("code", f"is longer than {MAX_CODE_LENGTH} characters")
    signed_in = visitor.current()
    with site.db.begin() as db:
        state = exchanges.take(db, visitor.browser(), username, site.now())
        user = users.find(db, username)
        # A person who is signed in gave a code then, and is now changing something.
        gave_code = bool(signed_in and not signed_in.machine and signed_in.user.id == user.id)
        code_passed = check_code(db, user, code).passed | gave_code
        if state and state.server_confirmation and state.proves(user, proof) & code_passed:
            exchanges.put(db, visitor.browser(), username, replace(state, server_confirmation=None))
            return {"confirmation": state.server_confirmation}
    abort(401, "The password or code is wrong. Check it and try again.")
