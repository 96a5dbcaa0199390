"""Texts as the embeddings of a frozen sentence-transformers model, and the built-in sets of texts.

Only `embed` needs torch, so planning a sweep stays quick.
"""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from simloss.data.cache import Arrays, cached, checksums, digest
from simloss.data.dataset import Config, Dataset, Source, Text, View
from simloss.data.fetch import File, fetch
from simloss.data.settings import WithoutSplitColumns
from simloss.errors import ConfigError, DataError, DataUnavailableError, require
from simloss.locations import Locations

DEFAULT_EXTRACTOR = "sentence-transformers/all-MiniLM-L6-v2"
_MODEL_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]  # neither code nor pickles
# Without its vocabulary, transformers loads a model all the same, and every word is unknown to it.
_NEEDED = {
    "modules.json": ["modules.json"],
    "safetensors weights": ["*.safetensors"],
    "a vocabulary": ["tokenizer.json", "vocab.*", "*.model"],
}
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
    from simloss.data.reading import read_text_table

    settings = _Settings.of(config, "dataset.")
    found: dict[str, list[list[str]]] = {}
    for path in (fetch(file, locations) for file in settings.files):
        if path.suffix == ".json":
            found |= json.loads(path.read_bytes())
        else:
            found[path.stem] = read_text_table(path).to_numpy().tolist()
    rows = [(_PARTS[part], *row) for part in _PARTS for row in found.get(part, [])]
    names, texts, labels = zip(*rows, strict=True)
    classes, targets = np.unique(labels, return_inverse=True)
    parts = {part: np.flatnonzero(np.array(names) == part) for part in dict.fromkeys(names)}
    dataset = Dataset(np.empty((len(rows), 0)), targets, "classification", classes.tolist())
    dataset = replace(dataset, parts=parts, schema={"target": "label", "columns": []})
    return with_embeddings(dataset, list(texts), "text", settings.extractor, locations)


def describe(column: str, extractor: str | None, locations: Locations) -> Text:
    """What a schema needs to embed a column in the same way again."""
    extractor = str(extractor or DEFAULT_EXTRACTOR)
    folder = _folder(extractor, locations)
    files = sorted(file for pattern in _MODEL_FILES for file in folder.glob(pattern))
    files += sorted(file for pattern in _MODEL_FILES for file in folder.glob(f"[0-9]_*/{pattern}"))
    name = str(folder.resolve()) if Path(extractor).expanduser().is_dir() else extractor
    return {"name": column, "extractor": name, "checksum": digest(checksums(files, locations))}


def with_embeddings(
    dataset: Dataset, texts: list[str], column: str, extractor: str | None, locations: Locations
) -> Dataset:
    assert dataset.schema is not None
    text = describe(column, extractor, locations)
    inputs = np.hstack([dataset.inputs, embed(texts, text, locations)])
    return replace(dataset, inputs=inputs, schema=dataset.schema | {"text": text})


def embed(texts: list[str], text: Text, locations: Locations) -> np.ndarray:
    """(texts, features), on a GPU if there is one. The model cuts a long text at its own limit."""
    name = text["extractor"]
    if describe(text["name"], name, locations) != text:
        raise DataError(f"The files of {name} have changed since training. Train again.")

    def make() -> Arrays:
        library = require("sentence_transformers", extra="text")
        try:
            model = library.SentenceTransformer(
                str(_folder(name, locations)),
                trust_remote_code=False,
                local_files_only=True,
                model_kwargs={"use_safetensors": True},
            )
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0][:200]
            raise DataError(f"{name} cannot be loaded ({cause}). Name another model.") from error
        return {"embeddings": model.encode(texts, show_progress_bar=False)}

    stored = cached(locations.data / "features", [texts, text["checksum"]], make)
    return np.array(stored["embeddings"], np.float64)


def _folder(extractor: str, locations: Locations) -> Path:
    """A model's folder, given or from the Hugging Face hub, if loading it runs none of its code."""
    folder = Path(extractor).expanduser()
    if not folder.is_dir():
        folder = _from_hub(extractor, locations.offline)
    for part, patterns in _NEEDED.items():
        if not any(any(folder.glob(pattern)) for pattern in patterns):
            raise DataUnavailableError(
                f"{extractor} is no whole sentence-transformers model: {folder} lacks {part}. "
                f"Get all its files, or use a model like {DEFAULT_EXTRACTOR}."
            )
    modules = json.loads((folder / "modules.json").read_bytes())
    own_code = any(not module["type"].startswith("sentence_transformers.") for module in modules)
    pickles = folder.glob("*/pytorch_model.bin")
    if own_code or not all(file.with_name("model.safetensors").is_file() for file in pickles):
        raise ConfigError(
            f"dataset.extractor={extractor} needs pickled weights or code of its own, and simloss "
            f"runs neither. Use a model like {DEFAULT_EXTRACTOR}."
        )
    return folder


@cache
def _from_hub(extractor: str, offline: bool) -> Path:
    """The hub is asked once a process, since another program may have cached only some files."""
    hub = require("huggingface_hub", extra="text")
    try:
        return Path(
            hub.snapshot_download(extractor, allow_patterns=_MODEL_FILES, local_files_only=offline)
        )
    except Exception as error:  # the hub passes on the errors of whichever HTTP client it uses
        why = "SIMLOSS_OFFLINE is set" if offline else type(error).__name__
        raise DataUnavailableError(
            f"Cannot get the model {extractor}: {why}. Set dataset.extractor to a model's full "
            f"name at huggingface.co, such as {DEFAULT_EXTRACTOR}, or to its folder."
        ) from error
