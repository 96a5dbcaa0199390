"""The keys of an image data set's YAML."""

from typing import Literal

from pydantic import Field, PositiveInt

from simloss.data.fetch import File
from simloss.data.settings import OpenSettings, UserPath, WithoutSplitColumns

Layout = Literal[
    "folders", "mpeg7", "mnist", "caltech101", "imagenet", "cifar10", "masks", "pen_strokes"
]


class Edition(OpenSettings):
    """Files that hold the images: the original's, or a stand-in's."""

    files: list[File] = Field(default=[])
    layout: Layout | None = None  # by default the original's
    note: str = ""
    extractor_size: int = 224


class ImageSettings(WithoutSplitColumns):
    layout: Layout
    path: UserPath | None = None
    files: list[File] = Field(default=[])
    stand_in: Edition | None = None
    expected: dict[str, int] | None = None  # the original's numbers of images and classes
    paper: dict[str, str] | None = None  # its `extractor`, if it used one
    channels: Literal[1, 3]
    table_size: PositiveInt | tuple[PositiveInt, PositiveInt] = 32
    extractor: str = Field(default="", pattern=r"^((\w[\w.-]*/)?\w[\w.-]*)?$")
    extractor_size: PositiveInt | None = None
    components: PositiveInt | None = None
    share: int | float | None = Field(default=None, gt=0, le=1)  # of MNIST
    class_map: dict[str, str] = Field(default={})
    synsets: list[str] = Field(default=[])  # of ImageNet
