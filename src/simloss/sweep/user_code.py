"""Finding the user's files behind a `_target_`, by importing it in a process of its own."""

import ast
import importlib.util
import os
import pkgutil
import re
import sys
import sysconfig
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import redirect_stdout, suppress
from pathlib import Path
from types import ModuleType

from simloss.errors import ConfigError
from simloss.locations import PACKAGE, make_importable

_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib") + os.sep, f"{PACKAGE}{os.sep}")


def user_files(target: str, import_paths: list[str]) -> list[str]:
    """None for a target in simloss or in an installed library."""
    package = re.split("[.:]", target)[0]
    if package in ("simloss", "torch", *sys.stdlib_module_names):
        return []
    make_importable(import_paths)
    importlib.invalidate_caches()
    spec = importlib.util.find_spec(package) if package else None
    if spec is None:
        raise ConfigError(
            f"There is no module for {target}. Write a _target_ as module.Class, and put the "
            "module in the --config-dir folder or the working folder, or install it."
        )
    if spec.origin and not _is_users(spec.origin):
        return []
    importlib.import_module("torch")  # once here, and not in each forked process
    with ProcessPoolExecutor(1) as process:
        try:
            return process.submit(_loaded_files, target).result()
        except (SystemExit, BrokenExecutor):
            raise ConfigError(
                f"Importing {target} ends the process. Move its module's work into functions, or "
                "under `if __name__ == '__main__':`."
            ) from None


def _loaded_files(target: str) -> list[str]:
    files = set()

    def note_file(event: str, arguments: tuple[object, ...]) -> None:
        if event == "exec":
            files.add(getattr(arguments[0], "co_filename", ""))

    for name in _user_modules():
        del sys.modules[name]
    sys.addaudithook(note_file)
    with redirect_stdout(sys.stderr):
        try:
            pkgutil.resolve_name(target)
        except SyntaxError as error:
            files.add(error.filename)
        except Exception:  # its job reports that, or it imports only where the job runs
            pass
        visited: set[str] = set()
        while modules := {n: m for n, m in _user_modules().items() if n not in visited}:
            visited |= modules.keys()
            for module in modules.values():
                files.add(module.__file__)
                _run_deferred_imports(module)
    return sorted({str(Path(file).absolute()) for file in files if _is_users(file)})


def _run_deferred_imports(module: ModuleType) -> None:
    """Run the import statements inside a module's functions, as training would."""
    with suppress(SyntaxError, ValueError):  # a compiled module
        tree = ast.parse(Path(str(module.__file__)).read_bytes())
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        for node in (node for function in functions for node in ast.walk(function)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                with suppress(Exception):
                    exec(ast.unparse(node), dict(vars(module)))


def _user_modules() -> dict[str, ModuleType]:
    return {
        name: module
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] not in ("__main__", "torch")  # torch cannot be imported twice
        and _is_users(getattr(module, "__dict__", {}).get("__file__"))
    }


def _is_users(file: str | None) -> bool:
    """An editable install counts as the user's."""
    if not file or "site-packages" in file or "dist-packages" in file:
        return False
    return not file.startswith(_LIBRARY_FOLDERS) and Path(file).is_file()
