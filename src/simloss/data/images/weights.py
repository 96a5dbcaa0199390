"""Finding an extractor's weights, without torch wherever they are already on this machine."""

import difflib
import os
from pathlib import Path

from simloss.data import fetch
from simloss.data.cache import checksums
from simloss.errors import ConfigError, DataUnavailableError, require
from simloss.locations import Locations

# Any other extractor is on Hugging Face: a transformers model as owner/name, or else timm's.
_ADDRESSES = {
    "vgg16": "https://download.pytorch.org/models/vgg16-397923af.pth",
    "vgg19": "https://download.pytorch.org/models/vgg19-dcbb9e9d.pth",
    "moco_v3": "https://dl.fbaipublicfiles.com/moco-v3/r-50-300ep/r-50-300ep.pth.tar",
}


def find(extractor: str, locations: Locations) -> list[Path]:
    """Its files, the weights first, from weights/ in the cache or the mirror, or torch's cache."""
    paths = _paths(extractor)
    found = [file for path in paths if (file := fetch.find(fetch.File(path=path), locations))]
    default_home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "torch")
    checkpoints = Path(os.environ.get("TORCH_HOME") or default_home, "hub", "checkpoints")
    if not found and (checkpoint := checkpoints / Path(paths[0]).name).is_file():
        found = [checkpoint]
    return found if len(found) == len(paths) else []


def obtain(extractor: str, locations: Locations) -> list[Path]:
    """Its files, downloaded if need be."""
    if found := find(extractor, locations):
        return found
    if extractor not in _ADDRESSES:
        return _from_hub(extractor, locations)
    url = _ADDRESSES[extractor]
    # torchvision ends a file's name with the start of its SHA-256.
    sha256 = Path(url).stem.rpartition("-")[2] if url.endswith(".pth") else None
    file = fetch.File(path=_paths(extractor)[0], sha256=sha256, sources=[fetch.Address(url=url)])
    try:
        return [fetch.fetch(file, locations)]
    except DataUnavailableError as error:
        raise DataUnavailableError(
            f"{extractor} has no weights. {error} Or set dataset.extractor=resnet18.a1_in1k."
        ) from error


def version(extractor: str, locations: Locations) -> str:
    return "".join(digest[:16] for digest in checksums(obtain(extractor, locations), locations))


def _paths(extractor: str) -> list[str]:
    if extractor in _ADDRESSES:
        return [f"weights/{Path(_ADDRESSES[extractor]).name}"]
    if "/" in extractor:
        names = ["model.safetensors", "config.json", "preprocessor_config.json"]
        return [f"weights/{extractor}/{name}" for name in names]
    return [f"weights/{extractor}.safetensors"]


def _from_hub(extractor: str, locations: Locations) -> list[Path]:
    hub, paths = require("huggingface_hub", extra="images"), _paths(extractor)
    names = ["model.safetensors", *(Path(path).name for path in paths[1:])]
    repository = extractor if "/" in extractor else f"timm/{extractor}"
    found = [hub.try_to_load_from_cache(repository, name) for name in names]
    if all(isinstance(file, str) for file in found):
        return [*map(Path, found)]
    repository = extractor if "/" in extractor else _timm_repository(extractor)
    try:
        offline = locations.offline
        return [Path(hub.hf_hub_download(repository, n, local_files_only=offline)) for n in names]
    except Exception as error:  # the hub passes on the errors of whichever HTTP client it uses
        why = "SIMLOSS_OFFLINE is set" if locations.offline else type(error).__name__
        raise DataUnavailableError(
            f"Cannot get the image model {extractor}: {why}. It needs {', '.join(names)} from "
            f"https://huggingface.co/{repository}; put the weights at {locations.data / paths[0]}."
        ) from error


def _timm_repository(extractor: str) -> str:
    """A name without a tag means the model's default weights."""
    timm = require("timm", extra="images")
    known = timm.list_pretrained()
    if not any(extractor in (name, name.partition(".")[0]) for name in known):
        close = difflib.get_close_matches(extractor, [*_ADDRESSES, *known], n=1)
        advice = f"Did you mean '{close[0]}'?" if close else "See timm.list_pretrained()."
        raise ConfigError(f"'{extractor}' is no pretrained model of timm's. {advice}")
    return timm.get_pretrained_cfg(extractor).hf_hub_id or f"timm/{extractor}"
