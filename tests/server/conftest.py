import pytest
from demo_site import Demo

from clipaha_demo.settings import Settings


@pytest.fixture
def open_demo(tmp_path):
    opened = []

    def open_one(**settings):
        opened.append(Demo(Settings(**{"data": tmp_path / "data", "level": "low", **settings})))
        return opened[-1]

    yield open_one
    for demo in opened:
        demo.close()


@pytest.fixture
def demo(open_demo):
    return open_demo()
