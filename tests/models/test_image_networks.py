import re

import numpy as np
import pytest
import torch
import torchvision
import yaml

from simloss.config.spec import LossSpec, ModelSpec, ProtocolSpec, RunSpec, TrainerSpec
from simloss.data.dataset import Dataset
from simloss.errors import ConfigError, DataUnavailableError
from simloss.locations import CONF
from simloss.models.cnn import CifarCNN, MasksCNN, SmallCNN
from simloss.models.convnext import ConvNeXt
from simloss.models.pretrained import load_pretrained
from simloss.models.vit import ViT
from simloss.protocols.split import Fold, Split
from simloss.training.building import build_network
from simloss.training.contract import Resources
from simloss.training.runner import train

TINY = {
    "cnn": {"channels": [4, 8], "width": 16},
    "cnn_masks": {"channels": [8, 8], "widths": [64, 32]},
    "cnn_cifar": {"channels": [8, 16, 32, 32, 64], "widths": [64]},
    "vit": {"patch_size": 4, "depth": 1, "heads": 2, "width": 16, "mlp_width": 32},
    "convnext": {"channels": [8, 16], "depths": [1, 1]},
}
LOSSES = {
    "ce": ("CrossEntropy", "objective", {}),
    "ce_frozen": ("FrozenEncoder", "objective", {}),
    "ce_sed": ("SEDLoss", "similarity", {}),
    "ce_inform": ("InformLoss", "similarity", {}),
    "ce_psed": ("PSEDLoss", "similarity", {}),
    "gl_i": ("GeneralisedLoss", "objective", {"similarity": "identity"}),
    "gl_g": ("GeneralisedLoss", "objective", {"similarity": "gaussian"}),
    "gl_q": ("GeneralisedLoss", "objective", {"similarity": "inverse_quadratic"}),
    "gl_m": ("GeneralisedLoss", "objective", {"similarity": "inverse_distance"}),
}


def settings(name):
    return yaml.safe_load((CONF / "model" / f"{name}.yaml").read_text())


def model_spec(name, sizes):
    config = settings(name) | sizes
    reserved = {"_target_", "trainer", "inputs", "tasks", "image_size", "training", "small"}
    arguments = {key: value for key, value in config.items() if key not in reserved}
    size = config["image_size"]
    return ModelSpec(name, config["_target_"], "loop", "image", config["tasks"], arguments, size)


def stripes(rows, channels=3):
    """Noisy horizontal, vertical and no stripes, equally bright."""
    targets = np.arange(rows) % 3
    horizontal = np.tile(np.arange(12) // 2 % 2 * 2 - 1, (12, 1)).T
    patterns = 70 * np.stack([horizontal, horizontal.T, 0 * horizontal])[targets, None]
    noise = np.random.default_rng(0).integers(-40, 40, (rows, channels, 12, 12))
    images = (128 + patterns + noise).astype(np.uint8)
    return Dataset(images, targets, "classification", ["horizontal", "vertical", "none"])


def fit(model, loss, dataset, *, epochs, device="cpu"):
    """Train on two thirds with the model's own optimiser and augmentation."""
    target, kind, arguments = LOSSES[loss]
    training = settings(model)["training"]
    optimizer, augment = training["optimizer"], training.get("augment", {})
    spec = RunSpec(
        dataset={},
        model=model_spec(model, TINY[model]),
        loss=LossSpec(loss, f"simloss.losses.{target}", kind, ["classification"], "k", arguments),
        protocol=ProtocolSpec(
            "test", "holdout", 1, 1, 1 / 3, 0, 0, True, True, False, "test", "run", "last"
        ),
        trainer=TrainerSpec(epochs, 12, optimizer, [0.9, 0.999], 0.9, "float32", augment),
        grid={"lr": [0.02 if optimizer == "sgd" else 0.005], "weight_decay": [0.0], "k": [0.1]},
        metric="accuracy",
        seed=0,
        keep_model=True,
    )
    fitted, test = np.split(np.arange(len(dataset.targets)), [len(dataset.targets) * 2 // 3])
    findings = train(
        spec, dataset, Resources(device), [Split(0, fitted, test, (Fold(fitted, test),))]
    )
    assert not findings.warnings
    return findings


def accuracy(findings):
    return next(score["value"] for score in findings.scores if score["metric"] == "accuracy")


@pytest.mark.parametrize("model", TINY)
def test_every_loss_trains_every_network(model):
    dataset = stripes(38)  # 25 training rows leave a last batch of one
    arrays = {loss: fit(model, loss, dataset, epochs=1).arrays for loss in LOSSES}
    untrained = arrays.pop("ce_frozen")["embeddings"]
    for loss, found in arrays.items():
        assert np.isfinite(found["curve_loss"]).all(), loss
        assert np.isfinite(found["embeddings"]).all(), loss
        assert not np.array_equal(found["embeddings"], untrained), loss
        # Only GL with S = I is cross-entropy by another name.
        same = np.allclose(found["curve_loss"], arrays["ce"]["curve_loss"], rtol=1e-4)
        assert same == (loss in ("ce", "gl_i")), loss


@pytest.mark.parametrize("model", TINY)
def test_every_network_learns_grey_stripes(model):
    assert accuracy(fit(model, "ce", stripes(180, channels=1), epochs=8)) > 0.9


@pytest.mark.gpu
@pytest.mark.parametrize("loss", ["ce", "ce_psed", "gl_g"])
@pytest.mark.parametrize("model", TINY)
def test_every_network_learns_on_cuda(model, loss):
    assert accuracy(fit(model, loss, stripes(180), epochs=12, device="cuda")) > 0.9


@pytest.mark.parametrize(
    ("model", "outputs", "parameters"),
    [
        ("vit", 1000, torchvision.models.ViT_B_16_Weights.DEFAULT.meta["num_params"]),
        ("convnext", 1000, torchvision.models.ConvNeXt_Tiny_Weights.DEFAULT.meta["num_params"]),
        # Five convolutions, then 6 x 6 x 256 -> 256 -> 128 -> 64 -> 10.
        ("cnn_cifar", 10, 224 + 2336 + 18496 + 73856 + 295168 + 2359552 + 32896 + 8256 + 650),
    ],
)
def test_the_default_sizes_are_the_published_networks(model, outputs, parameters):
    spec = model_spec(model, {})
    shape = (3, spec.image_size, spec.image_size)
    with torch.device("meta"):
        network = build_network(spec, shape, torch.zeros(1, *shape), outputs)
    assert sum(parameter.numel() for parameter in network.parameters()) == parameters


@pytest.mark.parametrize("model", TINY)
def test_the_small_sizes_fit_together(model):
    spec = model_spec(model, settings(model).get("small", {}))
    images = torch.zeros(2, 3, spec.image_size, spec.image_size)
    assert build_network(spec, images.shape[1:], images, 7)(images).shape == (2, 7)


@pytest.mark.parametrize(
    ("encoder", "size", "arguments", "message"),
    [
        (SmallCNN, 4, {}, "image_size to 8"),
        (MasksCNN, 8, {}, "image_size to 16"),
        (CifarCNN, 8, {}, "image_size to 12"),
        (CifarCNN, 32, {"channels": [8]}, "five numbers"),
        (ViT, 30, {}, "multiple of model.patch_size"),
        (ViT, 32, {"heads": 5}, "multiple of model.heads"),
        (ViT, 32, {"pretrained": True}, "budget=full"),
        (ConvNeXt, 16, {}, "image_size=32"),
        (ConvNeXt, 32, {"depths": [1, 1]}, "each stage"),
        (ConvNeXt, 32, {"depths": [1, 1, 1, 1], "pretrained": True}, "budget=full"),
    ],
)
def test_impossible_sizes_are_explained(encoder, size, arguments, message):
    with pytest.raises(ConfigError, match=message):
        encoder((3, size, size), **arguments)


@pytest.fixture
def checkpoints(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    (tmp_path / "hub" / "checkpoints").mkdir(parents=True)
    return tmp_path / "hub" / "checkpoints"


@pytest.mark.parametrize(
    ("encoder", "builder", "file"),
    [
        (ViT, "vit_b_16", "vit_b_16-c867db91.pth"),
        (ConvNeXt, "convnext_tiny", "convnext_tiny-983f1562.pth"),
    ],
)
def test_pretrained_weights_are_loaded_or_asked_for(checkpoints, encoder, builder, file):
    with torch.device("meta"):
        with pytest.raises(DataUnavailableError, match=f"download.pytorch.org/models/{file}"):
            encoder((3, 224, 224), pretrained=True)
        layout = torchvision.models.get_model(builder).state_dict()
        network = encoder((3, 224, 224)).network
    # Expanded values keep the file small.
    weights = {key: torch.tensor(0.25).expand(value.shape) for key, value in layout.items()}
    if encoder is ViT:  # the published file is older than torchvision's present names
        old = {"mlp.0.": "mlp.linear_1.", "mlp.3.": "mlp.linear_2."}
        weights = {re.sub(r"mlp\.\d\.", lambda m: old[m[0]], k): v for k, v in weights.items()}
        assert "encoder.layers.encoder_layer_0.mlp.linear_2.bias" in weights
    torch.save(weights, checkpoints / file)
    load_pretrained(network.to_empty(device="cpu"), builder)
    assert all((parameter == 0.25).all() for parameter in network.parameters())
    with pytest.raises(ConfigError, match="do not fit"):
        load_pretrained(torch.nn.Linear(1, 1), builder)
    (checkpoints / file).write_text("cut short")
    with pytest.raises(DataUnavailableError, match="could not be loaded"):
        load_pretrained(network, builder)
