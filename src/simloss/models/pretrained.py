"""Starting a network from torchvision's ImageNet weights."""

from pathlib import Path

import torch
from torch import nn

from simloss.errors import ConfigError, DataUnavailableError, require
from simloss.locations import Locations


def load_pretrained(network: nn.Module, name: str) -> None:
    """Fill `network` with torchvision's weights for `name`, leaving out their classifier."""
    url = require("torchvision.models", extra="images").get_model_weights(name).DEFAULT.url
    file = Path(torch.hub.get_dir(), "checkpoints", url.rpartition("/")[2])
    remedy = f"Download {url} to {file}, or set model.pretrained=false."
    if not file.is_file() and Locations.from_environment().offline:
        raise DataUnavailableError(f"{name}'s weights are not here, and we are offline. {remedy}")
    try:
        weights = torch.hub.load_state_dict_from_url(
            url, map_location="cpu", progress=False, check_hash=True, weights_only=True
        )
    except Exception as error:  # the network, the hash and the file's format each have their own
        raise DataUnavailableError(
            f"{name}'s weights could not be loaded ({type(error).__name__}). {remedy}"
        ) from error
    misfit = ConfigError(
        f"The weights of {name} do not fit a network of these sizes. Keep the model's "
        "default sizes (budget=full), or set model.pretrained=false."
    )
    try:  # torchvision's modules rename the keys of its older files as they load them
        missing = network.load_state_dict(weights, strict=False).missing_keys
    except RuntimeError as error:
        raise misfit from error
    if missing:
        raise misfit
