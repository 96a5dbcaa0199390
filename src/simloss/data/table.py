"""The provider of a user's table, and the same for a data frame and for new rows."""

import hashlib
import json
import logging
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simloss.config.spec import Task
from simloss.data import schema as schemas
from simloss.data import text
from simloss.data.cache import Entry, cached, checksums, digest
from simloss.data.dataset import Config, Dataset, Schema, Source, View
from simloss.data.own_table import to_dataset
from simloss.data.reading import check_file, read_cells
from simloss.data.reading.options import ReadOptions, TableOptions
from simloss.data.reading.values import parse_columns
from simloss.data.settings import UserPath
from simloss.data.words import find_column, key
from simloss.errors import DataError
from simloss.locations import Locations
from simloss.text import listing

_log = logging.getLogger(__name__)


class _Settings(TableOptions):
    path: UserPath


def locate(config: Config, view: View, locations: Locations) -> Source:
    options, stored = _parsed(config, locations)
    rows, features = stored["inputs"].shape
    source = Source(stored["checksum"], stored["task"], note=stored["note"], rows=rows)
    source = replace(source, remarks=tuple(stored["remarks"]), fixed_parts=stored["fixed_parts"])
    if not options.text:
        return replace(source, features=features)
    column = text.describe(options.text, options.extractor, locations)
    return replace(source, checksum=digest([source.checksum, column["checksum"]]))


def load(config: Config, view: View, locations: Locations) -> Dataset:
    options, stored = _parsed(config, locations)
    stored["parts"] = {part: stored[part] for part in stored["parts"]} or None
    dataset = Dataset(**{field.name: stored[field.name] for field in fields(Dataset)})
    return _with_texts(dataset, stored["texts"], options, locations)


def from_frame(features: Any, targets: Any, task: Task | None = None, **options: Any) -> Dataset:
    """A data set from a data frame or an array (rows, columns) and one target for each row.

    `options` are those of dataset=table, such as `drop`, `positive` and `group`.
    """
    frame = schemas.as_frame(features)
    if np.shape(targets) not in ((len(frame),), (len(frame), 1)):
        raise DataError(f"The targets need the shape ({len(frame)},), not {np.shape(targets)}.")
    if isinstance(features, pd.DataFrame) and isinstance(targets, pd.Series | pd.DataFrame):
        ours, theirs = features.index, targets.index
        if not ours.equals(theirs) and ours.is_unique and set(ours) == set(theirs):
            raise DataError("The targets are in another order. Pass targets.loc[features.index].")
    target = "target"
    while target in frame:
        target += "_"
    options = {"categorical": list(frame.select_dtypes("category")), **options}
    settings = TableOptions.of(options | {"target": target, "task": task})
    frame[target] = pd.DataFrame(targets).iloc[:, 0].set_axis(frame.index)
    dataset, texts, remarks, note = to_dataset(frame, settings)
    for remark in remarks:
        _log.log(logging.WARNING if remark in note else logging.INFO, remark)
    return _with_texts(dataset, texts, settings, Locations.from_environment())


def encode(data: Any, schema: Schema, **options: Any) -> np.ndarray:
    """The features (rows, features) of a new file, frame or array, by a data set's schema.

    `options` are the fields of ReadOptions.
    """
    frame = _new_rows(data, schema, ReadOptions.of(options))
    for column in schema["columns"]:
        name, unit = column["name"], frame.attrs["units"].get(column["name"], "")
        cells = frame[name].dropna()
        if "categories" in column:
            places = schemas.codes(cells, column["categories"], schema.get("match_case", False))
            if unseen := listing(cells[places < 0].unique()):
                _log.warning(f"Warning: column '{name}' has {unseen}, new and so read as a gap.")
        elif len(cells) and cells.dtype.kind == "f" and column.get("unit", unit) != unit:
            raise DataError(
                f"Column '{name}' has {unit or 'no unit'} in its cells, and in training it had "
                f"{column['unit'] or 'no unit'}. Convert the numbers, and write them that way."
            )
    features = schemas.features(frame, schema)
    if "text" not in schema:
        return features
    texts = frame[schema["text"]["name"]].fillna("").tolist()
    return np.hstack([features, text.embed(texts, schema["text"], Locations.from_environment())])


def content_checksum(dataset: Dataset) -> str:
    """Equal for tables that differ only in how they were saved or typed."""
    columns = dataset.schema["columns"] if dataset.schema else []
    words = [dataset.classes, *([c["name"], *c.get("categories", [])] for c in columns)]
    labels = [[key(word) for word in group] for group in words]
    hasher = hashlib.sha256(json.dumps([dataset.task, dataset.inputs.shape, labels]).encode())
    hasher.update(np.nan_to_num(dataset.inputs, nan=np.inf).tobytes())
    hasher.update(dataset.targets.tobytes())
    further = {n: getattr(dataset, n) for n in ("groups", "times", "originals", "noisy_targets")}
    for name, values in (further | (dataset.parts or {})).items():
        if values is not None:
            hasher.update(name.encode() + values.tobytes())
    return hasher.hexdigest()


def _parsed(config: Config, locations: Locations) -> tuple[TableOptions, Entry]:
    """The cached result of parsing this file, with these options, by this code."""
    given = {k: v for k, v in config.items() if k in _Settings.model_fields and v != "???"}
    options = _Settings.of(given, "dataset.")

    def parse() -> Entry:
        cells = read_cells(options.path, options, options.roles.values())
        dataset, texts, remarks, note = to_dataset(cells, options)
        content, parts = content_checksum(dataset), dataset.parts or {}
        about: Entry = {"checksum": digest([content, texts]) if texts else content, "note": note}
        about |= {"parts": list(parts), "texts": texts, "remarks": remarks}
        return vars(dataset) | parts | about

    check_file(options.path)
    code = sorted(Path(__file__).parent.rglob("*.py"))
    identity = [checksums([options.path], locations), given, checksums(code, locations)]
    return options, cached(locations.data / "tables", identity, parse)


def _with_texts(
    dataset: Dataset, texts: list[str], options: TableOptions, locations: Locations
) -> Dataset:
    if not options.text:
        return dataset
    column = text.describe(options.text, options.extractor, locations)
    return text.with_embeddings(dataset, texts, column, locations)


def _new_rows(data: Any, schema: Schema, options: ReadOptions) -> pd.DataFrame:
    """The columns that the schema needs, parsed and under its names."""
    texts = [schema["text"]["name"]] if "text" in schema else []
    needed = [*(column["name"] for column in schema["columns"]), *texts]
    options = options.model_copy(update={"missing": [*options.missing, *schema.get("missing", [])]})
    if isinstance(data, str | Path):
        frame = read_cells(Path(data), options, needed, one_column=len(needed) == 1)
        for note in frame.attrs.get("notes", []):
            _log.warning(note)
        if len(before := frame.index[:-1][np.diff(frame.index) > 1]):
            _log.warning(f"Warning: row {before[0] + 1} has no data, so it gets no prediction.")
    else:
        frame = schemas.as_frame(data)
    order = schema.get("order", needed)
    if list(frame) == [f"column_{n}" for n in range(1, len(order) + 1)]:
        frame = frame.set_axis(order, axis=1)
    frame = frame.rename(columns={find_column(name, frame): name for name in needed})
    numeric = {column["name"] for column in schema["columns"] if "categories" not in column}
    return parse_columns(frame, options, [name for name in frame if name not in numeric], texts)
