from contextlib import closing

import pytest
from demo_site import ANN, HASH, LEGACY, Demo
from hypothesis import given
from hypothesis import strategies as st

from clipaha import ClipahaError
from clipaha._cli.tables.csv_export import iter_rows
from clipaha._cli.tables.survey import TableSurvey
from clipaha._internal.scheme.credential import id_digest, name_digest
from clipaha._internal.scheme.text import canonical_username
from clipaha._internal.server import old_formats
from clipaha_demo.settings import Settings

FIELDS = ["username", "address", "code", "secret", "name", "digest", "share", "proof"] + [
    name + suffix for name in ("hash", "new_hash") for suffix in ("", "_level", "_proof", "_record")
]
VALUES = st.one_of(
    st.text(max_size=40),
    st.text(max_size=9).map("{}@example.com".format),
    st.sampled_from(["current", "new"]).flatmap(
        lambda purpose: st.from_regex(
            rf"clipaha2:{purpose}:standard:{id_digest('localhost')}:medium:{name_digest(ANN)}:1{{64}}"
            r"(:low=2{64})?(:alias=3{16}\.4{64})?(:plaintext=[0-9a-f]{0,6})?.?",
            fullmatch=True,
        )
    ),
    st.sampled_from([32, 65, 97])
    .flatmap(lambda n: st.binary(min_size=n, max_size=n))
    .map(bytes.hex),
)
JSON = st.recursive(st.none() | st.integers() | VALUES, st.lists, max_leaves=3)


@pytest.fixture(scope="module", params=["none", "spake2plus"])
def browser(request, tmp_path_factory):
    demo = Demo(Settings(tmp_path_factory.mktemp("fuzz"), proof=request.param, throttle=False))
    demo.add_user()
    yield demo.signed_in() if request.param == "none" else demo.browser()
    demo.close()


@given(st.data(), st.dictionaries(st.sampled_from(FIELDS), VALUES))
def test_no_form_causes_a_server_error_or_harms_a_record(browser, data, fields):
    posts = {rule.rule for rule in browser.demo.app.url_map.iter_rules() if "POST" in rule.methods}
    path = data.draw(st.sampled_from(sorted(posts - {"/logout"})))
    before = browser.demo.rows("users")
    well_formed = {"username": ANN, "hash": HASH[::-1], "new_hash": HASH[::-1]}
    assert browser.post(path, **{**well_formed, **fields}).status_code < 500
    assert browser.demo.rows("users") == before


@given(st.dictionaries(st.sampled_from(["username", "token"]), JSON) | JSON)
def test_no_json_signs_in_or_causes_a_server_error(browser, body):
    assert browser.client.post("/api/login", json=body).status_code in (400, 401)


@given(st.text())
def test_a_canonical_name_stays_as_it_is(typed):
    """The client submits the canonical name and the server canonicalises it again."""
    try:
        name = canonical_username(typed)
    except ClipahaError:
        return
    assert canonical_username(name) == name


@given(st.sampled_from(LEGACY["records"]), st.integers(0, 120), st.text("$:=,Aé\0 ", max_size=2))
def test_a_spoilt_legacy_record_never_raises_or_takes_a_wrong_password(item, at, text):
    assert not old_formats.verify(item["record"][:at] + text + item["record"][at + 1 :], "wrong")


@given(st.binary() | st.text('a,"\r\n\0!').map(str.encode))
def test_any_table_is_read_or_refused_by_name(tmp_path_factory, body):
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_bytes(b"username,password\n" + body)
    try:
        with closing(TableSurvey(iter_rows(path))) as survey:
            assert all(survey.problems())
    except ClipahaError as error:
        assert error.field == "table"
