"""Pretrained networks that turn images into feature vectors."""

import inspect
import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from simloss.data.images.decoding import IMAGENET_MEAN, IMAGENET_STD
from simloss.errors import DataError, SimlossError, require

_BATCH = 32
# A network, how to get features from it, and the mean and deviation that it expects.
_Extractor = tuple[nn.Module, Callable[[Tensor], Tensor], Sequence[float], Sequence[float]]


def extract(images: Iterator[np.ndarray], name: str, weights: Path) -> Iterator[np.ndarray]:
    """A float32 vector for each uint8 (channels, height, width) image, on a GPU if there is one."""
    from_hub = _transformers if "/" in name else _timm
    build = _torchvision if name in ("vgg16", "vgg19", "moco_v3") else from_hub
    try:
        with torch.random.fork_rng(devices=[]):  # building draws initial weights
            network, features, *moments = build(name, weights)
    except SimlossError:
        raise
    except Exception as error:  # a wrong file fails in the unpickler, in safetensors or on a key
        raise DataError(
            f"{weights} does not hold the image model {name} as plain tensors, or that needs code "
            f"of its own ({type(error).__name__}). Replace the file, or choose another extractor."
        ) from error
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.eval().to(device)
    mean, std = torch.tensor(moments, device=device)[:, :, None, None]
    while batch := list(itertools.islice(images, _BATCH)):
        # A grey image is broadcast to three channels.
        pixels = (torch.from_numpy(np.stack(batch)).to(device) / 255 - mean) / std
        with torch.inference_mode():
            vectors = features(pixels.contiguous(memory_format=torch.channels_last))
        yield from vectors.flatten(1).cpu().numpy()


def _torchvision(name: str, weights: Path) -> _Extractor:
    """VGG's last hidden layer, or the pooled outputs of MoCo's ResNet-50 without its projector."""
    models = require("torchvision.models", extra="images")
    state = torch.load(weights, "cpu", weights_only=True)
    with torch.device("meta"):  # without values, so that none can stay random
        network = models.get_model("resnet50" if name == "moco_v3" else name)
    if name == "moco_v3":
        state = {k.removeprefix("module.base_encoder."): v for k, v in state["state_dict"].items()}
    network.set_submodule("fc" if name == "moco_v3" else "classifier.6", nn.Identity())
    network.load_state_dict(
        {key: state[key] for key in network.state_dict() if key in state}, assign=True
    )
    return network, network, IMAGENET_MEAN, IMAGENET_STD


def _timm(name: str, weights: Path) -> _Extractor:
    timm, overlay = require("timm", extra="images"), {"file": str(weights), "custom_load": False}
    network = timm.create_model(name, True, num_classes=0, pretrained_cfg_overlay=overlay)
    config = network.pretrained_cfg

    def features(pixels: Tensor) -> Tensor:
        if config.get("fixed_input_size"):  # as transformers have
            pixels = nn.functional.interpolate(pixels, config["input_size"][1:], mode="bilinear")
        return network(pixels)

    return network, features, config["mean"], config["std"]


def _transformers(name: str, weights: Path) -> _Extractor:
    """The pooled output, or else the class token."""
    transformers = require("transformers", extra="images")
    transformers.logging.set_verbosity_error()  # or it lists the unused classifier's weights
    transformers.logging.disable_progress_bar()
    model, loaded = transformers.AutoModel.from_pretrained(
        weights.parent, trust_remote_code=False, use_safetensors=True, output_loading_info=True
    )
    # A classifier's file may lack the pooling layer, which is then random and so not used.
    if any(not key.startswith("pooler.") for key in loaded["missing_keys"]):
        raise KeyError(loaded["missing_keys"])
    network = getattr(model, "vision_model", model).float()
    any_size = "interpolate_pos_encoding" in inspect.signature(network.forward).parameters
    options = {"interpolate_pos_encoding": True} if any_size else {}

    def features(pixels: Tensor) -> Tensor:
        output = network(pixel_values=pixels, **options)
        if not loaded["missing_keys"] and output.get("pooler_output") is not None:
            return output.pooler_output
        if output.last_hidden_state.ndim != 3:
            raise DataError(f"{name} gives no vector for an image. Choose another extractor.")
        return output.last_hidden_state[:, 0]

    processor = json.loads(weights.with_name("preprocessor_config.json").read_text())
    return network, features, processor["image_mean"], processor["image_std"]
