import shutil
import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from simloss.data.dataset import View, load, locate
from simloss.errors import ConfigError, DataError
from simloss.protocols.schemes import make_splits

IMAGES = View("image", 4)


@pytest.fixture
def folder(built_in, pets):
    return built_in("image_folder", path=str(pets))


def test_classes_come_from_folders_in_alphabetical_order(folder, locations):
    dataset = load(folder, IMAGES, locations)
    assert dataset.classes == ["cat", "dog"]
    assert dataset.targets.tolist() == [0, 0, 0, 1, 1, 1]
    assert dataset.inputs.shape == (6, 3, 4, 4)
    assert dataset.inputs.dtype == np.uint8
    assert dataset.inputs[5, :, 0, 0].tolist() == [0, 2, 255]
    assert dataset.parts is None
    assert locate(folder, IMAGES, locations).origin == "original"


def test_a_table_is_the_pixels_between_zero_and_one(folder, locations):
    table = load(folder | {"table_size": [1, 2]}, View(), locations).inputs
    assert table.dtype == np.float64
    assert table[0].tolist() == [1, 1, 0, 0, 0, 0]


def test_one_channel_turns_colours_grey(folder, locations):
    images = load(folder | {"channels": 1}, IMAGES, locations).inputs
    assert images.shape == (6, 1, 4, 4)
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
        ("deep.png", "I;16", 257 * 200, (200, 200, 200)),
        ("float.tif", "F", 0.2, (51, 51, 51)),
        ("saved.jfif", "RGB", (200, 100, 50), (200, 100, 50)),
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
    assert "1 file" in after.note and "notes.txt" in after.note
    assert after.origin == "original"


@pytest.mark.parametrize("kept", [0, 0.6])
def test_an_unreadable_image_is_named_before_training(folder, pets, draw, locations, kept):
    noise = np.random.default_rng(0).integers(256, size=(64, 64), dtype=np.uint8)
    file = draw(pets / "dog" / "broken.jpg", noise)
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    with pytest.raises(DataError, match=r"broken\.jpg is not a readable image"):
        locate(folder, IMAGES, locations)


def test_the_checksum_follows_the_content_and_not_the_place(folder, pets, draw, locations):
    first = locate(folder, IMAGES, locations).checksum
    load(folder, IMAGES, locations)
    moved = shutil.copytree(pets, pets.with_name("elsewhere"))
    assert locate(folder | {"path": str(moved)}, IMAGES, locations).checksum == first
    draw(pets / "cat" / "0.png", (9, 9, 9))
    edited = locate(folder, IMAGES, locations).checksum
    assert load(folder, IMAGES, locations).inputs[0].max() == 9
    (pets / "dog" / "0.png").rename(pets / "cat" / "3.png")  # the same order, another label
    assert len({first, edited, locate(folder, IMAGES, locations).checksum}) == 3


def test_images_are_decoded_once(folder, locations, monkeypatch):
    first = load(folder, IMAGES, locations).inputs
    monkeypatch.setattr(Image, "open", lambda *_, **__: pytest.fail("decoded again"))
    assert np.array_equal(load(folder, IMAGES, locations).inputs, first)


@pytest.mark.parametrize(
    ("names", "parts"),
    [
        (["train", "test"], {"test": 0, "train": 5}),
        (["train", "val"], {"train": 0, "test": 5}),
        (["Training", "Testing"], {"test": 0, "train": 5}),
        (["seg_train", "valid", "test_set"], {"train": 0, "test": 5, "validation": 10}),
        (["train", "val", "test1"], {"test": 0, "train": 5, "validation": 10}),
    ],
)
def test_train_and_test_folders_are_parts_not_classes(
    built_in, draw, tmp_path, locations, names, parts
):
    for shade, name in enumerate(names):
        for number, pet in enumerate(["cat", "cat", "dog", "dog", "dog"]):
            label = pet.title() if shade else pet
            draw(tmp_path / "split" / name / label / f"{number}.png", (shade, number, 0))
    dataset = load(built_in("image_folder", path=tmp_path / "split"), IMAGES, locations)
    assert dataset.classes == ["cat", "dog"]
    found = {part: rows.tolist() for part, rows in dataset.parts.items()}
    assert found == {part: list(range(first, first + 5)) for part, first in parts.items()}


def test_a_folder_without_classes_says_what_is_expected(folder, pets, locations):
    with pytest.raises(DataError, match="each class"):
        locate(folder | {"path": pets / "cat"}, IMAGES, locations)
    with pytest.raises(DataError, match="must be a folder"):
        locate(folder | {"path": pets / "nowhere"}, IMAGES, locations)


@pytest.mark.parametrize(
    "setting", [{"channels": 4}, {"table_size": 0}, {"layout": "folder"}, {"extractor": "../b"}]
)
def test_a_bad_setting_is_named(folder, locations, setting):
    with pytest.raises(ConfigError, match=f"dataset.{next(iter(setting))}"):
        locate(folder | setting, View(), locations)


@pytest.fixture
def trees(built_in, draw, tmp_path):
    """Write `count` images of noise for each of three classes, at a pattern with {tree} and {n}."""
    random = np.random.default_rng(0)

    def write(pattern, count=24, low=0, high=256, dtype=np.uint8):
        for tree in ["ash", "elm", "oak"]:
            for n in range(count):
                pixels = random.integers(low, high, (4, 4), dtype)
                draw(tmp_path / "trees" / pattern.format(tree=tree, n=n), pixels)
        return built_in("image_folder", path=tmp_path / "trees")

    return write


@pytest.mark.parametrize("held_out", ["val/images/{tree}{n}.png", "test/{tree}{n}.png"])
def test_an_unlabelled_part_is_refused_by_name(trees, locations, held_out):
    trees("train/{tree}/{n}.png", 3)
    with pytest.raises(DataError, match=f"trees.{held_out.partition('/')[0]} has no"):
        locate(trees(held_out, 3), IMAGES, locations)


def test_trains_may_be_a_class_but_a_part_never_is(trees, locations):
    trees("bullet_train/{tree}{n}.png", 1)
    with pytest.raises(DataError, match="no folder of a class"):
        locate(trees("test_tube/{tree}{n}.png", 1), IMAGES, locations)
    folder = trees("car/{tree}{n}.png", 1)
    assert load(folder, IMAGES, locations).classes == ["bullet_train", "car", "test_tube"]
    with pytest.raises(DataError, match="car is no part"):
        locate(trees("bullet_train/{tree}/{n}.png", 1), IMAGES, locations)


def test_a_class_of_unreadable_files_is_not_lost(folder, pets, locations):
    (pets / "fox").mkdir()
    (pets / "fox" / "1.dcm").write_bytes(bytes(9))
    with pytest.raises(DataError, match=r"fox .* 1\.dcm"):
        locate(folder, IMAGES, locations)


def test_twelve_bit_images_equal_their_eight_bit_twins(trees, draw, locations):
    folder = trees("{tree}/{n}.tif", 3, 1935, 2175, np.uint16)
    draw(folder["path"] / "oak" / "dark.tif", np.full((4, 4), 160, np.uint16))
    twins = [np.array(Image.open(file)) >> 4 for file in sorted(folder["path"].glob("*/*"))]
    found = load(folder, IMAGES, locations).inputs[:, 0]
    assert np.abs(found.astype(int) - twins).max() <= 1


def test_twelve_bit_colour_is_refused_since_only_four_bits_would_be_read(folder, pets, locations):
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 16, 2, 0, 0, 0)
    pixel = b"IDAT" + zlib.compress(struct.pack(">B3H", 0, 4000, 2000, 100))
    png = b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [header, pixel, b"IEND"]))
    (pets / "cat" / "deep.png").write_bytes(png)
    with pytest.raises(DataError, match=r"deep\.png is in 16-bit colour"):
        locate(folder, IMAGES, locations)


def test_linked_folders_are_followed_and_loops_are_not(trees, locations):
    trees("../june/{tree}/{n}.png", 16)
    folder = trees("{tree}/may/{n}.png", 8)
    root = folder["path"]
    for tree in ["ash", "elm", "oak"]:
        (root / tree / "june").symlink_to(f"../../june/{tree}")
    (root / "ash/june/back").symlink_to(root / "ash")
    (root / "elm/up").symlink_to("..")
    (root / "here").symlink_to(".")
    assert np.bincount(load(folder, IMAGES, locations).targets).tolist() == [24, 24, 24]


def test_copies_stay_on_one_side_whatever_their_format(trees, make_spec, locations):
    folder = trees("{tree}/{n}.png", 12)
    for file in list(folder["path"].glob("*/*.png")):
        Image.open(file).convert("RGB").save(file.with_suffix(".bmp"))
    dataset = load(folder, IMAGES, locations)
    assert "36 samples of 72" in locate(folder, IMAGES, locations).note
    for split in make_splits(make_spec().protocol, dataset, seed=0):
        parts = split.train, split.folds[0].held_out, split.test
        assert sum(len(np.unique(dataset.inputs[rows], axis=0)) for rows in parts) == 36


def test_the_parts_are_obeyed_without_copies_of_test_images(trees, make_spec, locations):
    trees("val/{tree}/{n}.png", 4)
    folder = trees("train/{tree}/{n}.png")
    root = folder["path"]
    shutil.copytree(root / "train", root / "test", ignore=shutil.ignore_patterns("??.png"))
    source, dataset = locate(folder, IMAGES, locations), load(folder, IMAGES, locations)
    assert source.fixed_parts and "30" in source.note
    protocol = replace(make_spec().protocol, splits=1)
    (split,) = make_splits(protocol, dataset, seed=0)
    assert (len(split.folds[0].train), len(split.test)) == (42, 30)
