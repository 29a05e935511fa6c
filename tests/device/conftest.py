import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "server-demo/esp8266"))

from deploy.accounts import ACCOUNTS_FILE
from device_support import HEAP, HERE, Device, sample_accounts


@pytest.fixture
def start_device(tmp_path):
    """Starts a device on this test's flash, which keeps its files from one start to the next."""
    (tmp_path / ACCOUNTS_FILE).write_bytes(bytes(sample_accounts()))
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Device(tmp_path, **options))


@pytest.fixture
def device(start_device, request):
    """The example, with the accounts admin and иван and an unused setup code."""
    device = start_device(heap=getattr(request, "param", HEAP))
    yield device
    assert device.process.poll() is None, device.log
    # So no test leaves a traceback or a secret in the log.
    assert device.log == f"Listening on http://127.0.0.1:{device.port}/\n"


@pytest.fixture
def rigged(start_device):
    """A device with routes that move its clock and provoke faults."""
    return start_device(heap=48 * 1024, files={"main.py": (HERE / "board/rigged.py").read_bytes()})
