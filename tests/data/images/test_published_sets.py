"""Each reader on small files in the publisher's layout, and on the real ones where they are."""

import gzip
import io
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from simloss.cli.main import main
from simloss.data.dataset import View, load, locate
from simloss.data.images.layouts import draw_strokes
from simloss.data.images.samples import sample_images
from simloss.errors import DataError, DataUnavailableError

IMAGES = View("image", 8)


def test_mpeg7_is_white_on_black_whatever_the_file(config, tmp_path, draw, archive, locations):
    shape = np.zeros((8, 8), np.uint8)
    shape[2:6, 3:5] = 255
    folder = tmp_path / "original"
    draw(folder / "sea_snake-1.gif", shape // 255 * 200)
    draw(folder / "rat-08.gif", shape, transparency=0)
    draw(folder / "rat-09.gif", 255 - shape)
    draw(folder / "shapedata.gif", shape)
    mpeg7 = config("mpeg7")
    archive(folder, mpeg7["files"][0])
    dataset = load(mpeg7, IMAGES, locations)
    assert dataset.classes == ["rat", "sea_snake"]
    assert np.array_equal(dataset.inputs[:, 0], [shape] * 3)
    assert load(mpeg7, View(), locations).inputs.shape == (3, 6000)
    assert "3 images in 2 classes, where the original has 1,400 in 70" in (
        locate(mpeg7, IMAGES, locations).note
    )


def test_mnist_keeps_a_tenth_of_each_digit(config, locations):
    mnist = config("mnist")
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


def test_caltech_is_found_inside_its_two_archives(config, pets, draw, archive, locations, tmp_path):
    draw(pets / "BACKGROUND_Google" / "image_0001.jpg")
    pets.rename(tmp_path / "101_ObjectCategories")
    outer = tmp_path / "caltech-101"
    shutil.make_archive(outer / "101_ObjectCategories", "gztar", tmp_path, "101_ObjectCategories")
    caltech = config("caltech101")
    file = archive(outer, caltech["files"][0])
    with pytest.raises(DataError, match="MD5"):
        locate(caltech, IMAGES, locations)
    assert load(caltech | {"files": [file]}, IMAGES, locations).classes == ["cat", "dog"]


def test_imagenet10_is_picked_from_the_whole_of_imagenet(config, draw, tmp_path, locations):
    imagenet = config("imagenet10", path=tmp_path / "imagenet")
    with pytest.raises(DataUnavailableError, match=r"dataset\.path"):
        locate(config("imagenet10"), IMAGES, locations)
    for synset in ["n01440764", *imagenet["synsets"]]:
        draw(tmp_path / "imagenet" / "train" / synset / f"{synset}_1.JPEG")
    assert load(imagenet, IMAGES, locations).classes == imagenet["synsets"]
    shutil.rmtree(tmp_path / "imagenet" / "train" / "n07747607")
    with pytest.raises(DataUnavailableError, match="n07747607"):
        locate(imagenet, IMAGES, locations)


def test_masks_keeps_only_the_numbered_photographs(config, draw, archive, tmp_path, locations):
    with pytest.raises(DataUnavailableError, match=r"set dataset\.path to a clone of .*prajnasb"):
        locate(config("masks"), IMAGES, locations)
    checkout = tmp_path / "observations"
    data = checkout / "experiements" / "data"
    for name in ["0-with-mask.jpg", "12-with-mask.jpg", "augmented_image_3.jpg", "pra1.jpg"]:
        draw(data / "with_mask" / name)
    for name in ["0.jpg", "augmented_image_3.jpg", "pra1.jpg"]:
        draw(data / "without_mask" / name)
    archive(checkout, config("masks")["files"][0])
    for path in [None, checkout, data]:
        dataset = load(config("masks", path=path), IMAGES, locations)
        assert dataset.classes == ["with_mask", "without_mask"]
        assert dataset.targets.tolist() == [1, 0, 0]
    assert "816" in locate(config("masks"), IMAGES, locations).note
    with pytest.raises(DataError, match="with_mask"):
        locate(config("masks", path=data / "with_mask"), IMAGES, locations)


@pytest.mark.slow
def test_the_papers_network_trains_on_a_supplied_masks_folder(draw, tmp_path, capsys):
    for number in range(12):
        draw(tmp_path / "masks" / "with_mask" / f"{number}-with-mask.jpg")
        draw(tmp_path / "masks" / "without_mask" / f"{number}.jpg")
    data = ["dataset=masks", f"dataset.path={tmp_path / 'masks'}"]
    small = ["budget=cpu", "protocol.splits=1", "trainer.epochs=1", "trainer.lr=0.001", "workers=1"]
    assert main(["run", *data, "model=cnn_masks", "loss=ce", *small]) == 0
    capsys.readouterr()
    assert main(["export"]) == 0
    scores = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert (set(scores.dataset), set(scores.origin)) == ({"masks"}, {"stand-in"})


def test_pen_strokes_are_drawn_upright():
    letter_l = np.array(draw_strokes(np.array([0, 100, 0, 0, 100, 0.0]), side=80))
    assert letter_l[15:70, 10].all()
    assert letter_l[70, 10:65].all()
    assert not letter_l[:60, 20:].any()


def test_samples_cover_the_classes_or_are_none(config, pets, archive, locations):
    assert sample_images("masks", locations, 2) is None
    assert sample_images("yeast", locations, 2) is None
    for name in ["cat", "dog"]:
        for file in list((pets / name).iterdir()):
            file.rename(file.with_name(f"{name}-{file.name}"))
    archive(pets, config("mpeg7")["files"][0])
    samples = sample_images("mpeg7", locations, 4)
    assert [(sample.shape, sample.dtype) for sample in samples] == [((96, 96, 3), np.uint8)] * 4
    assert len(sample_images("mpeg7", locations, 9)) == 5


def test_planning_and_samples_need_no_torch():
    script = "import sys, simloss.data.images.samples; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.mirror
@pytest.mark.parametrize(
    ("name", "shape", "classes", "imbalance"),
    [
        ("mpeg7", (1400, 6000), 70, 1.00),
        ("mnist", (6996, 784), 10, 1.25),
        ("pendigits", (7494, 16), 10, 1.08),
    ],
)
def test_the_real_tables_have_the_papers_sizes(config, locations, name, shape, classes, imbalance):
    dataset = load(config(name), View(), locations)
    counts = np.bincount(dataset.targets)
    assert (dataset.inputs.shape, len(counts)) == (shape, classes)
    assert round(counts.max() / counts.min(), 2) == imbalance
    assert locate(config(name), View(), locations).origin == "original"


@pytest.mark.mirror
def test_drawn_pendigits_keep_the_tables_rows(config, locations):
    table, drawn = (load(config("pendigits"), view, locations) for view in (View(), IMAGES))
    assert drawn.inputs.shape == (7494, 1, 8, 8)
    assert np.array_equal(drawn.targets, table.targets)
    centre = drawn.inputs[:, 0, 3:5, 3:5].mean(axis=(1, 2))
    assert centre[drawn.targets == 0].mean() < centre[drawn.targets == 8].mean() / 3
