"""The provider of a user's table. pandas is imported only when a file has to be parsed."""

import hashlib
import json
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from simloss.config.spec import Task
from simloss.data import text
from simloss.data.cache import Arrays, cached, checksum, checksums, digest
from simloss.data.dataset import Config, Dataset, Schema, Source, View
from simloss.data.limits import check_file
from simloss.data.settings import OpenSettings, UserPath, Word
from simloss.data.words import find_column, key
from simloss.errors import DataError
from simloss.locations import Locations

_OPTIONAL = ("groups", "times", "originals", "noisy_targets")


class _Required(OpenSettings):
    path: UserPath
    target: Word


def locate(config: Config, view: View, locations: Locations) -> Source:
    stored = _parsed(config, locations)
    about, (rows, features) = json.loads(stored["about"].item()), stored["inputs"].shape
    source = Source(about["checksum"], about["task"], note=about["note"], rows=rows)
    source = replace(source, remarks=tuple(about["remarks"]), fixed_parts=bool(about["parts"]))
    if not about["text"]:
        return replace(source, features=features)
    column = text.describe(about["text"], config.get("extractor"), locations)
    return replace(source, checksum=digest([source.checksum, column["checksum"]]))


def load(config: Config, view: View, locations: Locations) -> Dataset:
    stored = _parsed(config, locations)
    about = json.loads(stored["about"].item())
    dataset = Dataset(
        stored["inputs"],
        stored["targets"],
        about["task"],
        about["classes"],
        parts={part: stored[part] for part in about["parts"]} or None,
        fixed_parts=bool(about["parts"]),
        schema=about["schema"],
        **{name: stored[name] for name in _OPTIONAL if name in stored},
    )
    if not about["text"]:
        return dataset
    texts = json.loads(stored["texts"].tobytes())
    return text.with_embeddings(dataset, texts, about["text"], config.get("extractor"), locations)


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
    table = to_dataset(frame.assign(**{target: values}), settings)
    for remark in table.remarks:
        level = logging.WARNING if remark in table.note else logging.INFO
        logging.getLogger(__name__).log(level, remark)
    if settings.text is None:
        return table.dataset
    column, locations = find_column(settings.text, frame), Locations.from_environment()
    return text.with_embeddings(table.dataset, table.texts, column, settings.extractor, locations)


def encode(data: Any, schema: Schema, **options: Any) -> np.ndarray:
    """The features (rows, features) of a new file, frame or array, by a data set's schema.

    `options` are the fields of ReadOptions.
    """
    from simloss.data.reading import ReadOptions
    from simloss.data.schema import encode_new

    features, texts = encode_new(data, schema, ReadOptions.of(options))
    if "text" not in schema:
        return features
    return np.hstack([features, text.embed(texts, schema["text"], Locations.from_environment())])


def content_checksum(dataset: Dataset) -> str:
    """Equal for tables that differ only in how they were saved or typed."""
    columns = dataset.schema["columns"] if dataset.schema else []
    words = [dataset.classes, *([c["name"], *c.get("categories", [])] for c in columns)]
    labels = [[key(word) for word in group] for group in words]
    hasher = hashlib.sha256(json.dumps([dataset.task, dataset.inputs.shape, labels]).encode())
    hasher.update(np.nan_to_num(dataset.inputs, nan=np.inf).tobytes())
    hasher.update(dataset.targets.tobytes())
    for name, values in _further_arrays(dataset).items():
        hasher.update(name.encode() + values.tobytes())
    return hasher.hexdigest()


def _further_arrays(dataset: Dataset) -> Arrays:
    arrays = {name: getattr(dataset, name) for name in _OPTIONAL} | (dataset.parts or {})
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
    table = to_dataset(read_cells(path, options, options.roles.values()), options)
    dataset, content = table.dataset, content_checksum(table.dataset)
    about = {name: getattr(dataset, name) for name in ("task", "classes", "schema")}
    about |= {"checksum": digest([content, table.texts]) if table.texts else content}
    about |= {"remarks": table.remarks, "note": table.note, "text": options.text}
    about |= {"parts": list(dataset.parts or {})}
    arrays = {"inputs": dataset.inputs, "targets": dataset.targets, **_further_arrays(dataset)}
    texts = np.frombuffer(json.dumps(table.texts).encode(), np.uint8)
    return {**arrays, "texts": texts, "about": json.dumps(about)}
