"""The provider of image data sets, as images or as a table of pixels or of extracted features."""

import hashlib
from collections.abc import Iterator

import numpy as np

from simloss.data import tabular
from simloss.data.dataset import Config, Dataset, Source, View
from simloss.data.images import cache, copies, weights
from simloss.data.images.collection import Labels
from simloss.data.images.copies import Copy
from simloss.data.images.decoding import decode
from simloss.data.images.forms import Features, Form, Pixels, form_of
from simloss.data.images.human_labels import HumanLabels
from simloss.data.images.settings import ImageSettings
from simloss.locations import Locations


def locate(config: Config, view: View, locations: Locations) -> Source:
    if _is_plain_table(config, view):
        return tabular.locate(config, view, locations)
    settings = ImageSettings.of(config, "dataset.")
    copy, form, name = _resolve(config, settings, view, locations)
    labels = cache.labels(copy.name, copy.read, locations)
    notes = [copy.note or _count_note(settings, labels), _extractor_note(settings, view, form)]
    note = " ".join(filter(None, notes))
    return Source(
        checksum=hashlib.sha256(name.encode()).hexdigest(),
        task="classification",
        origin="stand-in" if note else "original",
        note=note,
        remarks=copy.remarks,
        rows=len(labels.targets),
    )


def load(config: Config, view: View, locations: Locations) -> Dataset:
    if _is_plain_table(config, view):
        return tabular.load(config, view, locations)
    settings = ImageSettings.of(config, "dataset.")
    copy, form, name = _resolve(config, settings, view, locations)
    labels = cache.labels(copy.name, copy.read, locations)
    inputs = cache.array(name, len(labels.targets), _rows(copy, form, locations), locations)
    components = None
    if isinstance(form, Features):
        inputs, components = np.array(inputs, dtype=np.float64), settings.components
    elif view.kind == "table":
        inputs = np.asarray(inputs).reshape(len(inputs), -1) / 255
    parts = {part: np.array(rows) for part, rows in (labels.parts or {}).items()}
    number = labels.classes.index
    return Dataset(
        inputs=inputs,
        targets=np.array(labels.targets, dtype=np.int64),
        task="classification",
        classes=labels.classes,
        parts=parts or None,
        components=components,
        class_map={number(old): number(new) for old, new in settings.class_map.items()} or None,
        label_sets=HumanLabels(labels.targets, locations) if settings.layout == "cifar10" else {},
    )


def _is_plain_table(config: Config, view: View) -> bool:
    return view.kind == "table" and config["layout"] == "pen_strokes"


def _resolve(
    config: Config, settings: ImageSettings, view: View, locations: Locations
) -> tuple[Copy, Form, str]:
    """The copy to use, the form wanted of it, and that array's name in the cache."""

    def stem(copy: Copy) -> str:
        return f"{copy.name}-{form_of(settings, view, copy.extractor_size).name}"

    copy = copies.choose(config, locations, lambda copy: bool(cache.names(stem(copy), locations)))
    form = form_of(settings, view, copy.extractor_size)
    if isinstance(form, Pixels):
        return copy, form, stem(copy)
    extracted = cache.names(f"{stem(copy)}-", locations)
    if len(extracted) == 1 and weights.find(form.extractor, locations) is None:
        return copy, form, extracted[0]  # cached features outlive their weights
    return copy, form, f"{stem(copy)}-{weights.digest(form.extractor, locations)[:16]}"


def _rows(copy: Copy, form: Form, locations: Locations) -> Iterator[np.ndarray]:
    """Each image in its form; a generator, so that a warm cache starts none of this."""
    collection = copy.read()
    pixels = form.pixels if isinstance(form, Features) else form
    images = (decode(collection.open(row), pixels) for row in range(len(collection.labels.targets)))
    if isinstance(form, Features):
        from simloss.data.images.extractors import extract

        yield from extract(images, form.extractor, weights.obtain(form.extractor, locations))
    else:
        yield from images


def _count_note(settings: ImageSettings, labels: Labels) -> str:
    found = {"images": len(labels.targets), "classes": len(labels.classes)}
    expected = settings.expected or found
    if found == expected or settings.share == 1:
        return ""
    return (
        f"{found['images']:,} images in {found['classes']} classes, where the original has "
        f"{expected['images']:,} in {expected['classes']}."
    )


def _extractor_note(settings: ImageSettings, view: View, form: Form) -> str:
    if view.kind != "table" or not settings.paper:
        return ""
    papers = settings.paper.extractor
    if isinstance(form, Pixels):
        return f"Pixels in place of the features of {papers}." if papers else ""
    if papers and form == Features(papers):
        return ""
    replaced = f"{papers} at {Features.size}" if papers else "the pixels"
    return f"Features of {form.extractor} at {form.size} pixels, in place of {replaced}."
