"""Finding a pretrained network's weights."""

from pathlib import Path

from simloss.data.fetch import Address, File, fetch, find, from_hub
from simloss.errors import ConfigError, DataUnavailableError, require
from simloss.locations import Locations

# Any other network is on Hugging Face: a transformers model as owner/name, or else timm's.
_ADDRESSES = {
    "vgg16": "https://download.pytorch.org/models/vgg16-397923af.pth",
    "vgg19": "https://download.pytorch.org/models/vgg19-dcbb9e9d.pth",
    "moco_v3": "https://dl.fbaipublicfiles.com/moco-v3/r-50-300ep/r-50-300ep.pth.tar",
}
_FILES = ("model.safetensors", "config.json", "preprocessor_config.json")


def obtain(name: str, locations: Locations) -> list[Path]:
    """Its files, the weights first, from weights/ in the cache or the mirror, or downloaded."""
    paths = [f"{name}/{file}" for file in _FILES] if "/" in name else [f"{name}.safetensors"]
    if url := _ADDRESSES.get(name):
        paths = [Path(url).name]
    found = [here for path in paths if (here := find(File(path=f"weights/{path}"), locations))]
    if len(found) == len(paths):
        return found
    if url:  # torchvision ends a file's name with the start of its SHA-256
        sha256 = Path(url).stem.rpartition("-")[2] if url.endswith(".pth") else ""
        file = File(path=f"weights/{paths[0]}", sha256=sha256, sources=[Address(url=url)])
        return [fetch(file, locations)]
    if "/" not in name:  # without a tag, a name means the model's default weights
        timm = require("timm", extra="images")
        if not any(name in (known, known.partition(".")[0]) for known in timm.list_pretrained()):
            raise ConfigError(f"'{name}' is not among the models of timm.list_pretrained().")
        name = timm.get_pretrained_cfg(name).hf_hub_id or f"timm/{name}"
    needed = _FILES[: len(paths)]
    folder = from_hub(name, needed, locations.offline, extra="images")
    if not all((folder / each).is_file() for each in needed):
        raise DataUnavailableError(f"{name} must have {', '.join(needed)}. Choose another model.")
    return [folder / each for each in needed]
