"""The provider of a user's table. pandas is imported only when a file has to be parsed."""

import hashlib
import json
import logging
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from simloss.config.spec import Task
from simloss.data.dataset import Dataset, Source, View
from simloss.data.fetch import checksum
from simloss.data.limits import check_file
from simloss.errors import ConfigError, DataError
from simloss.files import atomic_write
from simloss.locations import Locations


def locate(config: dict[str, Any], view: View, locations: Locations) -> Source:
    with np.load(_parsed(config, locations)) as stored:
        about = json.loads(stored["about"].item())
    return Source(about["checksum"], about["task"], remarks=tuple(about["remarks"]))


def load(config: dict[str, Any], view: View, locations: Locations) -> Dataset:
    with np.load(_parsed(config, locations)) as stored:
        about = json.loads(stored["about"].item())
        inputs, targets = stored["inputs"], stored["targets"]
    return Dataset(inputs, targets, about["task"], about["classes"], schema=about["schema"])


def from_frame(features: Any, targets: Any, task: Task | None = None, **options: Any) -> Dataset:
    """A data set from a data frame or an array (rows, columns) and one target for each row.

    `options` are those of dataset=table, such as `drop`, `categorical` and `positive`.
    """
    import pandas as pd

    from simloss.data.own_table import TableOptions, understand
    from simloss.data.schema import as_frame

    frame = as_frame(features)
    if np.shape(targets) not in ((len(frame),), (len(frame), 1)):
        raise DataError(
            f"{len(frame)} rows need targets of shape ({len(frame)},), not {np.shape(targets)}."
        )
    if isinstance(features, pd.DataFrame) and isinstance(targets, pd.Series | pd.DataFrame):
        ours, theirs = features.index, targets.index
        if not ours.equals(theirs) and ours.is_unique and set(ours) == set(theirs):
            raise DataError(
                "The targets have the features' index in another order. Pass "
                "targets.loc[features.index] to pair them by index, or an array to go by position."
            )
    target = "target"
    while target in frame:
        target += "_"
    values = pd.DataFrame(targets).iloc[:, 0].set_axis(frame.index)
    categories = [str(name) for name in frame.select_dtypes("category")]
    config = {"categorical": categories, **options, "target": target, "task": task}
    if unknown := set(options) - set(TableOptions.__dataclass_fields__):
        raise ConfigError(f"A table has no option {', '.join(sorted(unknown))}.")
    settings = TableOptions.from_config(config, prefix="")
    dataset, remarks = understand(frame.assign(**{target: values}), settings)
    for remark in remarks:
        level = logging.WARNING if remark.startswith("Warning") else logging.INFO
        logging.getLogger(__name__).log(level, remark)
    return dataset


def encode(data: Any, schema: dict[str, Any], **options: Any) -> np.ndarray:
    """The features (rows, features) of a new file, frame or array, by a data set's schema.

    `options` are the fields of ReadOptions.
    """
    from simloss.data.reading import ReadOptions
    from simloss.data.schema import encode_new

    return encode_new(data, schema, ReadOptions(**options))


def content_checksum(dataset: Dataset) -> str:
    """Equal for tables that differ only in how they were saved or typed."""
    from simloss.data.reading.words import key

    columns = (dataset.schema or {}).get("columns", [])
    words = [dataset.classes, *([c["name"], *c.get("categories", [])] for c in columns)]
    labels = [[key(word) for word in group] for group in words]
    digest = hashlib.sha256(json.dumps([dataset.task, dataset.inputs.shape, labels]).encode())
    digest.update(np.nan_to_num(dataset.inputs, nan=np.inf).tobytes())
    digest.update(dataset.targets.tobytes())
    return digest.hexdigest()


def _parsed(config: dict[str, Any], locations: Locations) -> Path:
    """The cached result of parsing this file, with these options, by this code."""
    for option in ("path", "target"):
        if config.get(option) in (None, "???"):
            raise ConfigError(f"A table needs dataset.{option}=...")
    path = Path(str(config["path"])).expanduser()
    check_file(path)
    identity = [checksum(path, locations), config]
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True, default=str).encode())
    here = Path(__file__).parent
    for code in sorted(
        [*here.glob("*.py"), *here.glob("reading/*.py"), *here.glob("own_table/*.py")]
    ):
        digest.update(code.read_bytes())
    cached = locations.data / "tables" / f"{digest.hexdigest()[:32]}.npz"
    if not zipfile.is_zipfile(cached):
        _parse(path, config, cached)
    return cached


def _parse(path: Path, config: dict[str, Any], cached: Path) -> None:
    from simloss.data.own_table import TableOptions, understand
    from simloss.data.reading.files import read_cells

    options = TableOptions.from_config(config)
    dataset, remarks = understand(read_cells(path, options, [options.target]), options)
    about = {name: getattr(dataset, name) for name in ("task", "classes", "schema")}
    about |= {"checksum": content_checksum(dataset), "remarks": remarks}
    with atomic_write(cached) as scratch, scratch.open("wb") as stream:
        np.savez(stream, inputs=dataset.inputs, targets=dataset.targets, about=json.dumps(about))
