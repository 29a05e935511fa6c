"""Holds every table and worked value in docs/scheme.md to the code."""

import base64
import hmac
import json
import re
import runpy
import secrets
import sys
from hashlib import sha256
from types import SimpleNamespace

import pytest
from manual import ROOT, code_block

import clipaha
from clipaha._internal.scheme import credential, hashing
from clipaha._internal.server import records
from clipaha._internal.spake2plus import verifier as spake

PAGE = (ROOT / "docs/scheme.md").read_text("utf-8")
VECTORS = json.loads((ROOT / "tests/vectors.json").read_text())
LINES = [
    line
    for block in re.findall(r"^```ini\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
    for line in re.findall(r"^(\w+) *= (.+)$", block, re.MULTILINE)
]
#: Quoted values are text, and the others bytes.
VALUES = {
    name: json.loads(value) if value[0] == '"' else bytes.fromhex(value) for name, value in LINES
}
page = SimpleNamespace(**VALUES)


def table(heading):
    """Returns the rows of the table whose first heading begins so, each cell as its text."""
    lines = re.search(rf"^\| {heading}.*\n.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)[1].splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def quoted(cell):
    return re.findall("`(.*?)`", cell)


def xor(left, right):
    return bytes(a ^ b for a, b in zip(left, right, strict=True))


def known_hash(id, username, level):
    """test_scheme.py computes each hash in vectors.json, so that need not be done again."""
    wanted = {"id": id, "username": username, "password": page.password, "level": level}
    return bytes.fromhex(next(v["hash"] for v in VECTORS["hashes"] if wanted.items() <= v.items()))


def hash_values():
    alias_hash = clipaha.hash(id=page.id, username=page.alias, password=page.password, level="low")
    return {
        "salt": hashing.salt(page.id, page.username),
        "hash": known_hash(page.id, page.username, "low"),
        "medium_hash": known_hash(page.id, page.username, "medium"),
        "alias_hash": bytes.fromhex(alias_hash),
    }


def credential_values():
    def write(username, hash, purpose="current", level="low", **optional):
        site = {"id": page.id, "level": level, "text": "standard"}
        return credential.write_credential(
            **site, purpose=purpose, username=username, hash=hash.hex(), **optional
        )

    aliases = {page.alias: page.alias_hash.hex()}
    moving = {"level": "medium", "previous": {"low": page.hash.hex()}, "plaintext": page.password}
    return {
        "id_digest": sha256(page.id.encode()).digest()[:4],
        "name_digest": sha256(page.username.encode()).digest()[:8],
        "alias_digest": sha256(page.alias.encode()).digest()[:8],
        "registration": write(page.username, page.hash, "new", aliases=aliases),
        "login": write(page.username, page.hash),
        "alias_login": write(page.alias, page.alias_hash),
        "moving_login": write(page.username, page.medium_hash, **moving),
    }


def record_values():
    site = clipaha.Site(page.id, "low")
    medium = {page.name_digest.hex(): page.medium_hash.hex()}
    return {
        "tag": sha256(page.record_salt + page.name_digest).digest()[:3],
        "verifier": sha256(page.record_salt + page.hash).digest()[:16],
        "alias_tag": sha256(page.record_salt + page.alias_digest).digest()[:3],
        "alias_verifier": sha256(page.record_salt + page.alias_hash).digest()[:16],
        "record": site.new_record(page.registration, names=[page.username]),
        "record_of_two": site.new_record(page.registration, names=[page.username, page.alias]),
        "medium_record": records.write_record(medium, "medium"),
        "bare_record": site.new_record(page.hash.hex()),
    }


def challenge_values():
    hash, name = known_hash(page.device_id, page.device_username, "low"), page.device_username
    verifier, new_verifier = sha256(hash).digest(), sha256(page.new_hash).digest()
    seal = hmac.digest(hash, page.nonce, "sha256")
    values = {"device_hash": hash, "device_verifier": verifier, "new_verifier": new_verifier}
    values |= {"seal": seal, "sealed": xor(new_verifier, seal)}
    for step, sealed in (("login", b""), ("change", values["sealed"])):
        message = page.nonce + len(name).to_bytes(4, "little") + name.encode() + sealed
        pad = hmac.digest(verifier, message, "sha256")
        values |= {f"{step}_message": message, f"{step}_pad": pad, f"{step}_proof": xor(hash, pad)}
    return values


def spake2plus_values():
    stretched = spake._hkdf(page.hash, b"clipaha spake2+ v1", 80)
    w0, w1 = (int.from_bytes(half) % spake._ORDER for half in (stretched[:40], stretched[40:]))
    x, y = int.from_bytes(page.x), int.from_bytes(page.y)
    G, M, N = spake._G, spake._M, spake._N
    in_transcript = {"M": M, "N": N, "shareP": G * x + M * w0, "shareV": G * y + N * w0}
    in_transcript |= {"Z": G * y * x, "V": G * y * w1}
    points = {name: spake._encode(point) for name, point in in_transcript.items()}
    names = (b"clipaha v1", page.username.encode(), page.id.encode())
    parts = (*names, *points.values(), w0.to_bytes(32))
    main = sha256(b"".join(len(part).to_bytes(8, "little") + part for part in parts)).digest()
    keys = spake._hkdf(main, b"ConfirmationKeys", 64)
    record = bytes(spake.Record.from_hash(page.hash))
    return points | {
        "stretched": stretched,
        "w0": w0.to_bytes(32),
        "w1": w1.to_bytes(32),
        "L": spake._encode(G * w1),
        "spake_record": records.make_spake2plus_record(record, "low"),
        "K_main": main,
        "K_confirmP": keys[:32],
        "K_confirmV": keys[32:],
        "confirmP": hmac.digest(keys[:32], points["shareV"], "sha256"),
        "confirmV": hmac.digest(keys[32:], points["shareP"], "sha256"),
    }


STEPS = (hash_values, credential_values, record_values, challenge_values, spake2plus_values)
CHOSEN = {"id", "username", "password", "alias", "record_salt"}
CHOSEN |= {"device_id", "device_username", "nonce", "new_hash", "x", "y"}


@pytest.fixture(autouse=True)
def the_pages_record_salt(monkeypatch):
    monkeypatch.setattr(secrets, "token_bytes", lambda size: page.record_salt)


def test_every_value_follows_from_the_chosen_ones():
    assert len(VALUES) == len(LINES)
    computed = {name: value for step in STEPS for name, value in step().items()}
    assert computed == {name: VALUES[name] for name in VALUES.keys() - CHOSEN}


def test_the_parts_add_up_to_what_the_code_writes():
    assert page.login.split(":")[3:6] == [page.id_digest.hex(), "low", page.name_digest.hex()]
    slots = page.tag + page.verifier + page.alias_tag + page.alias_verifier
    assert base64.b64decode(page.record_of_two.split("$")[2]) == page.record_salt + slots
    assert records.spake2plus_bytes(page.spake_record) == page.w0 + page.L


def test_levels():
    listed = {quoted(level)[0]: tuple(map(int, costs)) for level, *costs in table("Level")}
    assert listed == {level: (t, mib * 1024, mib) for level, (t, mib) in hashing.LEVELS.items()}


@pytest.mark.parametrize(("typed", "canonical", "because"), table("Typed"))
def test_canonical_names(typed, canonical, because):
    site, name = clipaha.Site(page.id), json.loads(typed.strip("`"))
    if canonical == "refused":
        with pytest.raises(clipaha.ClipahaError):
            site.username(name)
    else:
        assert site.username(name) == json.loads(canonical.strip("`"))


def test_the_expression_is_the_grammar():
    def plain(pattern):
        """Drops what changes no match: white space, the kinds of group and a possessive `+`."""
        return re.sub(r"\s|\?:|\?P<\w+>|\+", "", pattern)

    shown = plain(re.search("```regex(.*?)```", PAGE, re.DOTALL)[1])
    assert re.sub("[()]", "", shown) == re.sub("[()]", "", plain(credential._GRAMMAR.pattern))
    for posted in (page.registration, page.login, page.moving_login):
        assert re.fullmatch(shown, posted)


@pytest.mark.parametrize(("old", "new", "step"), table("Replace"))
def test_refused_edits(old, new, step):
    site = clipaha.Site(page.id, "medium")
    assert site.fault(page.moving_login) is None
    fault = site.fault(page.moving_login.replace(old.strip("`"), new.strip("`")))
    assert {"2": "hex digits", "6": "made for another"}.get(step, "damaged") in str(fault)


@pytest.mark.parametrize("row", table("Site's levels"))
def test_logins(row):
    level, *previous = quoted(row[0])
    names, (posted,), (stored,), _, (kept,) = ([VALUES[n] for n in quoted(c)] for c in row[1:])
    site = clipaha.Site(page.id, level, previous_levels=previous)
    result = site.check(posted.hex() if isinstance(posted, bytes) else posted, stored, names=names)
    assert ("succeeds" if result else "fails", result or stored) == (row[4], kept)


def test_the_markup_is_that_of_a_default_site():
    form = dict(re.findall(r'(data-clipaha\S*)="(.*?)"', code_block("scheme.md", "<form")))
    site = clipaha.Site(page.id)
    assert form.items() <= (site.attributes() | site.input_attributes("password")).items()


def test_the_device_accepts_both_proofs(monkeypatch):
    monkeypatch.setitem(sys.modules, "micropython", SimpleNamespace(const=int))
    verify = runpy.run_path(str(ROOT / "server-demo/esp8266/clipaha_device/proof.py"))["verify"]
    account = (page.device_verifier, page.nonce, page.device_username.encode())
    assert verify(*account, page.login_proof, b"") == b""
    assert verify(*account, page.change_proof, page.sealed) == page.new_verifier


def test_the_spake2plus_server_gives_the_same_answers(monkeypatch):
    monkeypatch.setattr(secrets, "randbelow", lambda bound: int.from_bytes(page.y) - 1)
    record = spake.Record.parse(page.w0 + page.L)
    response = spake.respond(record, id=page.id, username=page.username, share=page.shareP)
    assert response == spake.Response(page.shareV, page.confirmP, page.confirmV)
