"""The array that a view asks for: resized pixels, or an extractor's features."""

from dataclasses import dataclass

from simloss.data.dataset import View
from simloss.data.images.settings import ImageSettings
from simloss.errors import ConfigError


@dataclass(frozen=True)
class Pixels:
    channels: int
    height: int
    width: int

    @property
    def name(self) -> str:
        return f"{self.channels}x{self.height}x{self.width}px"


@dataclass(frozen=True)
class Features:
    extractor: str
    size: int = 224

    @property
    def pixels(self) -> Pixels:
        return Pixels(3, self.size, self.size)

    @property
    def name(self) -> str:
        return f"{self.extractor}-{self.size}px"


Form = Pixels | Features


def form_of(settings: ImageSettings, view: View, extractor_size: int | None = None) -> Form:
    """`extractor_size` is the resolution of a reduced copy, which the config may override."""
    if view.kind == "image":
        size = view.image_size
        if not isinstance(size, int) or size < 1:
            raise ConfigError(f"model.image_size must be a number of pixels, not {size!r}.")
        return Pixels(settings.channels, size, size)
    if settings.extractor:
        size = settings.extractor_size or extractor_size or Features.size
        return Features(settings.extractor, size)
    return Pixels(settings.channels, *settings.table_size)
