"""Digests of code and configs that ignore comments and layout. Nothing is imported to make one."""

import ast
import hashlib
import importlib.metadata
import json
import sys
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
)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@cache
def yaml_digest(path: str) -> str:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        return digest(repr(yaml.load(Path(path).read_bytes(), loader)))
    except (OSError, yaml.YAMLError):
        return ""


@cache
def code_digest(target: str, import_paths: tuple[str, ...] = ()) -> str:
    """Of the module that holds `target`, and of the project's modules that it imports in turn."""
    paths = (*sys.path, *import_paths)
    start = _module_of(target.replace(":", "."), paths)
    if start is None:
        raise ConfigError(
            f"There is no module for _target_: {target}. Write it as module.Class, and put the "
            "module in the --config-dir folder or the working folder, or install it."
        )
    if _is_library(start, paths):
        return _library_version(start.partition(".")[0])
    sources, waiting = {}, [start]
    while waiting:
        module = waiting.pop()
        file = _file_of(module, paths)
        if module in sources or file is None:
            continue
        sources[module], imports = _parse(module, file)
        found = {_module_of(name, paths) for name in imports} - {None}
        waiting += [name for name in found if name and not _is_library(name, paths)]
    return digest(sources)


def _is_library(module: str, paths: tuple[str, ...]) -> bool:
    if module.partition(".")[0] == "simloss":
        return not f"{module}.".startswith(_OWN_CODE)
    if module.partition(".")[0] in sys.stdlib_module_names:
        return True
    file = _file_of(module, paths)
    return file is None or bool({"site-packages", "dist-packages"} & set(file.parts))


def _library_version(package: str) -> str:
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
    for part in module.split("."):
        if not part:
            return None
        spec = PathFinder.find_spec(part, folders)
        if spec is None:
            return None
        folders, origin = list(spec.submodule_search_locations or []), spec.origin
    return Path(origin) if origin else None


@cache
def _parse(module: str, file: Path) -> tuple[str, list[str]]:
    if file.suffix != ".py":
        return hashlib.sha256(file.read_bytes()).hexdigest(), []
    try:
        tree = ast.parse(file.read_bytes(), str(file))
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
    for cached in (yaml_digest, code_digest, _file_of, _parse):
        cached.cache_clear()
    importlib.invalidate_caches()
