"""The provider of image data sets, as images or as a table of pixels or of extracted features."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from tqdm import tqdm

from simloss.data import tabular
from simloss.data.cache import cached, checksums
from simloss.data.copies import separate_copies
from simloss.data.dataset import Config, Dataset, Source, View
from simloss.data.images import weights
from simloss.data.images.decoding import resized
from simloss.data.images.human_labels import cifar10_worst_labels
from simloss.data.images.settings import ImageSettings
from simloss.data.images.sources import find_images
from simloss.errors import ConfigError
from simloss.locations import Locations
from simloss.text import listing


def locate(config: Config, view: View, locations: Locations) -> Source:
    if view.kind == "table" and config["layout"] == "pen_strokes":
        return tabular.locate(config, view, locations)
    request = _Request(config, view, locations)
    dataset, note, share = request.dataset, request.note, request.settings.share or 1
    source = Source(request.checksum, dataset.task, rows=len(dataset.targets))
    if request.images.fingerprints is not None:
        summary = f"{source.rows:,} images of {listing(dataset.classes)}. {note}".strip()
        return replace(source, note=note, remarks=(summary,), fixed_parts=dataset.fixed_parts)
    if note := request.differences(view):
        return replace(source, origin="stand-in", note=note)
    note = f"A fixed {share:.0%} of the images." if share < 1 else ""
    return replace(source, note=note, remarks=(note,) if note else ())


def load(config: Config, view: View, locations: Locations) -> Dataset:
    if view.kind == "table" and config["layout"] == "pen_strokes":
        return tabular.load(config, view, locations)
    request = _Request(config, view, locations)
    settings, dataset = request.settings, request.dataset
    folder, identity = locations.data / "images/decoded", [request.checksum, settings.channels]
    inputs = cached(folder, identity, lambda: {"rows": request.rows()})["rows"]
    if request.extractor:
        dataset = replace(dataset, components=settings.components)
        inputs = np.array(inputs, dtype=np.float64)
    elif view.kind == "table":
        inputs = np.asarray(inputs).reshape(len(inputs), -1) / 255
    if settings.layout == "cifar10":
        worst = partial(cifar10_worst_labels, dataset.targets, locations)
        dataset = replace(dataset, label_sets={"worst": worst})
    if unknown := {*settings.class_map, *settings.class_map.values()} - {*dataset.classes}:
        raise ConfigError(f"dataset.class_map names {listing(sorted(unknown))}, which is no class.")
    number = dataset.classes.index
    class_map = {number(old): number(new) for old, new in settings.class_map.items()}
    return replace(dataset, inputs=inputs, class_map=class_map or None)


class _Request:
    """An image set in the form that a model wants: resized pixels, or an extractor's features."""

    def __init__(self, config: Config, view: View, locations: Locations) -> None:
        self.settings = settings = ImageSettings.of(config, "dataset.")
        self.images = images = find_images(config, locations)
        self.dataset, self.note = Dataset.of_labels(None, images.labels, images.parts), images.note
        if images.fingerprints is not None:  # built-in sets stay as published
            dataset = replace(self.dataset, fixed_parts=bool(images.parts))
            self.dataset, copies = separate_copies(dataset, images.fingerprints)
            self.note = f"{images.note} {copies}".strip()
        self.extractor = settings.extractor.removeprefix("timm/") if view.kind == "table" else ""
        size = settings.table_size if view.kind == "table" else view.image_size
        if not isinstance(size, int | tuple) or np.min(size) < 1:
            raise ConfigError(f"model.image_size must be a number of pixels, not {size!r}.")
        self.size = size if isinstance(size, tuple) else (size, size)
        form = f"{settings.channels}x{self.size[0]}x{self.size[1]}px"
        if self.extractor:
            side = settings.extractor_size or images.extractor_size
            self.size, self.weights = (side, side), weights.obtain(self.extractor, locations)
            version = "".join(digest[:16] for digest in checksums(self.weights, locations))
            form = f"{self.extractor}-{side}px-{version}"
        self.checksum = hashlib.sha256(f"{images.name}-{form}".encode()).hexdigest()

    def rows(self) -> Iterator[np.ndarray]:
        rows = tqdm(
            range(len(self.images.labels)), "Preparing images", leave=False, disable=None, delay=2
        )
        pixels = (resized(self.images.open(n), self.settings.channels, *self.size) for n in rows)
        if not self.extractor:
            return pixels
        from simloss.data.images.extractors import extract

        return extract(pixels, self.extractor, self.weights[0])

    def differences(self, view: View) -> str:
        """How a built-in set differs from the one that its paper used."""
        settings, notes = self.settings, [self.note]
        images, classes = len(self.dataset.targets), len(self.dataset.classes)
        expected = settings.expected if settings.share != 1 else None  # MNIST's are a share's
        if expected and not self.note and expected != {"images": images, "classes": classes}:
            notes.append(
                f"{images:,} images in {classes} classes, where the original has "
                f"{expected['images']:,} in {expected['classes']}."
            )
        if view.kind == "table" and settings.paper:
            ours, side, papers = self.extractor, self.size[0], settings.paper.get("extractor")
            if ours and (ours, side) != (papers, 224):
                replaced = f"{papers} at 224" if papers else "the pixels"
                notes.append(f"Features of {ours} at {side} pixels, in place of {replaced}.")
            elif papers and not ours:
                notes.append(f"Pixels in place of the features of {papers}.")
        return " ".join(filter(None, notes))
