"""Where papers' folders are, and reading their YAML and CSV files as people save them."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from simloss.errors import ConfigError
from simloss.locations import PAPERS


def paper_folders(config_folders: Iterable[Path] = ()) -> dict[str, Path]:
    """By name: ours, and each `paper/NAME/` of a config folder."""
    folders = {file.parent.name: file.parent for file in sorted(PAPERS.glob("*/paper.yaml"))}
    for root in config_folders:
        if not root.is_dir():
            raise ConfigError(f"--config-dir {root} is no folder. Name the one that holds paper/.")
        for folder in sorted(root.glob("paper/[!._]*/")):
            if folders.setdefault(folder.name, folder) != folder:
                raise ConfigError(f"{folder} has the name of another paper. Rename the folder.")
    return folders


class _Loader(yaml.CSafeLoader):
    def construct_document(self, node: yaml.Node) -> Any:
        _refuse_repeated_keys(node, set())
        return super().construct_document(node)


def _refuse_repeated_keys(node: yaml.Node, seen: set[yaml.Node]) -> None:
    """PyYAML lets the second replace the first, which would drop a table unnoticed."""
    if node in seen or isinstance(node, yaml.ScalarNode):
        return
    seen.add(node)
    keys = []
    for item in node.value:
        key, value = item if isinstance(item, tuple) else (None, item)
        if key and key.value in keys:
            raise yaml.MarkedYAMLError(None, None, f"'{key.value}' stands twice", key.start_mark)
        keys.append(key and key.value)
        _refuse_repeated_keys(value, seen)


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(_text(path), _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise ConfigError(f"{where}: {getattr(error, 'problem', error)}. Mend the YAML.") from error


def read_csv(path: Path) -> tuple[list[str], dict[int, dict[str, str]]]:
    """The header in lower case, and the rows by their line numbers."""
    text = _text(path)
    separator = max(",;\t", key=text.strip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    numbered = ((reader.line_num, row) for row in reader)
    lines = {number: [*map(str.strip, row)] for number, row in numbered if "".join(row).strip()}
    header = [name.lower() for name in lines.pop(min(lines))] if lines else []
    for number, row in lines.items():
        if any(row[len(header) :]):
            raise ConfigError(
                f"{path}, line {number}: there are {len(row)} fields, and the header has "
                f"{len(header)}. Write decimals with a point, or quote the field."
            )
    padded = {number: row + [""] * len(header) for number, row in lines.items()}
    return header, {number: dict(zip(header, row, strict=False)) for number, row in padded.items()}


def _text(path: Path) -> str:
    if not path.is_file():
        raise ConfigError(f"{path.parent} has no {path.name}. docs/papers.md shows what it holds.")
    data = path.read_bytes()
    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")
