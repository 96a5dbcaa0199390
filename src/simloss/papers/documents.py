"""Where papers' folders are, and reading their YAML and CSV files."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import yaml

from simloss.data.reading import decode, read_text_table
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
        return yaml.load(decode(_existing(path).read_bytes()), _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise ConfigError(f"{where}: {getattr(error, 'problem', error)}. Mend the YAML.") from error


def read_csv(path: Path, columns: Collection[str]) -> dict[int, dict[str, str]]:
    """The rows by their line numbers, with the header in lower case."""
    table = read_text_table(_existing(path), columns).rename(columns=str.lower)
    if missing := [name for name in columns if name not in table]:
        raise ConfigError(f"{path} has no column '{missing[0]}'. It needs {','.join(columns)}.")
    rows: Any = table.to_dict("index")
    return rows


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise ConfigError(f"{path.parent} has no {path.name}. docs/papers.md shows what it holds.")
    return path
