"""From an image file of any kind to upright 8-bit pixels."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from simloss.data.images.forms import Pixels
from simloss.errors import DataError

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)
FORMATS = ("BMP", "GIF", "JPEG", "PNG", "PPM", "TIFF", "WEBP")
EXTENSIONS = frozenset(
    [".bmp", ".gif", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"]
)


def open_image(file: Path, *, on_white: bool = True) -> Image.Image:
    """The file as a grey or RGB image, turned as its EXIF says, with transparency on white."""
    try:
        with Image.open(file, formats=FORMATS) as stored:
            image = ImageOps.exif_transpose(stored)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise DataError(
            f"{file} is not a readable image ({type(error).__name__}). Repair or remove it."
        ) from error
    if image.mode.startswith("I") or image.mode == "F":
        return _to_eight_bits(image, file)
    if on_white and image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def decode(image: Image.Image, pixels: Pixels) -> np.ndarray:
    """uint8 (channels, height, width); the image is stretched to fit, never cropped."""
    image = image.resize((pixels.width, pixels.height), Image.Resampling.BILINEAR)
    image = image.convert("L" if pixels.channels == 1 else "RGB")
    return np.atleast_3d(np.asarray(image)).transpose(2, 0, 1)


def _to_eight_bits(image: Image.Image, file: Path) -> Image.Image:
    # Pillow's own conversion clips at 255, which turns a 16-bit image white.
    white = 1 if image.mode == "F" else 2**16 - 1
    values = np.asarray(image, dtype=np.float64)
    if not 0 <= values.min() <= values.max() <= white:
        raise DataError(f"{file} has values outside 0 to {white}. Save it with 8 or 16 bits.")
    return Image.fromarray(np.rint(values * 255 / white).astype(np.uint8))
