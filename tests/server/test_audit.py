"""What `clipaha audit` tells a site to set: the decoy, typed names, and what it did not read."""

import bcrypt
import pytest
from click.testing import CliRunner
from werkzeug.security import generate_password_hash

from clipaha import Site
from clipaha._cli.main import main


@pytest.fixture
def audit(tmp_path):
    def run(rows, *flags, header="username,password", **options):
        (tmp_path / "users.csv").write_text("\n".join([header, *rows]), "utf-8")
        return CliRunner().invoke(main, ["audit", str(tmp_path / "users.csv"), *flags], **options)

    return run


def bcrypt_record(cost=4):
    return bcrypt.hashpw(b"a password", bcrypt.gensalt(cost)).decode()


def accept_all(record, password):
    return True


OWN = f"--legacy={__name__}:accept_all"


def test_the_decoy_has_the_commonest_cost_and_is_nobodys(audit):
    other = generate_password_hash("a password", "pbkdf2:sha256:10")
    records = [other, bcrypt_record(4), bcrypt_record(5), bcrypt_record(5), bcrypt_record(6), "!"]
    output = audit(f"user{n},{record}" for n, record in enumerate(records)).stdout
    decoy = "$2b$05$" + "." * 53
    assert output.endswith(f'costs what 2 of the old ones cost:\ndecoy="{decoy}"\n')
    assert Site("example.com", legacy=True, decoy=decoy).decoy == decoy


def test_a_table_without_old_records_gets_no_decoy(audit):
    assert "decoy" not in audit(["ann,!"]).output


def test_no_decoy_is_guessed_for_a_format_of_the_sites_own(audit):
    result = audit(["ann,mine:one", "bob,mine:two", f"eve,{bcrypt_record()}"], OWN)
    assert result.stdout.endswith("have the site's old code hash a long random password.\n")
    assert "mine:" not in result.output


def test_no_advice_discards_a_record(audit):
    result = audit(["ann,sha1:salt:5baa61e4c9b93f3f0682250b6cf8331b7ee68fd8"])
    assert result.exit_code == 1
    assert "It needs a `legacy` function" in result.output
    assert "!" not in result.output


def test_labelled_and_padded_records_are_counted_by_their_format(audit):
    result = audit([f"ann,{{bcrypt}}{bcrypt_record()}", f"bob,{bcrypt_record():100}"])
    assert (result.exit_code, result.stdout.split()[:2]) == (0, ["2", "bcrypt"])


@pytest.mark.parametrize("record", ["clipaha1$low$00", "clipaha2$low$AA", "clipaha9"])
def test_a_damaged_clipaha_record_never_reaches_the_sites_function(audit, record):
    result = audit([f"ann,{record}"], OWN, "--try-user=ann", input="a password\n")
    assert "The Clipaha record is cut short or damaged." in result.output
    assert (result.exit_code, "has no legacy record" in result.output) == (1, True)


def test_with_typed_names_no_spelling_needs_mending(audit):
    rows = ["ann,!", f"Ann,{bcrypt_record()}"]
    assert audit(rows).exit_code == 1
    result = audit(rows, "--typed-names", "--try-user=Ann", input="a password\n")
    assert (result.exit_code, "matches their record" in result.output) == (0, True)


def test_a_name_that_cannot_be_hashed_is_reported_with_typed_names_too(audit):
    assert "Line 2: The username holds a control" in audit(["a\tb,!"], "--typed-names").output


def test_a_ban_is_counted_and_unread_columns_are_listed(audit):
    header = "id,email,encrypted_password,banned_until,is_sso_user"
    rows = ["1,a@b.test,!,2124-01-01 00:00:00+00,f", "2,c@b.test,!,null,f"]
    result = audit(rows, header=header)
    assert "Deactivated accounts, which the site must go on refusing: 1." in result.stdout
    assert result.stderr == "Columns that were not read: 'id', 'is_sso_user'.\n"


@pytest.mark.parametrize("value", ["01/02/2124", "1701011200123", "soon"])
def test_an_end_of_a_ban_that_is_no_iso_date_is_named(audit, value):
    result = audit([f"ann,!,{value}"], header="username,password,banned_until")
    assert result.exit_code == 1
    assert f"Line 2: The column 'banned_until' says {value!r}, which is not a date" in result.output
