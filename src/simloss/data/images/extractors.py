"""Pretrained networks that turn images into feature vectors."""

import inspect
import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from simloss.data.images.decoding import IMAGENET_MEAN, IMAGENET_STD
from simloss.errors import ConfigError, DataError, SimlossError, require

_BATCH = 32
_MOCO_PREFIX = "module.base_encoder."


@dataclass(frozen=True)
class _Extractor:
    network: nn.Module
    mean: tuple[float, ...] = IMAGENET_MEAN
    std: tuple[float, ...] = IMAGENET_STD
    fixed_size: tuple[int, ...] | None = None  # transformers take one size only


def extract(images: Iterator[np.ndarray], name: str, weights: Path) -> Iterator[np.ndarray]:
    """A float32 vector for each uint8 (channels, height, width) image, on a GPU if there is one."""
    extractor = _load(name, weights)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = extractor.network.eval().to(device)
    mean, std = torch.tensor([extractor.mean, extractor.std], device=device)[:, :, None, None]
    while batch := list(itertools.islice(images, _BATCH)):
        # A grey image is broadcast to three channels.
        pixels = (torch.from_numpy(np.stack(batch)).to(device) / 255 - mean) / std
        if extractor.fixed_size:
            pixels = nn.functional.interpolate(pixels, extractor.fixed_size, mode="bilinear")
        with torch.inference_mode():
            try:
                features = network(pixels.contiguous(memory_format=torch.channels_last))
            except RuntimeError as error:
                if "too small" not in str(error) and "Kernel size" not in str(error):
                    raise
                raise ConfigError(f"{name} needs a larger dataset.extractor_size.") from error
        yield from features.flatten(1).cpu().numpy()


def _load(name: str, weights: Path) -> _Extractor:
    from_hub = _transformers if "/" in name else _timm
    build = {"vgg16": _vgg, "vgg19": _vgg, "moco_v3": _moco_v3}.get(name, from_hub)
    try:
        # Building draws initial weights, which must not move the caller's random stream.
        with torch.random.fork_rng(devices=[]):
            return build(name, weights)
    except SimlossError:
        raise
    except Exception as error:  # a wrong file fails in the unpickler, in safetensors or on a key
        raise DataError(
            f"{weights} does not hold the image model {name} as plain tensors, or that needs code "
            f"of its own ({type(error).__name__}). Replace the file, or choose another extractor."
        ) from error


def _vgg(name: str, weights: Path) -> _Extractor:
    """The 4,096 activations of the last hidden layer."""
    network = _empty(name)
    network.load_state_dict(torch.load(weights, "cpu", weights_only=True), assign=True)
    network.get_submodule("classifier").add_module("6", nn.Identity())
    return _Extractor(network)


def _moco_v3(name: str, weights: Path) -> _Extractor:
    """The 2,048 pooled outputs of the ResNet-50, without the projector `fc`."""
    stored = torch.load(weights, "cpu", weights_only=True)["state_dict"]
    backbone = {
        key.removeprefix(_MOCO_PREFIX): tensor
        for key, tensor in stored.items()
        if key.startswith(_MOCO_PREFIX) and not key.startswith(f"{_MOCO_PREFIX}fc.")
    }
    network = _empty("resnet50")
    network.fc = nn.Identity()
    network.load_state_dict(backbone, assign=True)
    return _Extractor(network)


def _timm(name: str, weights: Path) -> _Extractor:
    network = require("timm", extra="images").create_model(
        name,
        pretrained=True,
        num_classes=0,
        pretrained_cfg_overlay={"file": str(weights), "custom_load": False},
    )
    config = network.pretrained_cfg
    fixed_size = config["input_size"][1:] if config.get("fixed_input_size") else None
    return _Extractor(network, config["mean"], config["std"], fixed_size)


def _transformers(name: str, weights: Path) -> _Extractor:
    transformers = require("transformers", extra="images")
    transformers.logging.set_verbosity_error()  # or it lists the unused classifier's weights
    transformers.logging.disable_progress_bar()
    model, loaded = transformers.AutoModel.from_pretrained(
        weights.parent,
        trust_remote_code=False,
        use_safetensors=True,
        output_loading_info=True,
    )
    # A classifier's file may lack the pooling layer, which would be left random.
    if any(not key.startswith("pooler.") for key in loaded["missing_keys"]):
        raise KeyError(loaded["missing_keys"])
    network = _Pooled(getattr(model, "vision_model", model), has_pooler=not loaded["missing_keys"])
    processor = json.loads(weights.with_name("preprocessor_config.json").read_text())
    return _Extractor(network.float(), processor["image_mean"], processor["image_std"])


class _Pooled(nn.Module):
    """A transformers model's pooled output, or else its class token."""

    def __init__(self, model: nn.Module, *, has_pooler: bool) -> None:
        super().__init__()
        self.model, self.has_pooler = model, has_pooler
        any_size = "interpolate_pos_encoding" in inspect.signature(model.forward).parameters
        self.options = {"interpolate_pos_encoding": True} if any_size else {}

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        output = self.model(pixel_values=pixels, **self.options)
        if self.has_pooler and output.get("pooler_output") is not None:
            return output.pooler_output
        if output.last_hidden_state.ndim != 3:
            raise ConfigError("dataset.extractor gives no vector for an image. Choose another.")
        return output.last_hidden_state[:, 0]


def _empty(name: str) -> nn.Module:
    """A torchvision network with no values, so that none can stay random."""
    models = require("torchvision.models", extra="images")
    with torch.device("meta"):
        return models.get_model(name)
