"""Choosing where an image set is read from: a user's folder, the original, or a stand-in."""

import hashlib
import itertools
import json
from dataclasses import replace
from pathlib import Path

from simloss.data import tabular
from simloss.data.cache import cached, checksums
from simloss.data.dataset import Config, Dataset, View
from simloss.data.fetch import File, fetch, find, unpack
from simloss.data.images import layouts
from simloss.data.images.decoding import ImageSet, open_image, survey
from simloss.data.images.settings import Edition, ImageSettings
from simloss.errors import DataError, DataUnavailableError
from simloss.locations import Locations

_DECODING_VERSION = 1  # raise it when the same files would give other pixels or rows


def find_images(config: Config, locations: Locations) -> ImageSet:
    """The best copy on this machine; failing that, a download."""
    settings = ImageSettings.of(config, "dataset.")
    if settings.layout == "pen_strokes":
        source = tabular.locate(config, View(), locations)
        images = layouts.pen_strokes(tabular.load(config, View(), locations))
        return replace(images, name=_name(settings, source.checksum), note=source.note)
    if settings.path and settings.layout != "cifar10":
        return _in_folder(settings.path.absolute(), settings, locations)
    grouped = itertools.groupby(settings.files, lambda file: file.edition)
    editions = [Edition(files=list(files)) for _, files in grouped]
    if settings.path:  # CIFAR-10's binary batches, which must have their published hashes
        root, batches = settings.path.absolute(), editions[1].files
        files = [File(path=str(root / Path(f.path).name), sha256=f.sha256) for f in batches]
        return _published(Edition(files=files), settings, locations)
    for edition in filter(None, [*editions, settings.stand_in]):
        if all(find(file, locations) for file in edition.files):
            return _published(edition, settings, locations)
    if not editions:
        raise DataUnavailableError(f"Set dataset.path to your own copy of {config['name']}.")
    return _published(editions[0], settings, locations)


def _published(edition: Edition, settings: ImageSettings, locations: Locations) -> ImageSet:
    """One archive, or plain files of one folder."""
    paths = [fetch(file, locations) for file in edition.files]
    root = paths[0].parent if paths[1:] else unpack(paths[0], locations)
    while len(inside := list(root.iterdir())) == 1 and inside[0].is_dir():
        root = inside[0]
    images = getattr(layouts, edition.layout or settings.layout)(root, settings, locations)
    hashes = checksums(paths, locations)
    if settings.layout == "cifar10":  # its editions hold the same bytes, and so share one name
        hashes = [settings.files[0].sha256]
    name = _name(settings, [hashes, settings.share])
    return replace(images, name=name, note=edition.note, extractor_size=edition.extractor_size)


def _in_folder(root: Path, settings: ImageSettings, locations: Locations) -> ImageSet:
    advice = f"{root} must be a folder with a folder of images for each class."
    if not root.is_dir():
        raise DataError(advice)
    images = getattr(layouts, settings.layout)(root, settings, locations)
    if len(set(images.labels)) < 2:
        raise DataError(advice)
    content = hashlib.sha256(bytes.fromhex("".join(checksums(images.files, locations)))).hexdigest()
    labelled = Dataset.of_labels(None, images.labels, [])
    labels = {"classes": labelled.classes, "targets": labelled.targets.tolist(), "parts": None}
    if settings.layout != "folders":  # a built-in set, which stays as it was published
        return replace(images, name=_name(settings, [content, labels]))
    name = _name(settings, [content, labels, images.parts])
    found = cached(locations.data / "images/decoded", name, lambda: survey(images.files))
    images = replace(images, name=name, fingerprints=found["fingerprints"])
    return replace(images, open=lambda row: open_image(images.files[row], found["white"][row]))


def _name(settings: ImageSettings, content: object) -> str:
    digest = hashlib.sha256(json.dumps([_DECODING_VERSION, content]).encode()).hexdigest()
    return f"{settings.layout}-{digest[:20]}"
