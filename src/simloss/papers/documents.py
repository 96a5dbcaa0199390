"""Where papers' folders are, reading their files, and saying where a mistake stands in them."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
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


@contextmanager
def located(where: object) -> Iterator[None]:
    """A mistake within the block is reported as being in this file, line or key."""
    try:
        yield
    except (ConfigError, OSError, yaml.YAMLError) as error:
        raise ConfigError(f"{where}: {error}") from None


def check_distinct(names: list[Any]) -> None:
    if twice := [name for name in names if names.count(name) > 1]:
        raise ConfigError(f"'{twice[0]}' stands twice. Remove or rename one.")


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """PyYAML lets a repeated key replace the first, which would drop a table unnoticed."""
        node = super().compose_mapping_node(anchor)
        check_distinct([key.value for key, _ in node.value])
        return node


def read_yaml(path: Path) -> Any:
    with located(path):
        return yaml.load(decode(path.read_bytes()), _Loader) or {}


def read_csv(path: Path, columns: Collection[str]) -> dict[Any, Any]:
    """The rows by their line numbers, with the header in lower case."""
    table = read_text_table(path, columns).rename(columns=str.lower)
    if missing := [name for name in columns if name not in table]:
        raise ConfigError(f"{path} has no column '{missing[0]}'. It needs {','.join(columns)}.")
    return table.to_dict("index")
