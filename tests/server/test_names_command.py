"""`clipaha names`, on an SQLite file and through a URL."""

import pytest
import sqlalchemy as sql
from click.testing import CliRunner

from clipaha._cli.main import main

TABLE = 'my "user`'


@pytest.fixture(
    params=["file", "url", pytest.param("postgres", marks=pytest.mark.needs("postgres"))]
)
def users(request, tmp_path):
    """Fills a table with names. Returns a function that runs the command and lists them again."""
    path = tmp_path / "my site?.sqlite" if request.param == "file" else tmp_path / "site.sqlite"
    url = sql.URL.create("sqlite", database=str(path))
    if request.param == "postgres":
        url = sql.make_url(request.getfixturevalue("postgres")()).set(
            drivername="postgresql+pg8000"
        )
    engine = sql.create_engine(url, poolclass=sql.NullPool)
    name = sql.Column("login", sql.Text, sql.CheckConstraint("login <> 'refused'"), unique=True)
    table = sql.Table(TABLE, sql.MetaData(), name)
    table.create(engine)
    database = str(path) if request.param == "file" else url.render_as_string(hide_password=False)

    def run(*flags):
        flags = ["names", f"--table={TABLE}", "--column=login", *flags]
        result = CliRunner().invoke(main, flags, env={"CLIPAHA_DATABASE": database})
        with engine.connect() as db:
            return result.exit_code, result.output, set(db.scalars(sql.select(name)))

    def fill(*names):
        with engine.begin() as db:
            db.execute(table.insert(), [{"login": each} for each in names])
        return run

    return fill


def test_names_are_reported_and_then_converted(users):
    before = {"Ann", " O'Hara\\", "Zoe\u0308", "bob", None}
    run = users(*before)
    status, output, names = run()
    assert (status, names) == (1, before)
    assert "'Ann' must become 'ann'." in output
    assert run("--text=exact")[0] == 0
    status, output, names = run("--convert")
    assert (status, names) == (0, {"ann", "o'hara\\", "zoë", "bob", None})
    assert output.endswith("Converted: 3.\n")
    assert run()[0] == 0


@pytest.mark.parametrize(
    ("others", "flags", "cause"),
    [
        (["Eve", "eve"], [], "become the same name, 'eve'"),
        ([" "], [], "' ': The username is empty."),
        (["Refused"], [], "Nothing was changed."),
        ([], ["--column=name"], "Nothing was changed."),
    ],
)
def test_a_conversion_is_all_or_nothing(users, others, flags, cause):
    status, output, names = users("Ann", *others)("--convert", *flags)
    assert (status, names) == (1, {"Ann", *others})
    assert cause in output


@pytest.mark.parametrize(
    ("database", "cause"),
    [
        ("none.sqlite", "unable to open"),
        ("users.csv", "not a database"),
        ("nosuch://ann:secret@/users", "not a URL that SQLAlchemy reads"),
        ("oracle://ann:secret@/users", "needs the package"),
    ],
)
def test_a_database_that_cannot_be_opened_is_named(tmp_path, monkeypatch, database, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "users.csv").write_text("username,password\n" * 9)
    result = CliRunner().invoke(main, ["names", database, "--table=user"])
    assert (result.exit_code, cause in result.output, "secret" in result.output) == (1, True, False)
    assert [path.name for path in tmp_path.iterdir()] == ["users.csv"]
