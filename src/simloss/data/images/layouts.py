"""How each published data set lays out its files; `layout` in its YAML names a reader here."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from simloss.data.dataset import Dataset
from simloss.data.fetch import unpack
from simloss.data.images.decoding import ImageSet, open_image
from simloss.data.images.folders import class_files, files_under, read_folders, subfolders
from simloss.data.images.settings import ImageSettings
from simloss.errors import DataUnavailableError
from simloss.locations import Locations

_CIFAR = ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"]


def folders(root: Path, settings: ImageSettings, locations: Locations) -> ImageSet:
    return read_folders(root)


def mpeg7(root: Path, settings: ImageSettings, locations: Locations) -> ImageSet:
    """Files named <class>-<n>, as white shapes on black."""
    files = sorted(files_under(root), key=lambda file: file.name)
    named = ((file, re.fullmatch(r"(.+)-\d+\.(?:gif|png)", file.name)) for file in files)
    stored = ImageSet.of_files({file: match[1] for file, match in named if match})

    def silhouette(row: int) -> Image.Image:
        shape = np.asarray(open_image(stored.files[row], on_white=False).convert("L")) >= 128
        frame = np.concatenate([shape[0], shape[-1], shape[:, 0], shape[:, -1]])
        if stored.files[row].stem == "rat-09" and frame.mean() > 0.5:  # published black on white
            shape = ~shape
        return Image.fromarray(shape.astype(np.uint8) * 255)

    return replace(stored, open=silhouette)


def mnist(root: Path, settings: ImageSettings, locations: Locations) -> ImageSet:
    """The whole set with its parts, or a fixed random share of each digit of both parts."""

    def read(kind: str, header: int) -> list[np.ndarray]:
        files = [root / f"{part}-{kind}-ubyte" for part in ("train", "t10k")]
        return [np.fromfile(file, np.uint8, offset=header) for file in files]

    train, test = read("labels-idx1", 8)
    digits, share = np.concatenate([train, test]), settings.share or 1
    images = np.concatenate(read("images-idx3", 16)).reshape(-1, 28, 28)
    random = np.random.RandomState(0)  # unlike Generator's, its stream is frozen across versions
    by_digit = [random.permutation(np.flatnonzero(digits == digit)) for digit in range(10)]
    rows = np.sort(np.concatenate([rows[: int(len(rows) * share + 1e-9)] for rows in by_digit]))
    parts = ["train"] * len(train) + ["test"] * len(test) if share == 1 else []
    return ImageSet([*map(str, digits[rows])], lambda n: Image.fromarray(images[rows[n]]), parts)


def cifar10(root: Path, settings: ImageSettings, locations: Locations) -> ImageSet:
    """The binary edition's six batches, or a lossless mosaic of 100 x 100 images for each."""
    batches = [*(f"data_batch_{number}" for number in range(1, 6)), "test_batch"]
    if is_binary := (root / "test_batch.bin").is_file():
        records = np.concatenate([np.fromfile(root / f"{name}.bin", np.uint8) for name in batches])
        records = records.reshape(-1, 3073)  # a label and three colour planes
        labels = [_CIFAR[number] for number in records[:, 0]]
    else:
        digits = dict(map(str.split, (root / "labels.txt").read_text().splitlines()))
        labels = [_CIFAR[int(digit)] for name in batches for digit in digits[name]]

    @cache
    def pixels() -> np.ndarray:
        if is_binary:
            return records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
        mosaics = np.array([open_image(root / f"{name}.webp") for name in batches])
        return mosaics.reshape(-1, 32, 100, 32, 3).swapaxes(1, 2).reshape(-1, 32, 32, 3)

    parts = np.repeat(["train"] * 5 + ["test"], len(labels) // 6).tolist()
    return ImageSet(labels, lambda row: Image.fromarray(pixels()[row]), parts)


def caltech101(root: Path, settings: ImageSettings, locations: Locations) -> ImageSet:
    """The 101 object classes, without the folder of clutter."""
    if inner := next(root.rglob("101_ObjectCategories.tar.gz"), None):
        root = unpack(inner, locations)
    root = next(root.rglob("101_ObjectCategories"), root)
    classes = [folder for folder in subfolders(root) if folder.name != "BACKGROUND_Google"]
    return ImageSet.of_files({file: one.name for one in classes for file in class_files(one)})


def imagenet(root: Path, settings: ImageSettings, locations: Locations) -> ImageSet:
    """The training images of the listed synsets, out of a folder of ImageNet-1k."""
    train = next(filter(Path.is_dir, [root / "ILSVRC/Data/CLS-LOC/train", root / "train", root]))
    if missing := [synset for synset in settings.synsets if not (train / synset).is_dir()]:
        raise DataUnavailableError(
            f"{train} lacks ImageNet's folder {missing[0]}. Unpack it there."
        )
    synsets = sorted(settings.synsets)
    return ImageSet.of_files({file: name for name in synsets for file in class_files(train / name)})


def masks(root: Path, settings: ImageSettings, locations: Locations) -> ImageSet:
    """The numbered photographs, without the repository's augmented copies and extras."""
    data = next(filter(Path.is_dir, [root / "experiements/data", root / "data", root]))  # sic
    files = [*sorted(data.glob("without_mask/*.jpg")), *sorted(data.glob("with_mask/*.jpg"))]
    numbered = r"without_mask/\d+|with_mask/\d+-with-mask"
    kept = [file for file in files if re.fullmatch(numbered, f"{file.parent.name}/{file.stem}")]
    return ImageSet.of_files({file: file.parent.name for file in kept})


def pen_strokes(table: Dataset, side: int = 128) -> ImageSet:
    """Pen positions x1, y1, x2, ... from 0 to 100, y upwards, joined by a white line."""

    def draw(row: int) -> Image.Image:
        across, up = side / 8 + table.inputs[row].reshape(-1, 2).T * (side - side / 4) / 100
        image = Image.new("L", (side, side))
        line = list(zip(across.tolist(), (side - up).tolist(), strict=True))
        ImageDraw.Draw(image).line(line, fill=255, width=side // 12, joint="curve")
        return image

    return ImageSet([table.classes[target] for target in table.targets], draw)
