"""From an image file of any kind to upright 8-bit pixels."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from tqdm import tqdm

from simloss.data.cache import Arrays
from simloss.errors import DataError

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)
# Pillow knows these, but hands them to another program or cannot decode them.
_NOT_DECODED = {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF"}


def is_image(file: Path) -> bool:
    return Image.registered_extensions().get(file.suffix.lower()) in _formats()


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


def survey(files: list[Path]) -> Arrays:
    """Each image's `fingerprints`, which copies share, and its `white` for `open_image`.

    Deep images share one scale: the fewest bits that hold the brightest value among them.
    """
    with ThreadPoolExecutor(4) as pool:
        measured = pool.map(_measure, files)
        shown = tqdm(measured, "Checking images", len(files), leave=False, disable=None, delay=2)
        fingerprints, kinds, peaks = map(np.array, zip(*shown, strict=True))
    white = np.zeros(len(files))
    for kind in set(kinds) - {"8-bit"}:
        peak = int(np.ceil(peaks[kinds == kind].max()))
        if kind == "16-bit colour" and peak < 128:
            raise DataError(
                f"{files[kinds.tolist().index(kind)]} is in 16-bit colour, of which only the top 8 "
                "bits can be read, and these images leave them unfilled. Save them with 8 bits."
            )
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
        with Image.open(file, formats=_formats()) as stored:
            stored.info["depth"] = "16-bit colour" if ";16" in str(stored.tile) else "8-bit"
            return ImageOps.exif_transpose(stored)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise DataError(
            f"{file} is not a readable image ({type(error).__name__}). Repair or remove it."
        ) from error


@cache
def _formats() -> list[str]:
    Image.init()
    return [name for name in Image.ID if name not in _NOT_DECODED]
