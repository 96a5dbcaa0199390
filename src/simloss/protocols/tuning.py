"""Choosing a data set's one `psed_paper` setting from validation scores."""

TOLERANCE = 0.005


def narrowest_near_best(accuracy: dict[tuple[int, float], float]) -> tuple[int, float]:
    """Of (width, lr) pairs: the narrowest within TOLERANCE of the best, at its better rate."""
    best = max(accuracy.values())
    near = [setting for setting, value in accuracy.items() if value >= best - TOLERANCE - 1e-9]
    return min(near, key=lambda setting: (setting[0], -accuracy[setting], setting[1]))
