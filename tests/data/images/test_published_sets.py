"""Each reader on small files in the publisher's layout, and on the real ones where they are."""

import gzip
import hashlib
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from simloss.data.dataset import Dataset, View, load, locate
from simloss.data.images.layouts import pen_strokes
from simloss.data.images.samples import sample_images
from simloss.errors import DataError, DataUnavailableError

IMAGES = View("image", 8)


@pytest.fixture
def reduced(built_in, pets, archive):
    """Caltech-101, of which only a stand-in is here."""
    caltech = built_in("caltech101")
    caltech["stand_in"]["files"] = [archive(pets, caltech["stand_in"]["files"][0])]
    return caltech


@pytest.fixture
def cifar(built_in, tmp_path):
    """Two records a batch, red at the top left, whose green plane holds their number."""
    folder, cifar = tmp_path / "cifar-10-batches-bin", built_in("cifar10", class_map={})
    folder.mkdir()
    for batch, file in enumerate(file for file in cifar["files"] if file["copy"] == "batches"):
        records = b"".join(
            bytes([row % 10, 0, 255] + [0] * 1022 + [row] * 1024 + [7] * 1024)
            for row in (2 * batch, 2 * batch + 1)
        )
        (folder / Path(file["path"]).name).write_bytes(records)
        file["sha256"] = hashlib.sha256(records).hexdigest()
    return cifar, folder


@pytest.mark.parametrize("place", ["download", "mirror", "path"])
def test_cifar_is_read_from_the_binary_edition(cifar, archive, web, online, tmp_path, place):
    config, folder = cifar
    if place == "download":
        config["files"][0] = file = archive(folder, config["files"][0])
        file["sources"] = [
            {"url": web.offer("/a.tar.gz", (online.data / file["path"]).read_bytes())}
        ]
        (online.data / file["path"]).unlink()
    else:
        shutil.copytree(folder, tmp_path / "mirror/images" / folder.name)
        config["path"] = folder if place == "path" else None
        mirror = tmp_path / "mirror" if place == "mirror" else None
        online = replace(online, mirror=mirror, offline=True)
    dataset = load(config, View("image", 32), online)
    assert dataset.targets.tolist() == [*range(10), 0, 1]
    assert dataset.parts["train"].tolist() == list(range(10))
    assert dataset.parts["test"].tolist() == [10, 11]
    assert dataset.inputs[11, :, 0, 1].tolist() == [255, 11, 7]
    assert dataset.inputs[11, :, 1, 0].tolist() == [0, 11, 7]
    assert "worst" in dataset.label_sets
    with pytest.raises(DataUnavailableError, match="CIFAR-10_human"):
        load(config, IMAGES, replace(online, offline=True)).label_sets["worst"]()


def test_an_altered_or_pickled_cifar_is_refused(cifar, locations):
    config, folder = cifar
    config["path"] = folder
    load(config, IMAGES, locations)
    (folder / "test_batch.bin").write_bytes(bytes(2 * 3073))
    with pytest.raises(DataError, match=r"test_batch\.bin is corrupt"):
        locate(config, IMAGES, locations)
    for file in list(folder.iterdir()):
        file.rename(file.with_suffix(""))
    with pytest.raises(DataUnavailableError, match=r"data_batch_1\.bin"):
        locate(config, IMAGES, locations)


def test_a_stand_in_is_marked_and_gives_way_to_the_original(
    reduced, pets, archive, locations, tmp_path
):
    stand_in = locate(reduced, IMAGES, locations)
    assert (stand_in.origin, stand_in.note) == ("stand-in", reduced["stand_in"]["note"])
    with pytest.raises(DataUnavailableError, match=r"caltech-101\.zip"):
        locate(reduced | {"stand_in": None}, IMAGES, locations)
    reduced["files"] = [archive(pets, reduced["files"][0])]
    original = locate(reduced | {"expected": {"images": 6, "classes": 2}}, IMAGES, locations)
    assert (original.origin, original.note) == ("original", "")
    assert original.checksum != stand_in.checksum


def test_mpeg7_is_white_on_black_whatever_the_file(built_in, tmp_path, draw, archive, locations):
    shape = np.zeros((8, 8), np.uint8)
    shape[2:6, 3:5] = 255
    folder = tmp_path / "original"
    draw(folder / "sea_snake-1.gif", shape // 255 * 200)
    draw(folder / "rat-08.gif", shape, transparency=0)
    draw(folder / "rat-09.gif", 255 - shape)
    draw(folder / "shapedata.gif", shape)
    mpeg7 = built_in("mpeg7")
    archive(folder, mpeg7["files"][0])
    dataset = load(mpeg7, IMAGES, locations)
    assert dataset.classes == ["rat", "sea_snake"]
    assert np.array_equal(dataset.inputs[:, 0], [shape] * 3)
    assert load(mpeg7, View(), locations).inputs.shape == (3, 6000)
    assert "3 images in 2 classes, where the original has 1,400 in 70" in (
        locate(mpeg7, IMAGES, locations).note
    )


def test_mnist_is_a_tenth_of_each_digit_or_whole_with_its_parts(built_in, make_spec, locations):
    mnist = built_in("mnist")
    digits = {"train": np.repeat(np.arange(10), 15), "t10k": np.repeat(np.arange(10), range(10))}
    for file in mnist["files"]:
        part, kind = file["path"].rpartition("/")[2].split("-")[:2]
        values = digits[part].astype(np.uint8)
        content = bytes(8) + values.tobytes()
        if kind == "images":
            content = bytes(16) + np.repeat(values, 784).tobytes()
        target = locations.data / f"{file['path']}.gz"
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(gzip.compress(content))
        file["sha256"] = None
    dataset = load(mnist, View(), locations)
    assert np.bincount(dataset.targets).tolist() == [1] * 5 + [2] * 5
    assert np.allclose(dataset.inputs * 255, np.tile(dataset.targets[:, None], 784))
    assert dataset.parts is None
    official = make_spec("dataset=mnist protocol=official").dataset | {"files": mnist["files"]}
    whole = load(official, View(), locations)
    assert whole.targets[whole.parts["train"]].tolist() == digits["train"].tolist()
    assert whole.targets[whole.parts["test"]].tolist() == digits["t10k"].tolist()
    assert whole.class_map == {7: 1, 2: 7, 5: 6, 6: 5, 3: 8}


def test_caltech_is_found_inside_its_two_archives(
    built_in, pets, draw, archive, locations, tmp_path
):
    draw(pets / "BACKGROUND_Google" / "image_0001.jpg")
    pets.rename(tmp_path / "101_ObjectCategories")
    outer = tmp_path / "caltech-101"
    shutil.make_archive(outer / "101_ObjectCategories", "gztar", tmp_path, "101_ObjectCategories")
    caltech = built_in("caltech101")
    file = archive(outer, caltech["files"][0])
    with pytest.raises(DataError, match="md5"):
        locate(caltech, IMAGES, locations)
    assert load(caltech | {"files": [file]}, IMAGES, locations).classes == ["cat", "dog"]


def test_imagenet10_is_picked_from_the_whole_of_imagenet(built_in, draw, tmp_path, locations):
    imagenet = built_in("imagenet10", path=tmp_path / "imagenet")
    with pytest.raises(DataUnavailableError, match=r"dataset\.path"):
        locate(built_in("imagenet10"), IMAGES, locations)
    for synset in ["n01440764", *imagenet["synsets"]]:
        draw(tmp_path / "imagenet" / "train" / synset / f"{synset}_1.JPEG")
    assert load(imagenet, IMAGES, locations).classes == imagenet["synsets"]
    shutil.rmtree(tmp_path / "imagenet" / "train" / "n07747607")
    with pytest.raises(DataUnavailableError, match="n07747607"):
        locate(imagenet, IMAGES, locations)


def test_masks_keeps_only_the_numbered_photographs(built_in, draw, archive, tmp_path, locations):
    with pytest.raises(DataUnavailableError, match=r"prajnasb"):
        locate(built_in("masks"), IMAGES, locations)
    checkout = tmp_path / "observations"
    data = checkout / "experiements" / "data"
    for name in ["0-with-mask.jpg", "12-with-mask.jpg", "augmented_image_3.jpg", "pra1.jpg"]:
        draw(data / "with_mask" / name)
    for name in ["0.jpg", "augmented_image_3.jpg", "pra1.jpg"]:
        draw(data / "without_mask" / name)
    archive(checkout, built_in("masks")["files"][0])
    for path in [None, checkout, data]:
        dataset = load(built_in("masks", path=path), IMAGES, locations)
        assert dataset.classes == ["with_mask", "without_mask"]
        assert dataset.targets.tolist() == [1, 0, 0]
    assert sample_images("masks", locations, 2) is None  # they are photographs of people
    assert "816" in locate(built_in("masks"), IMAGES, locations).note
    with pytest.raises(DataError, match="each class"):
        locate(built_in("masks", path=data / "with_mask"), IMAGES, locations)


def test_pen_strokes_are_drawn_upright():
    table = Dataset(np.array([[0, 100, 0, 0, 100, 0.0]]), np.array([0]), "classification", ["L"])
    letter_l = np.array(pen_strokes(table, side=80).open(0))
    assert letter_l[15:70, 10].all()
    assert letter_l[70, 10:65].all()
    assert not letter_l[:60, 20:].any()


def test_samples_cover_the_classes_or_are_none(built_in, pets, archive, locations):
    assert sample_images("mnist", locations, 2) is None
    assert sample_images("yeast", locations, 2) is None
    for name in ["cat", "dog"]:
        for file in list((pets / name).iterdir()):
            file.rename(file.with_name(f"{name}-{file.name}"))
    archive(pets, built_in("mpeg7")["files"][0])
    samples = sample_images("mpeg7", locations, 4)
    assert [(sample.shape, sample.dtype) for sample in samples] == [((96, 96, 3), np.uint8)] * 4
    assert len(sample_images("mpeg7", locations, 9)) == 6


@pytest.mark.mirror
@pytest.mark.parametrize(
    ("name", "shape", "classes", "imbalance"),
    [
        ("mpeg7", (1400, 6000), 70, 1.00),
        ("mnist", (6996, 784), 10, 1.25),
        ("pendigits", (7494, 16), 10, 1.08),
    ],
)
def test_the_real_tables_have_the_papers_sizes(
    built_in, locations, name, shape, classes, imbalance
):
    dataset = load(built_in(name), View(), locations)
    counts = np.bincount(dataset.targets)
    assert (dataset.inputs.shape, len(counts)) == (shape, classes)
    assert round(counts.max() / counts.min(), 2) == imbalance
    assert locate(built_in(name), View(), locations).origin == "original"


@pytest.mark.mirror
@pytest.mark.slow
def test_the_real_cifar_has_the_official_bytes_and_the_human_labels(built_in, locations):
    dataset = load(built_in("cifar10"), View("image", 32), locations)
    records = np.c_[dataset.targets.astype(np.uint8), dataset.inputs.reshape(60_000, -1)]
    official = [
        file["sha256"] for file in built_in("cifar10")["files"] if file["copy"] == "batches"
    ]
    assert [hashlib.sha256(batch).hexdigest() for batch in records.reshape(6, -1)] == official
    assert dataset.class_map == {9: 1, 2: 0, 3: 5, 5: 3, 4: 7}
    wrong = dataset.label_sets["worst"]() != dataset.targets
    assert wrong[dataset.parts["train"]].mean() == pytest.approx(0.4021, abs=5e-5)
    assert not wrong[dataset.parts["test"]].any()
