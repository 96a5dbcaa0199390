"""The study behind the verdict on convexity."""

import numpy as np


def primal_along_a_line() -> dict[str, np.ndarray]:
    """The primal along b, for x = y = (+1, -1), w = 0, C = 1 and S_12 = 1/2."""
    import torch

    from simloss.losses import generalised_loss

    offsets = np.linspace(-1, 1, 21)
    slacks = torch.as_tensor(np.maximum(1 - np.outer(offsets, [1, -1]), 0))
    primal = 2 * generalised_loss(slacks, slacks.new_tensor([[1, 0.5], [0.5, 1]]))
    return {"convexity_offsets": offsets, "convexity_primal": primal.numpy()}
