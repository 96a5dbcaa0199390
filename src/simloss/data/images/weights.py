"""Finding an extractor's weights, without torch wherever they are a known file."""

import difflib
import os
from pathlib import Path

from simloss.data import fetch
from simloss.data.cache import checksum
from simloss.errors import ConfigError, DataError, DataUnavailableError, require
from simloss.locations import Locations

# Any other name is timm's.
ADDRESSES = {
    "vgg16": "https://download.pytorch.org/models/vgg16-397923af.pth",
    "vgg19": "https://download.pytorch.org/models/vgg19-dcbb9e9d.pth",
    "moco_v3": "https://dl.fbaipublicfiles.com/moco-v3/r-50-300ep/r-50-300ep.pth.tar",
}
_ALTERNATIVE = "Or use a timm model, as in dataset.extractor=resnet18.a1_in1k."


def find(extractor: str, locations: Locations) -> Path | None:
    """The weights under weights/ in the cache or the mirror, or in torch's own cache."""
    file = _file(extractor)
    default_home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "torch")
    home = Path(os.environ.get("TORCH_HOME") or default_home)
    torchs = home / "hub" / "checkpoints" / Path(file.path).name
    return fetch.find(file, locations) or (torchs if torchs.is_file() else None)


def obtain(extractor: str, locations: Locations) -> Path:
    """The weights, downloaded if need be."""
    if found := find(extractor, locations):
        return found
    if extractor not in ADDRESSES:
        return _from_hub(extractor, locations)
    try:
        file = fetch.fetch(_file(extractor), locations)
    except DataUnavailableError as error:
        raise DataUnavailableError(f"{extractor} has no weights. {error} {_ALTERNATIVE}") from error
    # torchvision ends a file's name with the start of its SHA-256.
    promised = file.stem.rpartition("-")[2] if file.suffix == ".pth" else ""
    if not checksum(file, locations).startswith(promised):
        file.unlink()
        raise DataError(f"{ADDRESSES[extractor]} sent a file with the wrong SHA-256. Run again.")
    return file


def digest(extractor: str, locations: Locations) -> str:
    return checksum(obtain(extractor, locations), locations)


def _file(extractor: str) -> fetch.File:
    if extractor not in ADDRESSES:
        return fetch.File(path=f"weights/{extractor}.safetensors")
    url = ADDRESSES[extractor]
    return fetch.File(path=f"weights/{url.rpartition('/')[2]}", sources=[fetch.Address(url=url)])


def _from_hub(extractor: str, locations: Locations) -> Path:
    hub = require("huggingface_hub", extra="images")
    cached = hub.try_to_load_from_cache(f"timm/{extractor}", "model.safetensors")
    if isinstance(cached, str):
        return Path(cached)
    repository = _repository(extractor)
    try:
        return Path(
            hub.hf_hub_download(repository, "model.safetensors", local_files_only=locations.offline)
        )
    except Exception as error:  # the hub passes on the errors of whichever HTTP client it uses
        why = "SIMLOSS_OFFLINE is set" if locations.offline else type(error).__name__
        raise DataUnavailableError(
            f"Cannot get the weights of {extractor}: {why}. Get model.safetensors from "
            f"https://huggingface.co/{repository} and put it at "
            f"{locations.data / _file(extractor).path}."
        ) from error


def _repository(extractor: str) -> str:
    """Where timm keeps a model; a name without a tag means its default weights."""
    timm = require("timm", extra="images")
    known = timm.list_pretrained()
    if not any(extractor in (name, name.partition(".")[0]) for name in known):
        close = difflib.get_close_matches(extractor, [*ADDRESSES, *known], n=1)
        advice = f"Did you mean '{close[0]}'?" if close else "See timm.list_pretrained()."
        raise ConfigError(f"dataset.extractor='{extractor}' is no pretrained model. {advice}")
    config = timm.get_pretrained_cfg(extractor)
    return config.hf_hub_id or f"timm/{extractor}"
