"""Choosing where an image set is read from: a user's folder, the original, or a stand-in."""

import hashlib
import itertools
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

from simloss.data import tabular
from simloss.data.cache import cached, checksum, checksums, is_cached
from simloss.data.dataset import Config, View
from simloss.data.fetch import fetch, find, unpack
from simloss.data.images.decoding import open_image, survey
from simloss.data.images.image_set import ImageSet
from simloss.data.images.layouts import READERS, draw_strokes
from simloss.data.images.settings import Edition, ImageSettings
from simloss.errors import DataError, DataUnavailableError
from simloss.locations import Locations

DECODED = "images/decoded"  # in the data folder
_DECODING_VERSION = 1  # raise it when the same files would give other pixels or rows


def find_images(config: Config, locations: Locations) -> ImageSet:
    """The best copy on this machine, as files or decoded; failing that, a download."""
    settings = ImageSettings.of(config, "dataset.")
    if settings.layout == "pen_strokes":
        source = tabular.locate(config, View(), locations)
        table = tabular.load(config, View(), locations)
        labels = [table.classes[target] for target in table.targets]
        name = _name(settings, source.checksum)
        return ImageSet(
            labels, lambda n: draw_strokes(table.inputs[n]), name=name, note=source.note
        )
    grouped = itertools.groupby(settings.files, lambda file: file.edition)
    originals = [Edition(files=list(files)) for _, files in grouped]
    if settings.path:
        return _at_path(settings.path.absolute(), originals, settings, locations)

    def is_here(edition: Edition) -> bool:
        return all(find(file, locations) for file in edition.files)

    def is_decoded(edition: Edition) -> bool:
        pinned = all(file.sha256 for file in edition.files)
        return pinned and is_cached(locations.data / DECODED, _named(edition, settings, locations))

    for editions in (originals, [settings.stand_in] if settings.stand_in else []):
        for edition in itertools.chain(filter(is_here, editions), filter(is_decoded, editions)):
            return _published(edition, settings, locations)
    if not originals:
        raise DataUnavailableError(
            f"{settings.title} cannot be downloaded. Set dataset.path to your own copy of it."
        )
    try:
        return _published(originals[0], settings, locations)
    except DataUnavailableError as error:
        advice = " Or set dataset.path to your own copy." if "path" in config else ""
        raise DataUnavailableError(f"{error}{advice}") from error


def _published(edition: Edition, settings: ImageSettings, locations: Locations) -> ImageSet:
    """One archive, or plain files of one folder, which are read only when the cache needs them."""

    @cache
    def read() -> ImageSet:
        paths = [fetch(file, locations) for file in edition.files]
        root = paths[0].parent if paths[1:] else unpack(paths[0], locations)
        while len(inside := list(root.iterdir())) == 1 and inside[0].is_dir():
            root = inside[0]
        return READERS[edition.layout or settings.layout](root, settings, locations)

    name = _named(edition, settings, locations)
    stored = cached(
        locations.data / DECODED, name, lambda: {"labels": read().labels, "parts": read().parts}
    )
    images = ImageSet(stored["labels"].tolist(), lambda n: read().open(n), stored["parts"].tolist())
    return replace(images, name=name, note=edition.note, extractor_size=edition.extractor_size)


def _at_path(
    root: Path, originals: list[Edition], settings: ImageSettings, locations: Locations
) -> ImageSet:
    if not root.is_dir():
        raise DataError(f"dataset.path must be a folder of images, and {root} is no folder.")
    if plain := next((edition.files for edition in originals if edition.files[1:]), None):
        # The set is published as plain files, so these must be the same, by their hashes.
        files = [f.model_copy(update={"path": str(root / Path(f.path).name)}) for f in plain]
        if missing := [Path(file.path).name for file in files if not find(file, locations)]:
            raise DataError(
                f"{root} has no {missing[0]}. Set dataset.path to the folder "
                f"{Path(plain[0].path).parent.name} of the binary edition; pickles are never read."
            )
        return _published(Edition(files=files), settings, locations)
    images = READERS[settings.layout](root, settings, locations)
    if (count := len(set(images.labels))) < 2:
        raise DataError(
            f"{root} has images of {count} class(es), and two or more are needed. "
            "Give each class a folder of its own, such as cats/1.jpg and dogs/1.jpg."
        )
    content = hashlib.sha256(bytes.fromhex("".join(checksums(images.files, locations)))).hexdigest()
    labelled = images.without_inputs()
    labels = {"classes": labelled.classes, "targets": labelled.targets.tolist(), "parts": None}
    if settings.layout != "folders":  # a built-in set, which stays as it was published
        return replace(images, name=_name(settings, [content, labels]))
    name = _name(settings, [content, labels, images.parts])
    found = cached(locations.data / DECODED, [name, "survey"], lambda: survey(images.files))
    return replace(
        images,
        name=name,
        open=lambda row: open_image(images.files[row], found["white"][row]),
        fingerprints=found["fingerprints"],
    )


def _named(edition: Edition, settings: ImageSettings, locations: Locations) -> str:
    # All of CIFAR-10's editions hold the same bytes, so they share the first one's name.
    files = settings.files[:1] if settings.layout == "cifar10" else edition.files
    hashes = [file.sha256 or checksum(fetch(file, locations), locations) for file in files]
    return _name(settings, [hashes, settings.share])


def _name(settings: ImageSettings, content: object) -> str:
    digest = hashlib.sha256(json.dumps([_DECODING_VERSION, content]).encode()).hexdigest()
    return f"{settings.layout}-{digest[:20]}"
