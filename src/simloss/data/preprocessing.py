"""Imputing, scaling and reducing a table, fitted on training rows alone."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Preprocessing:
    """Plain arrays, so that a kept model is stored without a pickle."""

    fill: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    projection: np.ndarray | None = None

    @classmethod
    def fit(
        cls, table: np.ndarray, *, standardise: bool, components: int | None = None
    ) -> "Preprocessing":
        width = table.shape[1]
        gaps = np.isnan(table)
        fill = np.zeros(width)
        known = ~gaps.all(axis=0)
        fill[known] = (np.nanmedian if gaps.any() else np.median)(table[:, known], axis=0)
        table = np.where(gaps, fill, table)
        centre, scale = np.zeros(width), np.ones(width)
        if standardise:
            centre = table.mean(axis=0)
            # A constant column's deviation is rounding noise, which must not be blown up.
            scale = np.where(np.ptp(table, axis=0) > 0, table.std(axis=0), 1.0)
        if components is None or components >= width:
            return cls(fill, centre, scale)
        from sklearn.decomposition import PCA

        pca = PCA(min(components, len(table)), random_state=0).fit((table - centre) / scale)
        return cls(fill, centre, scale, pca.components_.T)

    def __call__(self, table: np.ndarray) -> np.ndarray:
        table = (np.where(np.isnan(table), self.fill, table) - self.centre) / self.scale
        return table if self.projection is None else table @ self.projection
