"""Choosing the copy of a data set to use: a user's folder, the original, or a stand-in."""

import hashlib
import itertools
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from simloss.data.dataset import View
from simloss.data.fetch import checksum, fetch, find, unpack
from simloss.data.images import layouts
from simloss.data.images.collection import Collection, Labels
from simloss.data.images.folders import content_digest
from simloss.errors import ConfigError, DataError, DataUnavailableError, suggest
from simloss.locations import Locations
from simloss.text import listing

_DECODING_VERSION = 1  # raise it when the same files would give other pixels or rows

Files = list[dict[str, Any]]


@dataclass(frozen=True)
class Copy:
    name: str  # made from the content, so a cache can move between machines
    read: Callable[[], Collection]
    note: str = ""  # how a stand-in differs
    extractor_size: int | None = None
    remarks: tuple[str, ...] = ()


def choose(
    config: dict[str, Any],
    locations: Locations,
    is_cached: Callable[[Copy], bool] = lambda copy: False,
) -> Copy:
    """The best copy on this machine, in the cache or as files; failing that, a download."""
    if config["layout"] == "pen_strokes":
        return _drawn(config, locations)
    if config["layout"] not in layouts.READERS:
        advice = suggest(config["layout"], layouts.READERS)
        raise ConfigError(f"There is no dataset.layout '{config['layout']}'. {advice}")
    if config.get("path"):
        return _in_folder(config, locations)
    grouped = itertools.groupby(config.get("files") or [], lambda file: file.get("copy"))
    originals = [list(files) for _, files in grouped]
    offers: list[tuple[Files, dict[str, Any]]] = [(files, {}) for files in originals]
    if stand_in := config.get("stand_in"):
        offers.append((stand_in["files"], stand_in))
    for files, details in offers:
        if all(file.get("sha256") for file in files):
            copy = _packaged(config, files, details, locations)
            if is_cached(copy):
                return copy
        if all(find(file, locations) for file in files):
            return _packaged(config, files, details, locations)
    if not originals:
        raise DataUnavailableError(
            f"{config['title']} cannot be downloaded. Set dataset.path to your own copy of it."
        )
    for file in originals[0]:
        fetch(file, locations)
    return _packaged(config, originals[0], {}, locations)


def _packaged(
    config: dict[str, Any], files: Files, stand_in: dict[str, Any], locations: Locations
) -> Copy:
    """One archive, or several plain files of one folder."""

    @cache
    def read() -> Collection:
        paths = [fetch(file, locations) for file in files]
        for file, path in zip(files, paths, strict=True):
            _check_md5(file, path)
        if len(paths) > 1:
            return layouts.READERS[config["layout"]](paths[0].parent, config, locations)
        root = unpack(paths[0], locations)
        while len(inside := list(root.iterdir())) == 1 and inside[0].is_dir():
            root = inside[0]
        return layouts.READERS[stand_in.get("layout", config["layout"])](root, config, locations)

    digests = [file.get("sha256") or checksum(fetch(file, locations), locations) for file in files]
    name = _name(config, [digests, config.get("share")])
    return Copy(name, read, stand_in.get("note", ""), stand_in.get("extractor_size"))


def _in_folder(config: dict[str, Any], locations: Locations) -> Copy:
    root = Path(str(config["path"])).expanduser().absolute()
    if not root.is_dir():
        raise DataError(f"dataset.path must be a folder of images, and {root} is no folder.")
    collection = layouts.READERS[config["layout"]](root, config, locations)
    labels, skipped = collection.labels, collection.skipped
    classes = f"{len(labels.classes)} classes: {listing(labels.classes)}"
    remarks = [f"{len(labels.targets):,} images in {classes}."]
    if labels.parts:
        remarks.append(f"The parts {', '.join(labels.parts)} serve protocol.scheme=predefined.")
    if skipped:
        remarks.append(
            f"Skipped {len(skipped):,} file(s) that are no images or lie in no class's folder, "
            f"such as {skipped[0].relative_to(root)}."
        )
    name = _name(config, [content_digest(collection.files, locations), asdict(labels)])
    return Copy(name, lambda: collection, remarks=tuple(remarks))


def _drawn(config: dict[str, Any], locations: Locations) -> Copy:
    from simloss.data import tabular

    @cache
    def read() -> Collection:
        table = tabular.load(config, View(), locations)
        labels = Labels(table.classes, table.targets.tolist())
        return Collection(labels, lambda row: layouts.draw_strokes(table.inputs[row]))

    source = tabular.locate(config, View(), locations)
    return Copy(_name(config, source.checksum), read, source.note)


def _name(config: dict[str, Any], content: object) -> str:
    digest = hashlib.sha256(json.dumps([_DECODING_VERSION, content]).encode()).hexdigest()
    return f"{config['layout']}-{digest[:20]}"


def _check_md5(file: dict[str, Any], path: Path) -> None:
    """For a file whose publisher gives no SHA-256."""
    if not file.get("md5"):
        return
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False))
    if digest.hexdigest() != file["md5"]:
        raise DataError(f"{path} is corrupt: its MD5 is not {file['md5']}. Delete it and rerun.")
