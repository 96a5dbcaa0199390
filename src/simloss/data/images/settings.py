"""The keys of an image data set's YAML."""

import re
from typing import Literal

from pydantic import Field, PositiveInt, field_validator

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
    title: str = "This data set"
    layout: Layout
    path: UserPath | None = None
    files: list[File] = Field(default=[])
    stand_in: Edition | None = None
    expected: dict[str, int] | None = None  # the original's numbers of images and classes
    paper: dict[str, str] | None = None  # its `extractor`, if it used one
    channels: Literal[1, 3]
    table_size: tuple[PositiveInt, PositiveInt] = (32, 32)
    extractor: str | None = None
    extractor_size: PositiveInt | None = None
    components: PositiveInt | None = None
    share: int | float | None = Field(default=None, gt=0, le=1)  # of MNIST
    class_map: dict[str, str] = Field(default={})
    synsets: list[str] = Field(default=[])  # of ImageNet

    @field_validator("table_size", mode="before")
    @classmethod
    def _both_sides(cls, size: object) -> object:
        return size if isinstance(size, list) else [size, size]

    @field_validator("extractor")
    @classmethod
    def _is_model(cls, extractor: str) -> str:
        if not re.fullmatch(r"((\w[\w.-]*/)?\w[\w.-]*)?", extractor):
            raise ValueError(
                "must be vgg16, vgg19, moco_v3, a timm name or a Hugging Face owner/name"
            )
        return extractor.removeprefix("timm/")
