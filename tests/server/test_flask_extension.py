"""`clipaha.flask` without WTForms."""

import subprocess
import sys

import pytest
from flask import Flask, render_template_string, request
from flask_app import DECOY, LEGACY, NO_SCRIPT, OLD_RECORD, PASSWORD, SCRIPT, App
from hypothesis import given
from hypothesis import strategies as st

from clipaha import ClipahaError
from clipaha._internal.flask import script_routes
from clipaha._internal.server import old_formats
from clipaha.flask import Clipaha
from clipaha.flask.spake2plus import Spake2Plus

FORM = "{{ clipaha.script() }}<form {{ clipaha.attributes() }}>"


def get(app, template):
    app.add_url_rule("/", "page", lambda: render_template_string(template))
    return app.test_client().get("/")


@pytest.mark.parametrize(
    ("options", "template", "isolated"),
    [({}, FORM, False), ({"isolate": True}, FORM, True), ({"isolate": True}, "", False)],
)
def test_a_page_is_isolated_only_if_the_site_asks_and_it_has_a_form(options, template, isolated):
    headers = get(App(**options), template).headers
    sent = [headers.get(f"Cross-Origin-{name}-Policy") for name in ("Opener", "Embedder")]
    assert sent == (["same-origin", "require-corp"] if isolated else [None, None])


def test_the_script_and_its_parts_are_served_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(script_routes, "PAGE_FILES", tmp_path)
    for name in ("clipaha.js", "clipaha-policy.js", "other.js"):
        (tmp_path / name).write_text(name)
    client = App(url_prefix="/assets").test_client()
    for name in ("clipaha.js", "clipaha-policy.js"):
        with client.get(f"/assets/{name}") as response:
            assert (response.text, response.mimetype) == (name, "text/javascript")
    for path in ("other.js", "clipaha-%2f..%2fother.js", "clipaha-%00.js"):
        assert client.get(f"/assets/{path}").status_code == 404


def test_the_frame_is_isolated_and_the_site_may_frame_it():
    with App().test_client().get("/clipaha-frame.html") as response:
        assert response.mimetype == "text/html"
        assert response.headers["Document-Isolation-Policy"] == "isolate-and-credentialless"
        assert response.headers["X-Frame-Options"] == "SAMEORIGIN"


def test_the_attributes_are_escaped():
    app = App(id='a.test/"><b>', level="high", previous_levels=["low"], typed_names=True)
    assert app.render("{{ clipaha.attributes() }}") == (
        'data-clipaha="a.test/&#34;&gt;&lt;b&gt;" data-clipaha-format="credential" '
        'data-clipaha-level="high" data-clipaha-previous-levels="low" data-clipaha-username="typed"'
    )


def test_hidden_names_are_text_and_are_not_posted():
    assert App().render("{{ clipaha.name_inputs(names) }}", names=['"><b>', None, "a@b.test"]) == (
        '<input autocomplete="username" hidden value="&#34;&gt;&lt;b&gt;">'
        '<input data-clipaha-alias="" hidden value="a@b.test">'
    )


def test_a_password_input_has_no_name_and_no_value_whatever_it_is_given():
    keywords = 'name_="p", VALUE="v", type="text", class_="wide", aria_label="<"'
    assert App().render(f"{{{{ clipaha.password_input('pw', {keywords}) }}}}") == (
        '<input aria-label="&lt;" autocomplete="current-password" class="wide" '
        'data-clipaha-name="pw" id="pw" required type="password">'
    )
    assert App().render("{{ clipaha.repeat_input(name='p') }}") == (
        '<input autocomplete="new-password" required type="password">'
    )


@pytest.mark.parametrize(
    ("options", "asked"),
    [({}, [False, False]), ({"check_passwords": True}, [False, True]), (LEGACY, [True, False])],
)
def test_the_plaintext_is_asked_for_only_by_an_option(options, asked):
    app, template = App(**options), "{{ clipaha.password_input(new=new) }}"
    assert ["plaintext" in app.render(template, new=new) for new in (False, True)] == asked


@pytest.mark.parametrize(
    ("field", "options"),
    [
        ("id", {"id": ""}),
        ("level", {"level": "highest"}),
        ("previous_levels", {"previous_levels": "low"}),
        ("decoy", {"legacy": True}),
    ],
)
def test_bad_options_are_named(field, options):
    with pytest.raises(ClipahaError) as raised:
        App(**options)
    assert raised.value.field == field


@pytest.mark.parametrize(
    ("sent", "status", "answer"),
    [
        ({}, 200, "clipaha2$medium$"),
        ({"username": "\0"}, 400, "Sorry: The username holds a control character."),
        ({"username": "bob"}, 400, "Sorry: The hash was made for another name."),
        ({"hash": "clipaha2:"}, 400, "Sorry: The hash is damaged."),
        ({"hash": ""}, 400, NO_SCRIPT),
    ],
)
def test_a_bad_field_is_a_400_with_its_cause(sent, status, answer):
    app = App()
    app.register_error_handler(400, lambda error: (f"Sorry: {error.description}", 400))

    @app.post("/register")
    def register():
        name = app.clipaha.username(request.form["username"])
        return app.clipaha.new_record(request.form, names=[name])

    response = app.test_client().post("/register", data={**app.post_of().fields, **sent})
    assert (response.status_code, answer in response.text) == (status, True)


@pytest.mark.parametrize("is_first", [True, False])
def test_a_sites_own_error_handler_wins(is_first):
    app = Flask(__name__)
    clipaha = Clipaha(None if is_first else app, id="example.com")
    app.register_error_handler(ClipahaError, lambda error: f"Mine: {error.field}")
    if is_first:
        clipaha.init_app(app)
    app.add_url_rule("/", "page", lambda: clipaha.username(""))
    assert app.test_client().get("/").text == "Mine: username"


def refusal(app, fields):
    with app.test_request_context(method="POST", data=fields):
        return app.clipaha.refusal("Wrong.")


def test_only_a_password_that_was_checked_is_called_wrong():
    app = App()
    assert refusal(app, app.post_of().fields) == "Wrong."
    assert refusal(App(**LEGACY), app.post_of().fields).startswith("Wrong. If you are sure")
    for fields, cause in [({}, NO_SCRIPT), (App(level="low").post_of().fields, "another level")]:
        assert cause in refusal(app, fields)
        assert "Wrong" not in refusal(app, fields)
    assert app.render("{{ clipaha.advice() }}") == ""


def test_a_login_posted_as_json_is_refused_alike():
    app = App()
    with app.test_request_context(method="POST", json=app.post_of().fields):
        assert app.clipaha.refusal("Wrong.") == "Wrong."
    with app.test_request_context(method="POST", data="[" * 5000, content_type="application/json"):
        assert NO_SCRIPT in app.clipaha.refusal("Wrong.")


def test_a_site_without_sessions_has_nothing_to_report():
    app = App()
    app.secret_key = None
    assert app.render("{{ clipaha.result() }}") == ""


def login_app(record, names, template="{{ clipaha.result() }}", **report):
    app = App(**LEGACY)
    app.add_url_rule("/", "page", lambda: render_template_string(template))

    @app.post("/login")
    def login():
        app.clipaha.report(bool(app.clipaha.check(request.form, record, names=names)), **report)
        return ""

    return app


@pytest.mark.parametrize(
    ("names", "report", "password", "written"),
    [
        (["ann"], {}, PASSWORD, f'content="accepted">{SCRIPT}'),
        (["ann", "a@b.test"], {}, PASSWORD, f'content="accepted" data-moved="false">{SCRIPT}'),
        (["ann"], {"moved": False}, PASSWORD, f'content="accepted" data-moved="false">{SCRIPT}'),
        (["ann"], {}, "another password", 'content="rejected">'),
    ],
)
def test_the_next_page_reports_once_whether_the_user_has_moved(names, report, password, written):
    app = login_app(OLD_RECORD, names, **report)
    client = app.test_client()
    client.post("/login", data=app.post_of(password=password).fields)
    assert client.get("/").text == f'<meta name="clipaha-result" {written}'
    assert client.get("/").text == ""


@pytest.mark.parametrize("order", [("result", "script"), ("script", "result")])
def test_a_page_with_a_report_and_a_form_loads_the_script_once(order):
    app = login_app(OLD_RECORD, None, "".join(f"{{{{ clipaha.{each}() }}}}" for each in order))
    client = app.test_client()
    with app.app_context():
        client.post("/login", data=app.post_of().fields)
        assert [client.get("/").text.count(SCRIPT) for _ in range(2)] == [1, 1]


def own_format(record, password):
    return record == f"mine:{password}"


LOW = App(level="low").post_of().record
MEDIUM = App().post_of().record


@pytest.mark.parametrize(
    ("options", "samples", "levels", "decoy"),
    [
        ({}, [MEDIUM, "!", None], (), None),
        ({}, [LOW, "oauth", OLD_RECORD.encode()], ("low",), OLD_RECORD),
        (LEGACY, [OLD_RECORD], (), DECOY),
        ({**LEGACY, "previous_levels": ["low"]}, [MEDIUM], (), None),
        ({"legacy": own_format, "decoy": "mine:decoy"}, ["mine:ann"], (), "mine:decoy"),
    ],
)
def test_the_samples_say_what_a_login_must_send(options, samples, levels, decoy):
    app, loads = App(**options, typed_names=True), []
    app.clipaha.sample_loader(lambda: loads.append(1) or samples)
    with app.test_request_context():
        site = app.clipaha.site
        assert (site.previous_levels, site.decoy if site.legacy else None) == (levels, decoy)
        assert (app.clipaha.site.typed_names, loads) == (True, [1])


def test_a_moved_user_costs_no_legacy_check(monkeypatch):
    app = App(**LEGACY)
    monkeypatch.setattr(old_formats, "verify", lambda *_: pytest.fail("It ran."))
    assert app.clipaha.check(app.post_of().fields, MEDIUM) == MEDIUM


def spake2plus(app):
    app.add_url_rule("/exchange", "exchange", lambda: "")
    return Spake2Plus(app.clipaha, endpoint="exchange", secret=b"key", take_verifier=lambda _: None)


def test_a_spake2plus_form_asks_for_a_proof_and_no_alias():
    app = App()
    spake2plus(app)
    page = app.render("{{ clipaha.attributes() }} {{ clipaha.name_inputs(['ann', 'a@b.test']) }}")
    assert page == (
        'data-clipaha="example.com" data-clipaha-endpoint="/exchange" data-clipaha-level="medium" '
        'data-clipaha-proof="spake2plus" <input autocomplete="username" hidden value="ann">'
    )
    assert NO_SCRIPT in refusal(app, {"username": "ann"})


@pytest.mark.parametrize("options", [LEGACY, {"check_passwords": True}, {"typed_names": True}])
def test_spake2plus_refuses_the_options_that_need_a_credential(options):
    with pytest.raises(ClipahaError, match=f"The {next(iter(options))} option does not go"):
        spake2plus(App(**options))


def test_spake2plus_refuses_a_sample_loader():
    app = App()
    spake2plus(app)
    with pytest.raises(RuntimeError, match="either"):
        app.clipaha.sample_loader(list)


JSON = st.recursive(st.none() | st.integers() | st.text(), st.lists, max_leaves=3)
KEYS = st.sampled_from(["username", "hash", "hash_level", "hash_proof", "hash_record"])


@pytest.mark.parametrize("proves", [False, True])
@given(body=st.dictionaries(KEYS, JSON) | JSON)
def test_no_body_signs_in_or_raises_an_unnamed_error(proves, body):
    app = App()
    if proves:
        spake2plus(app)
    assert app.clipaha.check(body, MEDIUM) is None
    with pytest.raises(ClipahaError):
        app.clipaha.new_record(body)


@pytest.mark.parametrize(
    ("absent", "program"),
    [
        ("flask werkzeug wtforms", f"assert legacy.verify({OLD_RECORD!r}, {PASSWORD!r})"),
        ("wtforms", "from clipaha.flask import Clipaha; import clipaha.flask.spake2plus"),
    ],
    ids=["flask", "wtforms"],
)
def test_the_package_works_without_its_extras(absent, program):
    hide = f"import sys; sys.modules.update(dict.fromkeys({absent.split()}))"
    load = "import clipaha._cli.main; from clipaha import legacy"
    subprocess.run([sys.executable, "-c", f"{hide}; {load}; {program}"], check=True)
