from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torchvision.transforms import InterpolationMode
from torchvision.transforms.functional import rotate

from simloss.config.spec import AugmentSpec
from simloss.data.dataset import Dataset
from simloss.errors import ConfigError
from simloss.training.augmentation import apply_changes, draw_changes, pixel_places
from simloss.training.image_feed import ImageFeed

IMAGES = np.random.default_rng(0).integers(256, size=(12, 3, 10, 10), dtype=np.uint8)
ROWS = np.arange(12)
EVERYTHING = {"flip": 0.5, "rotation": 10, "shift": 0.1, "zoom": 0.1, "brightness": 0.5}


def feed(images=IMAGES, train=ROWS, device="cpu", augment=EVERYTHING, **arguments):
    spec = SimpleNamespace(
        trainer=SimpleNamespace(augment=augment),
        model=SimpleNamespace(target="builtins.dict", arguments=arguments),
    )
    dataset = Dataset(images, np.zeros(len(images), np.int64), "classification")
    return ImageFeed(spec, dataset, train, torch.device(device))


def batch(feed, rows=ROWS, seed=None):
    changes = None if seed is None else feed.draw_changes([len(rows)], np.random.default_rng(seed))
    return feed.prepare(
        next(feed.stream([rows])), None if changes is None else torch.tensor(changes)
    )


def augmented(pixels, generator, **settings):
    changes = draw_changes(AugmentSpec(**settings), pixels.shape, [len(pixels)], generator)
    return apply_changes(pixels, torch.tensor(changes), pixel_places(*pixels.shape[2:], "cpu"))


def drawing(value):
    """A generator whose every draw is `value`, between -1 and 1."""
    return SimpleNamespace(
        uniform=lambda low, high, shape: np.full(shape, float(value)),
        integers=lambda low, high, shape: np.zeros(shape),
    )


def test_channels_are_standardised_on_the_training_rows_alone():
    images = IMAGES.copy()
    images[6:] = 255
    inputs, _ = batch(feed(images, train=ROWS[:6]), ROWS[:6])
    np.testing.assert_allclose(inputs.mean((0, 2, 3)), 0, atol=1e-5)
    np.testing.assert_allclose(inputs.std((0, 2, 3), correction=0), 1, atol=1e-5)
    state = feed(images, train=ROWS[:6]).state()
    np.testing.assert_allclose(state["channel_mean"], IMAGES[:6].mean((0, 2, 3)) / 255, rtol=1e-6)


def test_a_constant_channel_stays_finite():
    inputs, _ = batch(feed(np.full((12, 1, 4, 4), 77, np.uint8)))
    assert inputs.abs().max() < 1e-6


def test_s_gets_the_pixels_of_the_rows_asked_for_from_a_read_only_map(tmp_path):
    np.save(tmp_path / "images.npy", IMAGES)
    rows = np.array([7, 2, 2])
    _, features = batch(feed(np.load(tmp_path / "images.npy", mmap_mode="r")), rows)
    np.testing.assert_allclose(features, IMAGES[rows].reshape(3, -1) / 255, rtol=1e-6)


def test_a_pretrained_network_gets_three_channels_on_imagenets_scale():
    grey = feed(np.full((12, 1, 4, 4), 255, np.uint8), pretrained=True)
    assert grey.input_shape == (3, 4, 4)
    np.testing.assert_allclose(batch(grey)[0][0, :, 0, 0], [2.2489, 2.4286, 2.64], atol=1e-4)


def test_augmentation_depends_on_its_generator_alone():
    before = torch.get_rng_state()
    first, again, other = (batch(feed(), seed=seed) for seed in (1, 1, 2))
    assert torch.equal(first[0], again[0])
    assert not torch.allclose(first[0], other[0])
    assert not torch.allclose(first[1], other[1])  # S sees what the encoder sees
    assert 0 <= first[1].min() < first[1].max() <= 1
    assert torch.equal(torch.get_rng_state(), before)


def test_no_settings_mean_no_change():
    assert torch.equal(batch(feed(augment={}), seed=1)[0], batch(feed())[0])


def test_each_image_is_flipped_with_its_own_chance():
    pixels = torch.tensor([0.0, 1.0]).repeat(2000, 1, 1, 1)
    left = augmented(pixels, np.random.default_rng(0), flip=0.25)[:, 0, 0, 0]
    assert set(left.tolist()) == {0, 1}
    assert left.mean() == pytest.approx(0.25, abs=0.03)


def test_rotation_agrees_with_torchvision_on_an_oblong_image():
    pixels = torch.tensor(IMAGES[:, :, :6]) / 255
    expected = rotate(pixels, 25, InterpolationMode.BILINEAR)
    torch.testing.assert_close(augmented(pixels, drawing(0.5), rotation=50), expected)


def test_shift_zoom_and_brightness_have_their_stated_size():
    pixels = torch.tensor(IMAGES) / 255
    shifted = augmented(pixels, drawing(1), shift=0.2)
    torch.testing.assert_close(shifted[..., :8, :8], pixels[..., 2:, 2:])
    halved = augmented(torch.ones(1, 1, 8, 8), drawing(-1), zoom=0.5)
    assert halved.sum() == halved[..., 2:6, 2:6].sum() == 16
    brighter = augmented(pixels, drawing(1), brightness=0.5)
    torch.testing.assert_close(brighter, (1.5 * pixels).clamp(max=1))


def test_a_crop_takes_every_window_of_the_padded_image():
    pixels = torch.tensor(IMAGES[:1, :, :6]).repeat(400, 1, 1, 1) / 255
    windows = torch.nn.functional.pad(pixels[0], [2] * 4).unfold(1, 6, 1).unfold(2, 10, 1)
    crops = augmented(pixels, np.random.default_rng(0), crop=2)
    errors = (crops[:, :, None, None] - windows).abs().amax((1, 4, 5)).flatten(1)
    assert errors.amin(1).max() < 1e-5 and len(errors.argmin(1).unique()) == 25


@pytest.mark.parametrize(
    ("setting", "message"),
    [("rotate=5", r"Did you mean .*rotation"), ("flip=2", "flip"), ("crop=0.5", "whole number")],
)
def test_a_bad_augmentation_is_named(make_spec, setting, message):
    with pytest.raises(ConfigError, match=message):
        make_spec(f"model=cnn +trainer.augment.{setting}")
