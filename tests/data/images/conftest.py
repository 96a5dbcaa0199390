import hashlib
import shutil

import numpy as np
import pytest
from PIL import Image


@pytest.fixture(autouse=True)
def no_weights_from_this_machine(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))


@pytest.fixture
def draw():
    """Save an image of one colour, or of the given pixels."""

    def save(file, content=(0, 0, 0), size=(8, 8), mode="RGB", **options):
        file.parent.mkdir(parents=True, exist_ok=True)
        is_pixels = isinstance(content, np.ndarray)
        image = Image.fromarray(content) if is_pixels else Image.new(mode, size, content)
        image.save(file, **options)
        return file

    return save


@pytest.fixture
def pets(tmp_path, draw):
    """Three red cats and three blue dogs."""
    for number in range(3):
        draw(tmp_path / "pets" / "cat" / f"{number}.png", (255, 0, number))
        draw(tmp_path / "pets" / "dog" / f"{number}.png", (0, number, 255))
    return tmp_path / "pets"


@pytest.fixture
def archive(locations):
    """Pack a folder to where a YAML's file entry points; returns that entry with the new hash."""

    def pack(folder, file):
        target = locations.data / file["path"]
        target.parent.mkdir(parents=True, exist_ok=True)
        kind = "zip" if target.suffix == ".zip" else "gztar"
        shutil.move(
            shutil.make_archive(f"{folder}-packed", kind, folder.parent, folder.name), target
        )
        return file | {"sha256": hashlib.sha256(target.read_bytes()).hexdigest(), "md5": None}

    return pack
