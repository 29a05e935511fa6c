"""The unix port has more than the chip. These tests keep the board's code to what the chip has."""

import ast
import builtins
from collections import Counter

import pytest
from deploy import board
from deploy.firmware import MODULES as OUR_MODULES
from deploy.firmware import PORT, joined
from device_support import flash_bytes

# All in MicroPython's ESP8266_GENERIC firmware for 1 MB of flash. Before adding a name, look it
# up in ports/esp8266 of MicroPython's source: running on the unix port shows nothing.
MODULES = {
    "array": "array",
    "binascii": "hexlify unhexlify",
    "errno": "ENOENT",
    "gc": "collect mem_free threshold",
    "hashlib": "sha256",
    "json": "load",
    "machine": "Pin",
    "micropython": "const",
    "network": "AP_IF STA_IF WLAN hostname",
    "os": "listdir rename stat urandom",
    "select": "POLLIN POLLOUT poll",
    "socket": "SOL_SOCKET SO_REUSEADDR getaddrinfo socket",
    "struct": "pack unpack unpack_from",
    "sys": "modules platform print_exception",
    "time": "sleep_ms ticks_add ticks_diff ticks_ms",
    "clipaha_device": "Request page redirect run text",
    "clipaha_startup": "identity join_wifi",
}
METHODS = {
    "searching": "endswith find isdigit startswith",
    "text": "decode encode join lower lstrip replace split strip",
    "collections": "extend get pop",
    "exceptions": "args errno value",
    "streams": "close read readline seek write",
    "socket": "accept bind listen setblocking setsockopt",
    "poll": "poll register unregister",
    "sha256": "digest",
    "WLAN": "active connect ifconfig isconnected",
    "Pin": "OUT value",
}
BUILTINS = """EOFError Exception MemoryError OSError StopIteration ValueError bool bytearray bytes
    dict enumerate int isinstance iter len list memoryview min next open ord print range str sum
    tuple"""


def missing_on_chip(source):
    tree = ast.parse(source)
    tree.body = [node for node in tree.body if "if TYPE_CHECKING:" not in ast.unparse(node)]
    nodes = list(ast.walk(tree))
    methods = set(" ".join(METHODS.values()).split())
    methods |= {n.attr for n in nodes if isinstance(n, ast.Attribute) and type(n.ctx) is ast.Store}
    methods |= {"fields", "method", "path"}  # Request's, for the example.
    missing = set()
    for node in nodes:
        match node:
            case ast.Import(names):
                missing |= {name.name for name in names} - MODULES.keys()
            case ast.ImportFrom(module, names):
                missing |= {name.name for name in names} - set(MODULES.get(module, "").split())
            case ast.Attribute(ast.Name(module), name) if module in MODULES:
                missing |= {name} - set(MODULES[module].split())
            case ast.Attribute(_, name):
                missing |= {name} - methods
            case ast.Name(name) if hasattr(builtins, name):
                missing |= {name} - set(BUILTINS.split())
    return missing


@pytest.mark.parametrize(
    "source",
    [
        *map(joined, OUR_MODULES),
        (PORT / "example/main.py").read_text(),
        board.FIRST_BOOT + board.AWAIT_WIFI,
    ],
    ids=[*OUR_MODULES, "example", "deploy"],
)
def test_the_code_uses_only_what_the_chip_has(source):
    assert missing_on_chip(source) == set()


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("import hmac", "hmac"),
        ("from asyncio import run", "run"),
        ("line.partition(':')", "partition"),
        ("line.splitlines()", "splitlines"),
        ("pow(2, 3, 5)", "pow"),
        ("import os; os.getenv('A')", "getenv"),
    ],
)
def test_the_check_refuses_what_the_chip_lacks(source, name):
    assert missing_on_chip(source) == {name}


@pytest.mark.parametrize("module", OUR_MODULES)
def test_joining_the_package_lets_no_name_hide_another(module):
    names = Counter()
    for node in ast.parse(joined(module)).body:
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name)):
                names[name] += 1
            case ast.Assign([ast.Name(name)]):
                names[name] += 1
    assert max(names.values()) == 1


@pytest.mark.needs("micropython")
def test_everything_fits_in_160_kb_of_littlefs(tmp_path):
    assert 40_000 < flash_bytes(tmp_path) <= 160_000
