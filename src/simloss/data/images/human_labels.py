"""CIFAR-10N (Wei et al., 2022): crowd workers' labels of CIFAR-10's training images."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from simloss.data.fetch import Address, File, fetch
from simloss.locations import Locations

_REPOSITORY = "UCSC-REAL/cifar-10-100n/49df7d8a69e355470c77c1c2f2424916325a394b"
_FILE = File(
    path="images/cifar10/CIFAR-10_human.pt",
    sha256="873e69c39cb9b5e97fb6bae2d60bb59b38a5cbc31d2b868f7903dcb2b9dd2310",
    sources=[
        Address(url=f"https://raw.githubusercontent.com/{_REPOSITORY}/data/CIFAR-10_human.pt")
    ],
)
_KEYS = {"worst": "worse_label"}


@dataclass(frozen=True, eq=False)
class HumanLabels(Mapping[str, np.ndarray]):
    """A label for every row, fetched only when looked up. The test rows keep their own."""

    targets: np.ndarray
    locations: Locations

    def __getitem__(self, name: str) -> np.ndarray:
        import torch

        key = _KEYS[name]
        # The file holds NumPy arrays, and nothing else in it may be built.
        rebuild: Any = np.empty(0).__reduce__()[0], "numpy.core.multiarray._reconstruct"
        with torch.serialization.safe_globals(
            [rebuild, np.ndarray, np.dtype, np.dtypes.Int64DType]
        ):
            labels = torch.load(fetch(_FILE, self.locations), weights_only=True)[key]
        return np.concatenate([labels, self.targets[len(labels) :]])

    def __contains__(self, name: object) -> bool:
        return name in _KEYS

    def __iter__(self) -> Iterator[str]:
        return iter(_KEYS)

    def __len__(self) -> int:
        return len(_KEYS)
