"""Digests of the code and the files that a run depends on. Comments and layout do not count."""

import ast
import hashlib
import importlib.metadata
import json
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from simloss.errors import ConfigError
from simloss.locations import PACKAGE

MISSING = ""  # the digest of what is not there
# The rest of simloss is covered by NUMERICS_VERSION.
_HASHED_MODULES = re.compile(r"simloss\.(losses|models|svm|similarity|papers|studies)\b")
_NOT_SETTINGS = ("label", "title", "credit", "grids", "suites")  # YAML keys that change no run


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@cache
def yaml_digest(path: str) -> str:
    try:
        content = yaml.safe_load(Path(path).read_bytes())
    except yaml.YAMLError:
        return "malformed"
    if isinstance(content, dict):
        content = {key: value for key, value in content.items() if key not in _NOT_SETTINGS}
    return digest(repr(content))


@cache
def code_digest(name: str) -> str:
    """Of a user's file by its absolute path, or of a target in simloss or in a library."""
    path, package = Path(name), re.split("[.:]", name)[0]
    if not path.is_absolute():
        return digest(_built_in_sources([name])) if package == "simloss" else _version(package)
    if not path.is_file():
        return MISSING
    if path.suffix == ".py":
        source, imports = _parse(path, path.read_bytes())
        return digest([source, _built_in_sources(imports)])
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def forget() -> None:
    """Read the files again from now on, for a process that outlives one command."""
    yaml_digest.cache_clear()
    code_digest.cache_clear()


def _built_in_sources(names: list[str]) -> dict[str, str]:
    """The modules of simloss that hold these names, and those that they import in turn.

    They are read and not imported, which spares a sweep of built-in losses importing torch.
    """
    sources: dict[str, str] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name in sources or not _HASHED_MODULES.match(name):
            continue
        stem = PACKAGE.joinpath(*name.split(".")[1:])
        files = [file for file in (stem / "__init__.py", Path(f"{stem}.py")) if file.is_file()]
        if files:
            sources[name], imports = _parse(files[0], files[0].read_bytes())
            waiting += imports
        else:  # a class or a function
            waiting.append(re.sub(r"[.:][^.:]*$", "", name))
    return sources


@cache
def _parse(file: Path, content: bytes) -> tuple[str, list[str]]:
    """A module's source without comments and docstrings, and the names that it imports."""
    try:
        tree = ast.parse(content, str(file))
    except SyntaxError as error:
        raise ConfigError(f"{file}, line {error.lineno}: {error.msg}.") from error
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :]
    return ast.unparse(tree), imports


@cache
def _version(package: str) -> str:
    if package in sys.stdlib_module_names:
        return "standard library"
    try:
        return importlib.metadata.version({"sklearn": "scikit-learn"}.get(package, package))
    except importlib.metadata.PackageNotFoundError:  # only a slow scan finds its distribution
        names = importlib.metadata.packages_distributions().get(package, [])
        return " ".join(map(importlib.metadata.version, names))
