"""Builds the login's own files for the board."""

import ast
import gzip
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from click import ClickException

PORT = Path(__file__).resolve().parent.parent
DIST = PORT.parent.parent / "dist"
SCRIPTS = ("clipaha.js", "clipaha-argon2-browser.js", "clipaha-noble.js")
# The board holds one line of a page in its heap at a time.
MAX_LINE_BYTES = 256
# The board's modules, and the parts of the package clipaha_device that each starts from.
MODULES = {"clipaha_startup": ("startup",), "clipaha_device": ("heap", "board")}


def is_for_tools(node: ast.stmt) -> bool:
    """The board has no typing module, and mpy-cross knows `const` without its import."""
    match node:
        case ast.ImportFrom(module="typing" | "micropython") | ast.If(ast.Name("TYPE_CHECKING")):
            return True
    return False


def joined(module: str) -> str:
    """The source of one of `MODULES`: its parts, each after those that it imports."""
    seen: set[str] = set()

    def statements(part: str) -> Iterator[ast.stmt]:
        if part in seen:
            return
        seen.add(part)
        for node in ast.parse((PORT / f"clipaha_device/{part}.py").read_bytes()).body:
            if isinstance(node, ast.ImportFrom) and node.level and node.module:
                yield from statements(node.module)
            elif not is_for_tools(node):
                yield node

    return "\n".join(ast.unparse(node) for part in MODULES[module] for node in statements(part))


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
    files = {f"{name}.mpy": compiled(name, joined(name).encode(), "-O3") for name in MODULES}
    for name in SCRIPTS:
        if not (DIST / name).is_file():
            raise ClickException(f"dist/{name} is missing. Run npm run build.")
        files[f"www/{name}.gz"] = gzip.compress((DIST / name).read_bytes(), mtime=0)
    return files | {f"www/{path.name}": page(path) for path in (PORT / "pages").iterdir()}
