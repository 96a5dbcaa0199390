"""The generalised loss (Portera 2026): errors weighted by the similarity of the inputs."""

import torch
from torch import Tensor

from simloss.losses.cross_entropy import cross_entropies
from simloss.losses.kernels import full_precision, squared_distances, without_autocast
from simloss.losses.objective import Batch, Objective
from simloss.losses.squared_error import residuals
from simloss.similarity import FROM_DISTANCES, SIMILARITIES, median_squared_distance

_DELTA = 1e-6  # keeps the root's gradient finite at zero loss


def generalised_loss(losses: Tensor, S: Tensor) -> Tensor:
    """sqrt(losses)' S sqrt(losses) / n: (..., n) and (..., n, n) to (...); S gets no gradient."""
    if S.shape[-2:] != losses.shape[-1:] * 2:
        raise ValueError(
            f"losses of shape {tuple(losses.shape)} need S of shape (..., n, n) with the same n, "
            f"not {tuple(S.shape)}."
        )
    with without_autocast(losses):
        losses = full_precision(losses)
        S = S.detach().to(losses.dtype)
        diagonal = S.diagonal(0, -2, -1)
        between = (S + S.mT) / 2 - torch.diag_embed(diagonal)
        return ((diagonal * losses).sum(-1) + _root_terms(losses, between)) / losses.shape[-1]


# Both sums below are homogeneous, so each is its samples' terms times their partial derivatives.
# Working those out without autograd takes one product with S, and leaves a trivial backward pass.


def _root_terms(losses: Tensor, between: Tensor) -> Tensor:
    """The sum of O_ij (sqrt(c_i + delta) sqrt(c_j + delta) - delta), for a symmetric O."""
    roots = (losses.detach() + _DELTA).sqrt_()
    slopes = _times(roots, between).div_(roots)
    return (losses * slopes + _DELTA * (slopes - between.sum(-1))).sum(-1)


def _absolute_terms(errors: Tensor, between: Tensor) -> Tensor:
    """|e|'O|e|, for a symmetric O."""
    sizes = errors.abs()
    return ((2 * sizes - sizes.detach()) * _times(sizes.detach(), between)).sum(-1)


def _times(vector: Tensor, between: Tensor) -> Tensor:
    if between.ndim == 2:
        return vector @ between
    # einsum shares one matrix among the seeds, where matmul would copy it for each.
    return torch.einsum("...i,...ij->...j", vector, between)


class GeneralisedLoss(Objective):
    """GL on cross-entropy, or on squared errors (Eq. 56); the batch's knob is gamma_S.

    `by_class` adds up each class's own mean (Eq. 57). With `relative`, gamma_S is in units of one
    over the training part's median squared distance.
    """

    def __init__(
        self, similarity: str = "gaussian", *, by_class: bool = False, relative: bool = False
    ) -> None:
        super().__init__()
        if similarity not in SIMILARITIES:
            known = ", ".join(SIMILARITIES)
            raise ValueError(f"similarity must be one of {known}, not {similarity!r}.")
        self.similarity = similarity
        self.by_class = by_class
        self.relative = relative
        self.needs_features = similarity != "identity"

    def forward(self, batch: Batch) -> Tensor:
        outputs, targets = batch.head(batch.embeddings), batch.targets
        with without_autocast(outputs):
            if targets.is_floating_point():
                return self._regression(residuals(outputs, targets), batch)
            return self._classification(cross_entropies(outputs, targets), batch)

    def knob_scale(self, features: Tensor) -> float:
        if not self.relative:
            return 1.0
        return 1 / median_squared_distance(squared_distances(features.double()).cpu().numpy())

    def measures(self, features: Tensor, knob: float) -> dict[str, float]:
        """f(S), the mean row sum: 1 where S is the identity, n where it is all ones."""
        return {"f_s": 1 + float(self._between(features, knob).sum(-1).mean())}

    def _regression(self, errors: Tensor, batch: Batch) -> Tensor:
        if self.by_class:
            raise ValueError("Regression has no classes: set loss.by_class=false.")
        total = errors.square().sum(-1)
        if self.needs_features:
            total = total + _absolute_terms(errors, self._batch_between(batch))
        return total / errors.shape[-1]

    def _classification(self, losses: Tensor, batch: Batch) -> Tensor:
        if not self.by_class:
            total = losses.sum(-1)
            if self.needs_features:
                total = total + _root_terms(losses, self._batch_between(batch))
            return total / losses.shape[-1]
        same = (batch.targets.unsqueeze(-1) == batch.targets.unsqueeze(-2)).to(losses.dtype)
        class_sizes = same.sum(-1)
        total = (losses / class_sizes).sum(-1)
        if self.needs_features:
            between = self._batch_between(batch) * same / class_sizes.unsqueeze(-1)
            total = total + _root_terms(losses, between)
        return total

    def _batch_between(self, batch: Batch) -> Tensor:
        if batch.features is None:
            raise ValueError(f"similarity={self.similarity} needs the batch's features.")
        memo = {} if batch.memo is None else batch.memo
        if "between" not in memo:
            memo["between"] = self._between(batch.features, batch.knob)
        return memo["between"]

    @torch.no_grad()
    def _between(self, features: Tensor, gamma: Tensor | float) -> Tensor:
        """S without its diagonal of ones."""
        if isinstance(gamma, Tensor):
            gamma = gamma[..., None, None]
        S = FROM_DISTANCES[self.similarity](squared_distances(full_precision(features)), gamma)
        S.diagonal(0, -2, -1).zero_()
        return S
