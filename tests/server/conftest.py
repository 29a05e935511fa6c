import pytest
import servers
from demo_site import Demo

from clipaha_demo.settings import Settings


@pytest.fixture
def open_demo(tmp_path):
    opened = []

    def open_one(**settings):
        demo = Demo(Settings(**{"data": tmp_path / "data", "level": "low", **settings}))
        opened.append(demo)
        return demo

    yield open_one
    for demo in opened:
        demo.close()


@pytest.fixture
def demo(open_demo):
    return open_demo()


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres() as new_database:
        yield new_database


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.needs("postgres"))])
def database(request):
    """The `database` setting for an empty database of each kind."""
    return request.getfixturevalue("postgres")() if request.param == "postgres" else None


@pytest.fixture
def smtp():
    with servers.smtp() as inbox:
        yield inbox
