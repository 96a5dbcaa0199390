"""The provider of a user's table. pandas is imported only when a file has to be parsed."""

import hashlib
import json
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from simloss.config.spec import Task
from simloss.data.cache import Arrays, cached, checksum, checksums
from simloss.data.dataset import Config, Dataset, Schema, Source, View
from simloss.data.limits import check_file
from simloss.data.settings import OpenSettings, UserPath, Word
from simloss.data.words import key
from simloss.errors import DataError
from simloss.locations import Locations


class _Required(OpenSettings):
    path: UserPath
    target: Word


def locate(config: Config, view: View, locations: Locations) -> Source:
    stored = _parsed(config, locations)
    about, (rows, features) = json.loads(stored["about"].item()), stored["inputs"].shape
    remarks = tuple(about["remarks"])
    return Source(about["checksum"], about["task"], remarks=remarks, rows=rows, features=features)


def load(config: Config, view: View, locations: Locations) -> Dataset:
    stored = _parsed(config, locations)
    about = json.loads(stored["about"].item())
    groups, times = stored.get("groups"), stored.get("times")
    parts = {part: stored[part] for part in about["parts"]} or None
    dataset = Dataset(stored["inputs"], stored["targets"], about["task"], about["classes"])
    return replace(dataset, parts=parts, schema=about["schema"], groups=groups, times=times)


def from_frame(features: Any, targets: Any, task: Task | None = None, **options: Any) -> Dataset:
    """A data set from a data frame or an array (rows, columns) and one target for each row.

    `options` are those of dataset=table, such as `drop`, `positive` and `group`.
    """
    import pandas as pd

    from simloss.data.own_table import TableOptions, to_dataset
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
    settings = TableOptions.of(config)
    dataset, remarks = to_dataset(frame.assign(**{target: values}), settings)
    for remark in remarks:
        level = logging.WARNING if remark.startswith("Warning") else logging.INFO
        logging.getLogger(__name__).log(level, remark)
    return dataset


def encode(data: Any, schema: Schema, **options: Any) -> np.ndarray:
    """The features (rows, features) of a new file, frame or array, by a data set's schema.

    `options` are the fields of ReadOptions.
    """
    from simloss.data.reading import ReadOptions
    from simloss.data.schema import encode_new

    return encode_new(data, schema, ReadOptions.of(options))


def content_checksum(dataset: Dataset) -> str:
    """Equal for tables that differ only in how they were saved or typed."""
    columns = dataset.schema["columns"] if dataset.schema else []
    words = [dataset.classes, *([c["name"], *c.get("categories", [])] for c in columns)]
    labels = [[key(word) for word in group] for group in words]
    digest = hashlib.sha256(json.dumps([dataset.task, dataset.inputs.shape, labels]).encode())
    digest.update(np.nan_to_num(dataset.inputs, nan=np.inf).tobytes())
    digest.update(dataset.targets.tobytes())
    for name, values in _split_arrays(dataset).items():
        digest.update(name.encode() + values.tobytes())
    return digest.hexdigest()


def _split_arrays(dataset: Dataset) -> Arrays:
    arrays = {"groups": dataset.groups, "times": dataset.times, **(dataset.parts or {})}
    return {name: values for name, values in arrays.items() if values is not None}


def _parsed(config: Config, locations: Locations) -> Arrays:
    """The cached result of parsing this file, with these options, by this code."""
    path = _Required.of({k: v for k, v in config.items() if v != "???"}, "dataset.").path
    check_file(path)
    here = Path(__file__).parent
    code = sorted([*here.glob("*.py"), *here.glob("reading/*.py"), *here.glob("own_table/*.py")])
    identity = [checksum(path, locations), config, checksums(code, locations)]
    return cached(locations.data / "tables", identity, lambda: _parse(path, config))


def _parse(path: Path, config: Config) -> Arrays:
    from simloss.data.own_table import TableOptions, to_dataset
    from simloss.data.reading.files import read_cells

    given = {name: value for name, value in config.items() if name in TableOptions.model_fields}
    options = TableOptions.of(given, "dataset.")
    cells = read_cells(path, options, [options.target, *options.split_columns.values()])
    dataset, remarks = to_dataset(cells, options)
    about = {name: getattr(dataset, name) for name in ("task", "classes", "schema")}
    about |= {"checksum": content_checksum(dataset), "remarks": remarks}
    about["parts"] = list(dataset.parts or {})
    arrays = {"inputs": dataset.inputs, "targets": dataset.targets, **_split_arrays(dataset)}
    return {**arrays, "about": json.dumps(about)}
