import shutil
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from simloss.data.dataset import View, load, locate
from simloss.errors import ConfigError, DataError

IMAGES = View("image", 4)


@pytest.fixture
def folder(config, pets):
    return config("image_folder", path=str(pets))


def test_classes_come_from_folders_in_alphabetical_order(folder, locations):
    dataset = load(folder, IMAGES, locations)
    assert dataset.classes == ["cat", "dog"]
    assert dataset.targets.tolist() == [0, 0, 1, 1, 1]
    assert dataset.inputs.shape == (5, 3, 4, 4)
    assert dataset.inputs.dtype == np.uint8
    assert dataset.inputs[4, :, 0, 0].tolist() == [0, 2, 255]
    assert dataset.parts is None
    assert locate(folder, IMAGES, locations).origin == "original"


def test_a_table_is_the_pixels_between_zero_and_one(folder, locations):
    table = load(folder | {"table_size": [1, 2]}, View(), locations).inputs
    assert table.dtype == np.float64
    assert table[0].tolist() == [1, 1, 0, 0, 0, 0]


def test_one_channel_turns_colours_grey(folder, locations):
    images = load(folder | {"channels": 1}, IMAGES, locations).inputs
    assert images.shape == (5, 1, 4, 4)
    assert images[0, 0, 0, 0] == round(0.299 * 255)


@pytest.mark.parametrize(
    ("name", "mode", "colour", "expected"),
    [
        ("grey.png", "L", 90, (90, 90, 90)),
        ("bilevel.bmp", "1", 1, (255, 255, 255)),
        ("palette.gif", "P", (10, 200, 30), (10, 200, 30)),
        ("clear.png", "RGBA", (0, 0, 0, 0), (255, 255, 255)),
        ("half.png", "RGBA", (255, 0, 0, 128), (255, 127, 127)),
        ("grey_alpha.png", "LA", (40, 255), (40, 40, 40)),
        ("cyan.jpg", "CMYK", (255, 0, 0, 0), (0, 255, 255)),
        ("deep.png", "I;16", 257 * 100, (100, 100, 100)),
        ("float.tif", "F", 0.2, (51, 51, 51)),
        ("LOUD.JPEG", "RGB", (200, 100, 50), (200, 100, 50)),
        ("nested/more.webp", "RGB", (200, 100, 50), (200, 100, 50)),
    ],
)
def test_every_kind_of_image_becomes_rgb(
    folder, pets, draw, locations, name, mode, colour, expected
):
    draw(pets / "zebra" / name, colour, size=(31, 7), mode=mode)
    image = load(folder, IMAGES, locations).inputs[-1]
    assert np.abs(image.transpose(1, 2, 0) - np.array(expected)).max() <= 2


def test_exif_rotation_is_applied(folder, pets, draw, locations):
    white_left = np.zeros((16, 32), np.uint8)
    white_left[:, :16] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # shown after a quarter turn clockwise
    draw(pets / "zebra" / "turned.jpg", white_left, exif=exif)
    image = load(folder, IMAGES, locations).inputs[-1, 0]
    assert image[0].min() > 240
    assert image[-1].max() < 15


def test_stray_files_change_nothing_and_are_reported(folder, pets, locations):
    before = locate(folder, IMAGES, locations)
    for stray in [".DS_Store", "cat/._0.png", "cat/Thumbs.db", "dog/notes.txt", "__MACOSX/a.png"]:
        (pets / stray).parent.mkdir(exist_ok=True)
        (pets / stray).write_text("no image")
    (pets / "empty").mkdir()
    after = locate(folder, IMAGES, locations)
    assert after.checksum == before.checksum
    assert "Skipped 1 file" in after.remarks[-1]
    assert "notes.txt" in after.remarks[-1]


@pytest.mark.parametrize("kept", [0, 0.6])
def test_an_unreadable_image_is_named_and_nothing_is_cached(folder, pets, draw, locations, kept):
    noise = np.random.default_rng(0).integers(256, size=(64, 64), dtype=np.uint8)
    file = draw(pets / "dog" / "broken.jpg", noise)
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    with pytest.raises(DataError, match=r"broken\.jpg is not a readable image"):
        load(folder, IMAGES, locations)
    assert not list(locations.data.rglob("*.npy"))


def test_the_checksum_follows_the_content_and_not_the_place(folder, pets, draw, locations):
    first = locate(folder, IMAGES, locations).checksum
    load(folder, IMAGES, locations)
    moved = shutil.copytree(pets, pets.with_name("elsewhere"))
    assert locate(folder | {"path": str(moved)}, IMAGES, locations).checksum == first
    draw(pets / "cat" / "0.png", (9, 9, 9))
    edited = locate(folder, IMAGES, locations).checksum
    assert load(folder, IMAGES, locations).inputs[0].max() == 9
    (pets / "dog" / "0.png").rename(pets / "cat" / "2.png")  # the same order, another label
    assert len({first, edited, locate(folder, IMAGES, locations).checksum}) == 3


def test_images_are_decoded_once(folder, locations, monkeypatch):
    first = load(folder, IMAGES, locations).inputs
    monkeypatch.setattr(Image, "open", lambda *_, **__: pytest.fail("decoded again"))
    assert np.array_equal(load(folder, IMAGES, locations).inputs, first)


def test_the_set_is_never_whole_in_memory(folder, pets, locations):
    for number in range(60):
        shutil.copy(pets / "cat" / "0.png", pets / "cat" / f"copy{number}.png")
    load(folder, IMAGES, locations)  # so that no import is counted
    tracemalloc.start()
    images = load(folder, View("image", 256), locations).inputs
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert isinstance(images, np.memmap)
    assert peak < images.nbytes / 5


def test_a_damaged_cache_file_is_made_again(folder, locations):
    first = load(folder, IMAGES, locations)
    pixels = np.array(first.inputs)
    (array,), (labels,) = locations.data.rglob("*.npy"), locations.data.rglob("*.json")
    whole = array.read_bytes()
    array.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    labels.write_text(labels.read_text().replace('"targets": [0', '"targets": [1'))
    again = load(folder, IMAGES, locations)
    assert (again.inputs == pixels).all() and (again.targets == first.targets).all()
    array.with_suffix(".npy.sha256").unlink()
    array.write_bytes(whole[:-9])
    assert (load(folder, IMAGES, locations).inputs == pixels).all()


@pytest.mark.parametrize(
    ("names", "parts"),
    [
        (["train", "test"], {"test": 0, "train": 5}),
        (["train", "val"], {"train": 0, "test": 5}),
        (["Training", "Testing"], {"test": 0, "train": 5}),
        (["seg_train", "valid", "test_set"], {"train": 0, "test": 5, "validation": 10}),
        (["train", "val", "test"], {"test": 0, "train": 5, "validation": 10}),
    ],
)
def test_train_and_test_folders_are_parts_not_classes(
    config, pets, tmp_path, locations, names, parts
):
    for name in names:
        shutil.copytree(pets, tmp_path / "split" / name)
    dataset = load(config("image_folder", path=tmp_path / "split"), IMAGES, locations)
    assert dataset.classes == ["cat", "dog"]
    found = {part: rows.tolist() for part, rows in dataset.parts.items()}
    assert found == {part: list(range(first, first + 5)) for part, first in parts.items()}


def test_a_folder_without_classes_says_what_is_expected(folder, pets, locations):
    with pytest.raises(DataError, match="folder of its own"):
        locate(folder | {"path": pets / "cat"}, IMAGES, locations)
    with pytest.raises(DataError, match="is no folder"):
        locate(folder | {"path": pets / "nowhere"}, IMAGES, locations)


@pytest.mark.parametrize(
    "setting", [{"channels": 4}, {"table_size": 0}, {"layout": "folder"}, {"extractor": "a/b"}]
)
def test_a_bad_setting_is_named(folder, locations, setting):
    with pytest.raises(ConfigError, match=f"dataset.{next(iter(setting))}"):
        locate(folder | setting, View(), locations)
