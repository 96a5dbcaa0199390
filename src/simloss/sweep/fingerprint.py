"""Digests of code and configs that ignore comments and layout."""

import ast
import hashlib
import importlib.metadata
import json
import re
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import yaml

from simloss.errors import ConfigError

# The rest of simloss is covered by NUMERICS_VERSION.
_OWN_CODE = (
    "simloss.losses.",
    "simloss.models.",
    "simloss.svm.",
    "simloss.similarity",
    "simloss.papers.",
    "simloss.studies.",
)
_NO_SETTINGS = ("label", "title", "credit", "grids", "suites")  # YAML keys that change no run
_DYNAMIC_IMPORT = re.compile(r"sys\.path|from sys import|addsitedir|importlib|__import__|runpy")
_IMPORT_SECONDS = 120


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@cache
def yaml_digest(path: str) -> str:
    try:
        content = yaml.safe_load(Path(path).read_bytes())
    except yaml.YAMLError:
        return "malformed"
    if isinstance(content, dict):
        content = {key: value for key, value in content.items() if key not in _NO_SETTINGS}
    return digest(repr(content))


@cache
def code_digest(
    target: str, import_paths: tuple[str, ...] = (), system_paths: tuple[str, ...] = ()
) -> str:
    """Of the module that holds `target`, and of the project's modules that it imports in turn.

    A target may also be the absolute path of a file, as `hidden_helpers` gives them. `system_paths`
    stand in for a `sys.path` that a user's module may have changed since.
    """
    code = _code(target, import_paths, system_paths)
    return digest(code.sources) if code.sources else _library_version(code.module.split(".")[0])


def own_code(target: str, import_paths: tuple[str, ...]) -> str:
    """The user's part of what `code_digest` covers, without comments."""
    sources = _code(target, import_paths, ()).sources
    return "\n".join(text for module, text in sources.items() if not module.startswith("simloss."))


@cache
def hidden_helpers(target: str, import_paths: tuple[str, ...]) -> list[str]:
    """The user's files that a target's module reaches in ways that reading it cannot follow.

    Only a module that changes `sys.path`, imports by computed names or imports what cannot be
    found is run to see, and in a process of its own.
    """
    code, text = _code(target, import_paths, ()), own_code(target, import_paths)
    if not text or not (code.unfound or _DYNAMIC_IMPORT.search(text)):
        return []
    request = {"paths": [*sys.path, *import_paths], "modules": code.own, "names": code.imports}
    command = [sys.executable, "-I", str(Path(__file__).with_name("import_probe.py"))]
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "files.json")
        try:
            subprocess.run(
                [*command, json.dumps(request), str(answer)],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,  # what fails here fails in its job too, which reports it
                timeout=_IMPORT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise ConfigError(
                f"Importing {code.module} takes over {_IMPORT_SECONDS} s. Move its work into "
                "functions, or under `if __name__ == '__main__':`."
            ) from None
        files = map(Path, json.loads(answer.read_text()) if answer.exists() else [])
    return sorted({str(file) for file in files if file not in code.files and _is_users(file)})


@dataclass
class _Code:
    module: str
    sources: dict[str, str] = field(default_factory=dict)  # none for a library
    files: list[Path] = field(default_factory=list)
    own: list[str] = field(default_factory=list)  # the user's modules among the sources
    imports: list[str] = field(default_factory=list)  # the top-level names that these import
    unfound: bool = False


@cache
def _code(target: str, import_paths: tuple[str, ...], system_paths: tuple[str, ...]) -> _Code:
    paths, file = (*(system_paths or sys.path), *import_paths), None
    if Path(target).is_absolute():
        file = Path(target)
        if not file.is_file():
            raise ConfigError(f"{file}, which a loss or a model imported, is gone.")
        home = file.parent
        while (home / "__init__.py").is_file():
            home = home.parent
        start: str | None = ".".join(file.relative_to(home).with_suffix("").parts)
        start, paths = str(start).removesuffix(".__init__"), (str(home), *paths)
    elif (package := re.split("[.:]", target)[0]) in sys.stdlib_module_names:
        return _Code(package)
    else:
        start = _module_of(target.replace(":", "."), paths)
    if start is None:
        raise ConfigError(
            f"There is no module for {target}. Write a _target_ as module.Class, and put the "
            "module in the --config-dir folder or the working folder, or install it."
        )
    code = _Code(start)
    waiting = [(start, file)] if file or not _is_library(start, paths) else []
    while waiting:
        module, file = waiting.pop()
        file = file or _file_of(module, paths)
        if module in code.sources or file is None:
            continue
        code.sources[module], imports = _parse(module, file, file.read_bytes())
        code.files.append(file)
        found = {name: _module_of(name, paths) for name in imports}
        waiting += [(m, None) for m in found.values() if m and not _is_library(m, paths)]
        if not module.startswith("simloss."):
            code.own.append(module)
            tops = {name: name.partition(".")[0] for name in imports}
            code.imports += [top for top in tops.values() if top not in sys.stdlib_module_names]
            code.unfound |= any(not found[n] and top in code.imports for n, top in tops.items())
    return code


def _is_users(file: Path) -> bool:
    shared = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])
    installed = {"site-packages", "dist-packages"} & set(file.parts)
    return file.is_file() and not installed and not any(map(file.is_relative_to, shared))


def _is_library(module: str, paths: tuple[str, ...]) -> bool:
    if module.partition(".")[0] == "simloss":
        return not f"{module}.".startswith(_OWN_CODE)
    if module.partition(".")[0] in sys.stdlib_module_names:
        return True
    file = _file_of(module, paths)
    return file is None or bool({"site-packages", "dist-packages"} & set(file.parts))


def _library_version(package: str) -> str:
    if package in sys.stdlib_module_names:
        return ""
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        names = {"sklearn": ["scikit-learn"]}.get(package)  # spares a scan of every package
        names = names or importlib.metadata.packages_distributions().get(package, [])
        return " ".join(importlib.metadata.version(name) for name in names)


def _module_of(name: str, paths: tuple[str, ...]) -> str | None:
    """The longest start of a dotted name that is a module's."""
    while name and _file_of(name, paths) is None:
        name = name.rpartition(".")[0]
    return name or None


@cache
def _file_of(module: str, paths: tuple[str, ...]) -> Path | None:
    folders, origin = list(paths), None
    for depth, part in enumerate(module.split(".")):
        if not part:
            return None
        # `pip install -e` may put a finder of its own in the place of a folder on the path.
        editable = [f for f in sys.meta_path if depth == 0 and "editable" in f.__module__]
        found = (finder.find_spec(part, None) for finder in editable)
        spec = PathFinder.find_spec(part, folders) or next(filter(None, found), None)
        if spec is None:
            return None
        folders, origin = list(spec.submodule_search_locations or []), spec.origin
    return Path(origin) if origin else None


@cache
def _parse(module: str, file: Path, content: bytes) -> tuple[str, list[str]]:
    if file.suffix != ".py":
        return hashlib.sha256(content).hexdigest(), []
    try:
        tree = ast.parse(content, str(file))
    except SyntaxError as error:
        raise ConfigError(f"{file}, line {error.lineno}: {error.msg}.") from error
    package = module.split(".") if file.name == "__init__.py" else module.split(".")[:-1]
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = package[: len(package) - node.level + 1] if node.level else []
            base = [*parent, *([node.module] if node.module else [])]
            imports += [".".join([*base, alias.name]) for alias in node.names]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :]
    return ast.unparse(tree), imports


def forget() -> None:
    """Read the files again from now on, for a process that outlives one command."""
    for cached in (yaml_digest, code_digest, hidden_helpers, _code, _file_of):
        cached.cache_clear()
    importlib.invalidate_caches()
