"""How each published data set lays out its files; `layout` in its YAML names a reader here."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from simloss.data.fetch import unpack
from simloss.data.images import cifar
from simloss.data.images.collection import Collection, Labels
from simloss.data.images.decoding import EXTENSIONS, open_image
from simloss.data.images.folders import files_under, from_files, read_folders, subfolders
from simloss.data.images.settings import ImageSettings
from simloss.errors import DataError, DataUnavailableError
from simloss.locations import Locations

Reader = Callable[[Path, ImageSettings, Locations], Collection]

# How a user supplies a set that cannot be downloaded.
OWN_COPY = {
    "masks": "Or set dataset.path to a clone of github.com/prajnasb/observations.",
    "caltech101": "Or set dataset.path to your 101_ObjectCategories folder.",
}


def folders(root: Path, settings: ImageSettings, locations: Locations) -> Collection:
    return read_folders(root)


def mpeg7(root: Path, settings: ImageSettings, locations: Locations) -> Collection:
    """Files named <class>-<n>, as white shapes on black."""
    files = sorted(files_under(root), key=lambda file: file.name)
    named = ((file, re.fullmatch(r"(.+)-\d+\.(?:gif|png)", file.name)) for file in files)
    stored = from_files(root, [(file, match[1], "") for file, match in named if match])

    def silhouette(row: int) -> Image.Image:
        shape = np.asarray(open_image(stored.files[row], on_white=False).convert("L")) >= 128
        frame = np.concatenate([shape[0], shape[-1], shape[:, 0], shape[:, -1]])
        # rat-09 is published as black on white.
        if stored.files[row].stem == "rat-09" and frame.mean() > 0.5:
            shape = ~shape
        return Image.fromarray(shape.astype(np.uint8) * 255)

    return replace(stored, open=silhouette)


def mnist(root: Path, settings: ImageSettings, locations: Locations) -> Collection:
    """A fixed random share of each digit, from the training and the test images together."""
    share = settings.share or 1

    def joined(kind: str, header: int) -> np.ndarray:
        files = [root / f"{part}-{kind}-ubyte" for part in ("train", "t10k")]
        return np.concatenate([np.fromfile(file, np.uint8, offset=header) for file in files])

    images, digits = joined("images-idx3", 16).reshape(-1, 28, 28), joined("labels-idx1", 8)
    random = np.random.RandomState(0)  # unlike Generator's, its stream is frozen across versions
    by_digit = [random.permutation(np.flatnonzero(digits == digit)) for digit in range(10)]
    rows = np.sort(np.concatenate([rows[: int(len(rows) * share + 1e-9)] for rows in by_digit]))
    parts = {"train": rows[:60_000].tolist(), "test": rows[60_000:].tolist()}
    labels = Labels(list("0123456789"), digits[rows].tolist(), parts if share == 1 else None)
    return Collection(labels, lambda row: Image.fromarray(images[rows[row]]))


def caltech101(root: Path, settings: ImageSettings, locations: Locations) -> Collection:
    """The 101 object classes, without the folder of clutter."""
    if inner := next(root.rglob("101_ObjectCategories.tar.gz"), None):
        root = unpack(inner, locations)
    root = next(root.rglob("101_ObjectCategories"), root)
    classes = [folder for folder in subfolders(root) if folder.name != "BACKGROUND_Google"]
    return _of_classes(root, classes)


def imagenet(root: Path, settings: ImageSettings, locations: Locations) -> Collection:
    """The training images of the listed synsets, out of a folder of ImageNet-1k."""
    places = (root / "ILSVRC/Data/CLS-LOC/train", root / "train", root)
    train = next(place for place in places if place.is_dir())
    missing = [synset for synset in settings.synsets if not (train / synset).is_dir()]
    if missing:
        raise DataUnavailableError(
            f"{train} has no folder {', '.join(missing)}. Set dataset.path to ImageNet's "
            "training images, unpacked into one folder for each synset."
        )
    return _of_classes(train, [train / synset for synset in sorted(settings.synsets)])


def cifar10(root: Path, settings: ImageSettings, locations: Locations) -> Collection:
    images, targets = cifar.read(root)
    rows = list(range(len(targets)))
    labels = Labels(
        cifar.CLASSES, targets.tolist(), {"train": rows[:50_000], "test": rows[50_000:]}
    )
    return Collection(labels, lambda row: Image.fromarray(images[row]))


def masks(root: Path, settings: ImageSettings, locations: Locations) -> Collection:
    """The numbered photographs, without the repository's augmented copies and extras."""
    data = root / "experiements" / "data"  # sic
    data = data if data.is_dir() else root
    patterns = {"without_mask": r"\d+\.jpg", "with_mask": r"\d+-with-mask\.jpg"}
    entries = [
        (file, name, "")
        for name, pattern in patterns.items()
        for file in files_under(data / name)
        if re.fullmatch(pattern, file.name)
    ]
    if len({name for _, name, _ in entries}) < 2:
        raise DataError(
            f"{data} needs with_mask/<n>-with-mask.jpg and without_mask/<n>.jpg. "
            "Set dataset.path to a checkout of github.com/prajnasb/observations."
        )
    return from_files(data, entries)


def draw_strokes(points: np.ndarray, side: int = 128) -> Image.Image:
    """Pen positions x1, y1, x2, ... from 0 to 100, y upwards, joined by a white line."""
    margin, thickness = side / 8, side // 12
    across, up = margin + points.reshape(-1, 2).T * (side - 2 * margin) / 100
    image = Image.new("L", (side, side))
    line = list(zip(across.tolist(), (side - up).tolist(), strict=True))
    ImageDraw.Draw(image).line(line, fill=255, width=thickness, joint="curve")
    return image


def _of_classes(root: Path, classes: list[Path]) -> Collection:
    files = ((file, folder.name, "") for folder in classes for file in files_under(folder))
    return from_files(root, [entry for entry in files if entry[0].suffix.lower() in EXTENSIONS])


READERS: dict[str, Reader] = {
    reader.__name__: reader
    for reader in (folders, mpeg7, mnist, caltech101, imagenet, cifar10, masks)
}
