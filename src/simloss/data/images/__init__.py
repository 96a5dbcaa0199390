"""The provider of image data sets, as images or as a table of pixels or of extracted features."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from simloss.data import tabular
from simloss.data.cache import cached, is_cached
from simloss.data.copies import separate_copies
from simloss.data.dataset import Config, Dataset, Source, View
from simloss.data.images import weights
from simloss.data.images.decoding import resized
from simloss.data.images.human_labels import HumanLabels
from simloss.data.images.settings import ImageSettings
from simloss.data.images.sources import DECODED, find_images
from simloss.errors import ConfigError
from simloss.files import safe_name
from simloss.locations import Locations
from simloss.text import listing


def locate(config: Config, view: View, locations: Locations) -> Source:
    if view.kind == "table" and config["layout"] == "pen_strokes":
        return tabular.locate(config, view, locations)
    request = _Request(config, view, locations)
    dataset, note = request.labelled()
    checksum = hashlib.sha256(request.name.encode()).hexdigest()
    source = Source(checksum, dataset.task, note=note, rows=len(dataset.targets))
    if request.images.fingerprints is not None:
        classes = dataset.classes
        summary = f"{source.rows:,} images in {len(classes)} classes: {listing(classes)}."
        if dataset.parts:
            sizes = (f"{len(rows):,} {part}" for part, rows in dataset.parts.items())
            summary += f" The folder's own parts are used: {listing(sizes)}."
        remarks = (summary, note) if note else (summary,)
        return replace(source, remarks=remarks, fixed_parts=dataset.fixed_parts)
    if note := _differences(request, dataset):
        return replace(source, origin="stand-in", note=note)
    if (share := request.settings.share or 1) < 1:
        note = f"A fixed {share:.0%} of the images."
        return replace(source, note=note, remarks=(f"{note} dataset.share=1 takes them all.",))
    return source


def load(config: Config, view: View, locations: Locations) -> Dataset:
    if view.kind == "table" and config["layout"] == "pen_strokes":
        return tabular.load(config, view, locations)
    request = _Request(config, view, locations)
    settings, (dataset, _) = request.settings, request.labelled()
    inputs = request.array()
    if request.extractor:
        dataset = replace(dataset, components=settings.components)
        inputs = np.array(inputs, dtype=np.float64)
    elif view.kind == "table":
        inputs = np.asarray(inputs).reshape(len(inputs), -1) / 255
    if settings.layout == "cifar10":
        dataset = replace(dataset, label_sets=HumanLabels(dataset.targets, locations))
    if unknown := {*settings.class_map, *settings.class_map.values()} - {*dataset.classes}:
        raise ConfigError(f"dataset.class_map names {listing(sorted(unknown))}, which is no class.")
    number = dataset.classes.index
    class_map = {number(old): number(new) for old, new in settings.class_map.items()}
    return replace(dataset, inputs=inputs, class_map=class_map or None)


class _Request:
    """An image set in the form that a model wants: resized pixels, or an extractor's features."""

    def __init__(self, config: Config, view: View, locations: Locations) -> None:
        self.view, self.locations = view, locations
        self.settings = settings = ImageSettings.of(config, "dataset.")
        self.images = find_images(config, locations)
        self.extractor = settings.extractor if view.kind == "table" else None
        self.size = settings.table_size
        if view.kind == "image":
            if not isinstance(side := view.image_size, int) or side < 1:
                raise ConfigError(f"model.image_size must be a number of pixels, not {side!r}.")
            self.size = (side, side)
        form = f"{settings.channels}x{self.size[0]}x{self.size[1]}px"
        if self.extractor:
            side = settings.extractor_size or self.images.extractor_size
            self.size, form = (side, side), f"{self.extractor}-{side}px"
        self.name = f"{self.images.name}-{form}"
        self.folder = locations.data / DECODED / self.images.name / safe_name(form)
        if self.extractor:
            version = self._weights_version(self.extractor)
            self.name, self.folder = f"{self.name}-{version}", self.folder / version

    def labelled(self) -> tuple[Dataset, str]:
        """The data set without its inputs, and its note. Built-in sets stay as published."""
        dataset = self.images.without_inputs()
        if self.images.fingerprints is None:
            return dataset, self.images.note
        dataset, note = separate_copies(dataset, self.images.fingerprints)
        return replace(
            dataset, fixed_parts=bool(dataset.parts)
        ), f"{self.images.note} {note}".strip()

    def array(self) -> np.ndarray:
        identity = [self.name, self.settings.channels]
        return cached(self.folder, identity, lambda: {"rows": self._rows()})["rows"]

    def _rows(self) -> Iterator[np.ndarray]:
        count = len(self.images.labels)
        rows = tqdm(range(count), "Preparing images", leave=False, disable=None, delay=2)
        pixels = (resized(self.images.open(n), self.settings.channels, *self.size) for n in rows)
        if not self.extractor:
            return pixels
        from simloss.data.images.extractors import extract

        return extract(pixels, self.extractor, weights.obtain(self.extractor, self.locations)[0])

    def _weights_version(self, extractor: str) -> str:
        """Cached features still serve once their weights are gone."""
        versions = [
            folder.name
            for folder in self.folder.glob("*")
            if is_cached(folder, [f"{self.name}-{folder.name}", self.settings.channels])
        ]
        if len(versions) == 1 and not weights.find(extractor, self.locations):
            return versions[0]
        return weights.version(extractor, self.locations)


def _differences(request: _Request, dataset: Dataset) -> str:
    """How a built-in set differs from the one that its paper used."""
    settings, notes = request.settings, [request.images.note]
    images, classes = len(dataset.targets), len(dataset.classes)
    expected = settings.expected if settings.share != 1 else None  # MNIST's counts are a share's
    if expected and not notes[0] and expected != {"images": images, "classes": classes}:
        notes.append(
            f"{images:,} images in {classes} classes, where the original has "
            f"{expected['images']:,} in {expected['classes']}."
        )
    if request.view.kind == "table" and settings.paper:
        ours, side, papers = request.extractor, request.size[0], settings.paper.get("extractor")
        if ours and (ours, side) != (papers, 224):
            replaced = f"{papers} at 224" if papers else "the pixels"
            notes.append(f"Features of {ours} at {side} pixels, in place of {replaced}.")
        elif papers and not ours:
            notes.append(f"Pixels in place of the features of {papers}.")
    return " ".join(filter(None, notes))
