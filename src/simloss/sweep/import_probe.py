"""A script that imports a user's modules and writes down the files that they reach."""

import ast
import importlib
import importlib.util
import json
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType


def reached_files(modules: list[str], names: list[str]) -> list[str]:
    """`names` are imported somewhere in the modules, perhaps only inside a function."""
    files: list[str | None] = []

    def note(event: str, arguments: tuple[object, ...]) -> None:
        if event == "exec":
            files.append(getattr(arguments[0], "co_filename", None))

    sys.addaudithook(note)
    for module in modules:
        with suppress(Exception):
            _extend_path(importlib.import_module(module))
    for name in names:
        with suppress(Exception):
            files.append(getattr(importlib.util.find_spec(name), "origin", None))
    return [str(Path(file).absolute()) for file in files if file and file.endswith(".py")]


def _extend_path(module: ModuleType) -> None:
    """Make the changes to `sys.path` that wait in the module's functions."""
    scope = {"sys": sys, "os": importlib.import_module("os"), "Path": Path} | vars(module)
    for node in ast.walk(ast.parse(Path(str(module.__file__)).read_bytes())):
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("sys.path."):
            with suppress(Exception):  # it may name a local variable
                sys.path.insert(0, str(eval(ast.unparse(node.args[-1]), scope)))


if __name__ == "__main__":
    request = json.loads(sys.argv[1])
    sys.path[:] = request["paths"]
    Path(sys.argv[2]).write_text(json.dumps(reached_files(request["modules"], request["names"])))
