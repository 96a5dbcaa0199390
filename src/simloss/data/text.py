"""Texts as the embeddings of a frozen sentence-transformers model, and the built-in sets of texts.

Only `embed` needs torch, so planning a sweep stays quick.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from simloss.data.cache import Entry, cached, checksums, digest
from simloss.data.dataset import Config, Dataset, Source, Text, View
from simloss.data.fetch import File, fetch, from_hub
from simloss.data.reading import read_text_table
from simloss.data.settings import WithoutSplitColumns
from simloss.errors import DataError, require
from simloss.locations import Locations

DEFAULT_EXTRACTOR = "sentence-transformers/all-MiniLM-L6-v2"
_MODEL_FILES = ("*.json", "*.txt", "*.model", "*.safetensors")  # neither code nor pickles
# Without its vocabulary, transformers loads a model all the same, and every word is unknown to it.
_NEEDED = (["modules.json"], ["*.safetensors"], ["tokenizer.json", "vocab.*", "*.model"])
_PARTS = {"train": "train", "val": "validation", "test": "test"}


class _Settings(WithoutSplitColumns):
    files: list[File]
    extractor: str | None = None


def locate(config: Config, view: View, locations: Locations) -> Source:
    settings = _Settings.of(config, "dataset.")
    files = checksums([fetch(file, locations) for file in settings.files], locations)
    extractor = describe("text", settings.extractor, locations)
    return Source(digest([files, extractor["checksum"]]), "classification")


def load(config: Config, view: View, locations: Locations) -> Dataset:
    """Rows of a text and a label, in a CSV file for each part or in one JSON file of parts."""
    settings = _Settings.of(config, "dataset.")
    found: dict[str, list[list[str]]] = {}
    for path in (fetch(file, locations) for file in settings.files):
        if path.suffix == ".json":
            found |= json.loads(path.read_bytes())
        else:
            found[path.stem] = read_text_table(path).to_numpy().tolist()
    rows = [(_PARTS[part], *row) for part in _PARTS for row in found.get(part, [])]
    parts, texts, labels = map(list, zip(*rows, strict=True))
    dataset = Dataset.of_labels(np.empty((len(rows), 0)), labels, parts)
    dataset = replace(dataset, schema={"target": "label", "columns": []})
    return with_embeddings(
        dataset, texts, describe("text", settings.extractor, locations), locations
    )


def describe(column: str, extractor: str | None, locations: Locations) -> Text:
    """What a schema needs to embed a column in the same way again."""
    extractor = str(extractor or DEFAULT_EXTRACTOR)
    folder = _folder(extractor, locations)
    files = sorted(file for pattern in _MODEL_FILES for file in folder.glob(pattern))
    files += sorted(file for pattern in _MODEL_FILES for file in folder.glob(f"[0-9]_*/{pattern}"))
    name = str(folder.resolve()) if Path(extractor).expanduser().is_dir() else extractor
    return {"name": column, "extractor": name, "checksum": digest(checksums(files, locations))}


def with_embeddings(
    dataset: Dataset, texts: list[str], text: Text, locations: Locations
) -> Dataset:
    assert dataset.schema is not None
    inputs = np.hstack([dataset.inputs, embed(texts, text, locations)])
    return replace(dataset, inputs=inputs, schema=dataset.schema | {"text": text})


def embed(texts: list[str], text: Text, locations: Locations) -> np.ndarray:
    """(texts, features), on a GPU if there is one. The model cuts a long text at its own limit."""
    name = text["extractor"]
    if describe(text["name"], name, locations) != text:
        raise DataError(f"The files of {name} have changed since training. Train again.")

    def make() -> Entry:
        model = require("sentence_transformers", extra="text").SentenceTransformer(
            str(_folder(name, locations)),
            trust_remote_code=False,
            local_files_only=True,
            model_kwargs={"use_safetensors": True},
        )
        return {"embeddings": model.encode(texts, show_progress_bar=False)}

    stored = cached(locations.data / "features", [texts, text["checksum"]], make)
    return np.array(stored["embeddings"], np.float64)


def _folder(extractor: str, locations: Locations) -> Path:
    """A model's folder, given or from the Hugging Face hub, if loading it runs none of its code."""
    folder = Path(extractor).expanduser()
    if not folder.is_dir():
        folder = from_hub(extractor, _MODEL_FILES, locations.offline, extra="text")
    if all(any(any(folder.glob(pattern)) for pattern in either) for either in _NEEDED):
        modules = json.loads((folder / "modules.json").read_bytes())
        is_stock = all(module["type"].startswith("sentence_transformers.") for module in modules)
        pickles = folder.glob("*/pytorch_model.bin")
        if is_stock and all(file.with_name("model.safetensors").is_file() for file in pickles):
            return folder
    raise DataError(
        f"{extractor} must be a sentence-transformers model with modules.json, a vocabulary and "
        f"safetensors weights, and no code of its own. Use one like {DEFAULT_EXTRACTOR}."
    )
