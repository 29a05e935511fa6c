"""Builds the login's own files for the board."""

import ast
import gzip
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory

from click import ClickException

PORT = Path(__file__).resolve().parent.parent
DIST = PORT.parent.parent / "dist"
# The argon2-browser engine would take another 20 KiB of flash. The few browsers that have
# WebAssembly without SIMD go on to the JavaScript engine instead.
SCRIPTS = ("clipaha.js", "clipaha-noble.js")
# The board holds one line of a page in its heap at a time.
MAX_LINE_BYTES = 256


def is_for_type_checker(node: ast.stmt) -> bool:
    match node:
        case ast.ImportFrom(module="typing") | ast.If(test=ast.Name(id="TYPE_CHECKING")):
            return True
    return False


def joined_package() -> str:
    """The source of clipaha_device as one module, each part after those that it imports."""
    parts: dict[str, list[ast.stmt]] = {}
    order: TopologicalSorter[str] = TopologicalSorter()
    for path in sorted((PORT / "clipaha_device").glob("[!_]*.py")):
        parts[path.stem] = []
        order.add(path.stem)
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ImportFrom) and node.level and node.module:
                order.add(path.stem, node.module)
            elif not is_for_type_checker(node):
                parts[path.stem].append(node)
    return "\n".join(ast.unparse(node) for name in order.static_order() for node in parts[name])


def compiled(name: str, source: bytes, *flags: str) -> bytes:
    with TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(source)
        command = [sys.executable, "-m", "mpy_cross", *flags, "-o", "out.mpy", "--", name]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if result.returncode:
            raise ClickException(f"{name} does not compile:\n{result.stderr}")
        return Path(folder, "out.mpy").read_bytes()


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ClickException(f"{path} is not UTF-8. Save it as UTF-8.") from None


def page(path: Path) -> bytes:
    content = read_text(path).encode()
    for number, line in enumerate(content.split(b"\n"), 1):
        if len(line) > MAX_LINE_BYTES:
            raise ClickException(f"Line {number} of {path} exceeds {MAX_LINE_BYTES} bytes.")
    return content


def login_files() -> dict[str, bytes]:
    """By path. An app's page replaces one of the same name."""
    # -O3 drops line numbers, which would take heap and mean nothing in the joined source.
    files = {"clipaha_device.mpy": compiled("clipaha_device.py", joined_package().encode(), "-O3")}
    for name in SCRIPTS:
        if not (DIST / name).is_file():
            raise ClickException(f"dist/{name} is missing. Run npm run build.")
        files[f"www/{name}.gz"] = gzip.compress((DIST / name).read_bytes(), mtime=0)
    return files | {f"www/{path.name}": page(path) for path in (PORT / "pages").iterdir()}
