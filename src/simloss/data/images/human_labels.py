"""Labels that people gave to a published set of images."""

from typing import Any

import numpy as np

from simloss.data.fetch import Address, File, fetch
from simloss.locations import Locations

_REPOSITORY = "UCSC-REAL/cifar-10-100n/49df7d8a69e355470c77c1c2f2424916325a394b"
_CIFAR_10N = File(
    path="images/cifar10/CIFAR-10_human.pt",
    sha256="873e69c39cb9b5e97fb6bae2d60bb59b38a5cbc31d2b868f7903dcb2b9dd2310",
    sources=[
        Address(url=f"https://raw.githubusercontent.com/{_REPOSITORY}/data/CIFAR-10_human.pt")
    ],
)


def cifar10_worst_labels(targets: np.ndarray, locations: Locations) -> np.ndarray:
    """Crowd workers' labels of CIFAR-10N (Wei et al., 2022). The test rows keep their own."""
    import torch

    # The file holds NumPy arrays, and nothing else in it may be built.
    rebuild: Any = np.empty(0).__reduce__()[0], "numpy.core.multiarray._reconstruct"
    with torch.serialization.safe_globals([rebuild, np.ndarray, np.dtype, np.dtypes.Int64DType]):
        labels = torch.load(fetch(_CIFAR_10N, locations), weights_only=True)["worse_label"]
    return np.concatenate([labels, targets[len(labels) :]])
