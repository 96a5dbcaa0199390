from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torchvision.transforms import InterpolationMode
from torchvision.transforms.functional import rotate

from simloss.data.dataset import Dataset
from simloss.errors import ConfigError
from simloss.training.augmentation import Augmentation
from simloss.training.image_feed import ImageFeed

IMAGES = np.random.default_rng(0).integers(256, size=(12, 3, 10, 10), dtype=np.uint8)
ROWS = np.arange(12)
EVERYTHING = {"flip": 0.5, "rotation": 10, "shift": 0.1, "zoom": 0.1, "brightness": 0.5}


def feed(images=IMAGES, train=ROWS, device="cpu", augment=EVERYTHING, **arguments):
    spec = SimpleNamespace(
        trainer=SimpleNamespace(augment=augment), model=SimpleNamespace(arguments=arguments)
    )
    dataset = Dataset(images, np.zeros(len(images), np.int64), "classification")
    return ImageFeed(spec, dataset, train, torch.device(device))


def batch(feed, rows=ROWS, seed=None):
    return next(feed.batches([rows], None if seed is None else np.random.default_rng(seed)))


def drawing(value):
    """A generator whose every draw is `value`, between -1 and 1."""
    return SimpleNamespace(uniform=lambda low, high, shape: np.full(shape, float(value)))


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
    left = Augmentation(flip=0.25)(pixels, np.random.default_rng(0))[:, 0, 0, 0]
    assert set(left.tolist()) == {0, 1}
    assert left.mean() == pytest.approx(0.25, abs=0.03)


def test_rotation_agrees_with_torchvision_on_an_oblong_image():
    pixels = torch.tensor(IMAGES[:, :, :6]) / 255
    expected = rotate(pixels, 25, InterpolationMode.BILINEAR)
    torch.testing.assert_close(Augmentation(rotation=50)(pixels, drawing(0.5)), expected)


def test_shift_zoom_and_brightness_have_their_stated_size():
    pixels = torch.tensor(IMAGES) / 255
    shifted = Augmentation(shift=0.2)(pixels, drawing(1))
    torch.testing.assert_close(shifted[..., :8, :8], pixels[..., 2:, 2:])
    halved = Augmentation(zoom=0.5)(torch.ones(1, 1, 8, 8), drawing(-1))
    assert halved.sum() == halved[..., 2:6, 2:6].sum() == 16
    brighter = Augmentation(brightness=0.5)(pixels, drawing(1))
    torch.testing.assert_close(brighter, (1.5 * pixels).clamp(max=1))


@pytest.mark.parametrize(
    ("augment", "message"),
    [({"rotate": 5}, "Did you mean 'rotation'"), ({"flip": 2}, "flip must be 0 to 1, not 2")],
)
def test_a_bad_augmentation_is_named(augment, message):
    with pytest.raises(ConfigError, match=message):
        feed(augment=augment)


@pytest.mark.gpu
def test_cuda_gives_the_cpus_batches_without_waiting_for_the_card():
    on_card = feed(device="cuda")
    batch(on_card, seed=1)  # the first call may load kernels
    torch.cuda.set_sync_debug_mode("error")
    try:
        found = batch(on_card, seed=1)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    for ours, expected in zip(found, batch(feed(), seed=1), strict=True):
        assert ours.is_cuda
        torch.testing.assert_close(ours.cpu(), expected, atol=1e-3, rtol=0)
