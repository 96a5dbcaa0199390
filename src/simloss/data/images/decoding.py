"""From an image file of any kind to upright 8-bit pixels."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from tqdm.contrib.concurrent import thread_map

from simloss.data.cache import Entry
from simloss.errors import DataError

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)
Image.init()
# Pillow knows the rest too, but hands them to another program or cannot decode them.
_FORMATS = [name for name in Image.ID if name not in ("BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF")]


@dataclass(frozen=True)
class ImageSet:
    """Labelled images, which are opened one at a time."""

    labels: list[str]  # each image's class
    open: Callable[[int], Image.Image]
    parts: list[str] = field(default_factory=list)  # each image's part, if the set has a split
    files: list[Path] = field(default_factory=list)  # each image's file, if it has one
    name: str = ""  # made from the content
    note: str = ""  # how a stand-in differs, or what a user should know of their folder
    extractor_size: int = 224  # smaller for a reduced copy
    fingerprints: np.ndarray | None = None  # of a user's images; equal for equal pixels

    @classmethod
    def of_files(cls, labels: dict[Path, str]) -> "ImageSet":
        files = list(labels)
        return cls(list(labels.values()), lambda row: open_image(files[row]), files=files)


def is_image(file: Path) -> bool:
    return Image.registered_extensions().get(file.suffix.lower()) in _FORMATS


def open_image(file: Path, white: float = 2**16 - 1, *, on_white: bool = True) -> Image.Image:
    """A grey or RGB image. `white` is the value that becomes 255, if the file is deeper."""
    image = _read(file)
    if image.mode[0] in "IF":  # Pillow's own conversion clips at 255
        return Image.fromarray(np.rint(np.asarray(image, float) * 255 / white).astype(np.uint8))
    if on_white and image.has_transparency_data:
        background = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(background, image.convert("RGBA"))
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def resized(image: Image.Image, channels: int, height: int, width: int) -> np.ndarray:
    """uint8 (channels, height, width); the image is stretched to fit, never cropped."""
    image = image.resize((width, height), Image.Resampling.BILINEAR)
    image = image.convert("L" if channels == 1 else "RGB")
    return np.atleast_3d(np.asarray(image)).transpose(2, 0, 1)


def survey(files: list[Path]) -> Entry:
    """Each image's `fingerprints`, which copies share, and its `white` for `open_image`.

    Deep images share one scale: the fewest bits that hold the brightest value among them.
    """
    measured = thread_map(_measure, files, desc="Checking", leave=False, disable=None, delay=2)
    fingerprints, kinds, peaks = map(np.array, zip(*measured, strict=True))
    white = np.zeros(len(files))
    for kind in set(kinds) - {"8-bit"}:
        peak = int(np.ceil(peaks[kinds == kind].max()))
        if kind == "16-bit colour" and peak < 128:
            file = files[kinds.tolist().index(kind)]  # Pillow reads only the top 8 bits
            raise DataError(f"{file} is in 16-bit colour with few bits filled. Save it with 8.")
        white[kinds == kind] = 2 ** max(peak, 1).bit_length() - 1
    return {"fingerprints": fingerprints, "white": white}


def _measure(file: Path) -> tuple[str, str, float]:
    image = _read(file)
    deep = image.mode[0] in "IF"
    values = np.asarray(image, float) if deep else np.asarray(image.convert("RGBA"))
    if not 0 <= values.min() <= values.max() < np.inf:
        raise DataError(f"{file} has negative or missing values. Save it with 8 or 16 bits.")
    fingerprint = hashlib.sha256(str(values.shape).encode() + values.tobytes()).hexdigest()[:32]
    if deep:
        return fingerprint, image.mode[0], values.max()
    return fingerprint, image.info["depth"], values[..., :3].max()


def _read(file: Path) -> Image.Image:
    """The image as it is stored, but turned as its EXIF says."""
    try:
        with Image.open(file, formats=_FORMATS) as stored:
            stored.info["depth"] = "16-bit colour" if ";16" in str(stored.tile) else "8-bit"
            return ImageOps.exif_transpose(stored)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise DataError(f"{file} is not a readable image. Repair or remove it.") from error
