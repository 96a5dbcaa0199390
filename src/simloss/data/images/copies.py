"""Choosing the copy of a data set to use: a user's folder, the original, or a stand-in."""

import hashlib
import itertools
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from simloss.data import tabular
from simloss.data.cache import checksum, checksums, file_hash
from simloss.data.dataset import Config, View
from simloss.data.fetch import fetch, find, unpack
from simloss.data.images import layouts
from simloss.data.images.collection import Collection, Labels
from simloss.data.images.settings import Edition, ImageSettings
from simloss.errors import DataError, DataUnavailableError
from simloss.locations import Locations
from simloss.text import listing

_DECODING_VERSION = 1  # raise it when the same files would give other pixels or rows


@dataclass(frozen=True)
class Copy:
    name: str  # made from the content, so a cache can move between machines
    read: Callable[[], Collection]
    note: str = ""  # how a stand-in differs
    extractor_size: int | None = None
    remarks: tuple[str, ...] = ()


def choose(
    config: Config,
    locations: Locations,
    is_cached: Callable[[Copy], bool] = lambda copy: False,
) -> Copy:
    """The best copy on this machine, in the cache or as files; failing that, a download."""
    settings = ImageSettings.of(config, "dataset.")
    if settings.layout == "pen_strokes":
        return _drawn(config, settings, locations)
    if settings.path and settings.layout == "cifar10":
        root = settings.path
        for file in settings.files:
            batch = root / Path(file.path).name
            if file.edition == "batches" and checksum(batch, locations) != file.sha256:
                raise DataError(f"{batch} is not the official batch: its SHA-256 differs.")
        name = _name(settings, [[settings.files[0].sha256], None])
        return Copy(name, lambda: layouts.cifar10(root, settings, locations))
    if settings.path:
        return _in_folder(settings.path.absolute(), settings, locations)
    editions = itertools.groupby(settings.files, lambda file: file.edition)
    originals = [Edition(files=list(files)) for _, files in editions]
    for offer in filter(None, [*originals, settings.stand_in]):
        if all(file.sha256 for file in offer.files):
            copy = _packaged(settings, offer, locations)
            if is_cached(copy):
                return copy
        if all(find(file, locations) for file in offer.files):
            return _packaged(settings, offer, locations)
    if not originals:
        raise DataUnavailableError(
            f"{settings.title} cannot be downloaded. Set dataset.path to your own copy of it."
        )
    try:
        for file in originals[0].files:
            fetch(file, locations)
    except DataUnavailableError as error:
        advice = layouts.OWN_COPY.get(settings.layout, "")
        raise DataUnavailableError(f"{error} {advice}".rstrip()) from error
    return _packaged(settings, originals[0], locations)


def _packaged(settings: ImageSettings, edition: Edition, locations: Locations) -> Copy:
    """One archive, or several plain files of one folder."""
    files = edition.files

    @cache
    def read() -> Collection:
        paths = [fetch(file, locations) for file in files]
        for file, path in zip(files, paths, strict=True):
            if file.md5 and file_hash(path, "md5") != file.md5:
                raise DataError(
                    f"{path} is corrupt: its MD5 is not {file.md5}. Delete it and rerun."
                )
        if len(paths) > 1:
            return layouts.READERS[settings.layout](paths[0].parent, settings, locations)
        root = unpack(paths[0], locations)
        while len(inside := list(root.iterdir())) == 1 and inside[0].is_dir():
            root = inside[0]
        return layouts.READERS[edition.layout or settings.layout](root, settings, locations)

    digests = [file.sha256 or checksum(fetch(file, locations), locations) for file in files]
    if settings.layout == "cifar10":  # its copies hold the same bytes
        digests = [str(settings.files[0].sha256)]
    name = _name(settings, [digests, settings.share])
    return Copy(name, read, edition.note, edition.extractor_size)


def _in_folder(root: Path, settings: ImageSettings, locations: Locations) -> Copy:
    if not root.is_dir():
        raise DataError(f"dataset.path must be a folder of images, and {root} is no folder.")
    collection = layouts.READERS[settings.layout](root, settings, locations)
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
    content = bytes.fromhex("".join(checksums(collection.files, locations)))
    name = _name(settings, [hashlib.sha256(content).hexdigest(), asdict(labels)])
    return Copy(name, lambda: collection, remarks=tuple(remarks))


def _drawn(config: Config, settings: ImageSettings, locations: Locations) -> Copy:
    @cache
    def read() -> Collection:
        table = tabular.load(config, View(), locations)
        labels = Labels(table.classes, table.targets.tolist())
        return Collection(labels, lambda row: layouts.draw_strokes(table.inputs[row]))

    source = tabular.locate(config, View(), locations)
    return Copy(_name(settings, source.checksum), read, source.note)


def _name(settings: ImageSettings, content: object) -> str:
    digest = hashlib.sha256(json.dumps([_DECODING_VERSION, content]).encode()).hexdigest()
    return f"{settings.layout}-{digest[:20]}"
