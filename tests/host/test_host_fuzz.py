"""Whatever arrives, the host neither crashes, nor breaks the framing, nor loses a byte."""

import io
import json

from host_home import frame, split_frames
from hypothesis import assume, given
from hypothesis import strategies as st

from clipaha_host import pending, protocol
from clipaha_host.errors import HostError
from clipaha_host.managers import pass_entry
from clipaha_host.record import Record, seal, unseal
from clipaha_host.server import answer, serve

VALID = {
    "version": 2,
    "serial": 1,
    "manager": "pass",
    "key": "a.com",
    "origin": "https://a.com",
    "id": "a.com",
    "text": "exact",
    "level": "low",
    "ticket": "0" * 32,
    "hash": "0" * 64,
    "password": "new",
    "username": "",
    "masterPassword": "",
    "managers": ["pass"],
    "previousLevels": [],
    "confirmed": True,
    "otherNames": True,
    "withdraw": True,
    "writeBack": True,
}
any_text = st.text(st.characters(), max_size=20)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | any_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(any_text, inner, max_size=3),
    max_leaves=5,
)
field_names = st.sampled_from([*VALID, "action"])
requests = st.builds(
    lambda action, changes: {**VALID, "action": action, **changes},
    st.sampled_from(list(protocol.ACTIONS)),
    st.dictionaries(field_names, any_json, max_size=2),
)
PIECES = [b"\n", b"\r\n", b"\r", b" ", b":", b"\xef\xbb\xbf", b"Login: ", b"pass: ", b"clipaha: "]
entries = st.lists(st.sampled_from([*PIECES, b"word"]) | st.binary(max_size=2)).map(b"".join)
records = st.builds(Record, st.tuples(st.text()), *[st.text(max_size=50)] * 5)


@given(st.lists((requests | any_json | st.binary()).map(frame), max_size=5), st.binary(max_size=9))
def test_any_stream_gets_a_frame_for_each_request(frames, tail):
    replies = io.BytesIO()
    serve(io.BytesIO(b"".join(frames) + tail), replies, lambda _: {})
    answers = split_frames(replies.getvalue())
    assert len(answers) >= len(frames) + bool(tail)
    codes = {reply["error"]["code"] for reply in answers if "result" not in reply}
    assert codes <= {"bad-frame", "too-large", "version"}


@given(requests)
def test_only_plain_text_and_flags_reach_an_action(request):
    seen = []
    answer(json.dumps(request).encode(), lambda valid: seen.append(valid) or {})
    for valid in seen:
        action = valid["action"]
        for field in protocol.ACTIONS[action]:
            given = valid.get(field)
            for value in given if field in ("managers", "previousLevels") and given else [given]:
                assert value in (None, []) or type(value) is bool or b"\0" not in value.encode()


@given(st.lists(st.sampled_from(["a", "1", ".", "-", "_", "xn--", "[::1]", ":80"]), min_size=1))
def test_any_host_can_be_looked_up_in_a_store(pieces):
    assert "".join(pieces) in pass_entry.site_names("https://" + "".join(pieces))


@given(records, st.text(), st.text())
def test_a_record_opens_under_its_password_alone(record, password, other):
    sealed = seal(record, password)
    assert unseal(sealed, password) == record
    assert other == password or unseal(sealed, other) is None


@given(records, st.integers(0, 400), st.integers(0, 3), any_text)
def test_a_damaged_record_never_opens_as_another(record, start, length, inserted):
    sealed = seal(record, "secret")
    assert unseal(sealed[:start] + inserted + sealed[start + length :], "secret") in (None, record)


@given(entries)
def test_writing_a_record_changes_one_line_and_neither_credential(entry):
    try:
        username, password, record = pass_entry.parse(entry)
    except HostError as error:
        assert error.code == "bad-entry"
        return
    assume(password)
    written = pass_entry.with_record(entry, "v1.new")
    assert pass_entry.parse(written) == (username, password, "v1.new")
    if record:
        pairs = zip(entry.splitlines(True), written.splitlines(True), strict=True)
        assert sum(old != new for old, new in pairs) == 1
    else:
        assert written.startswith(entry)


YAML_PIECES = [b"\n---\n", b"\n  ", b'"', b"'", b"|", b" #", b"[", b"*", b"totp:"]
yaml_entries = st.lists(st.sampled_from([*PIECES, *YAML_PIECES, b"word"])).map(b"".join)


@given(entries | yaml_entries, st.text(min_size=1), st.text())
def test_a_new_password_or_name_reads_back_exactly_or_is_refused(entry, password, new_name):
    try:
        username = pass_entry.parse(entry)[0]
        written = pass_entry.with_password(entry, password)
        if new_name:
            written = pass_entry.with_username(written, username := new_name)
        written = pass_entry.with_record(written, "v1.new")
    except HostError as error:
        assert error.code == "bad-entry"
        return
    assert pass_entry.parse(written) == (username, password, "v1.new")


@given(st.text(min_size=1), st.lists(st.text()))
def test_a_new_entrys_name_is_free_and_the_sites_own(username, taken):
    mark = pending.from_now(pending.account_tag("a.com", username, "standard"), "a.com")
    key = pass_entry.free_key(pass_entry.pending_name("https://a.com", username, mark), taken)
    assert key not in taken
    assert key in pass_entry.usernames([key], "https://a.com")
    assert (key.count("/"), pass_entry.mark_of(key)) == (1, mark)
    assert pass_entry.mark_of(pending.split_label(key)[0]) is None
