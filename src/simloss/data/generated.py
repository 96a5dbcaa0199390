"""Files that can be made from their definitions, where the originals cannot be had."""

import io
import itertools

import numpy as np


def tic_tac_toe() -> bytes:
    """Every board on which a game that x began can end; positive where x has won."""
    lines = [slice(0, 3), slice(3, 6), slice(6, 9), slice(0, 9, 4), slice(2, 7, 2)]
    lines += [slice(column, 9, 3) for column in range(3)]
    won, others = [], []
    for squares in itertools.product("xob", repeat=9):
        board = "".join(squares)
        lead = board.count("x") - board.count("o")
        threes = {board[line] for line in lines}
        if "xxx" in threes:
            if lead == 1 and "ooo" not in threes:
                won.append(f"{','.join(board)},positive\n")
        elif lead == 0 if "ooo" in threes else lead == 1 and "b" not in board:
            others.append(("ooo" not in threes, f"{','.join(board)},negative\n"))
    draws_last = [row for _, row in sorted(others, key=lambda other: other[0])]
    return "".join(won + draws_last).encode()


def waveform() -> bytes:
    """Breiman's waveforms: each class mixes two of three triangular waves, plus unit noise."""
    random = np.random.RandomState(0)
    labels = random.permutation(np.repeat([0, 1, 2], [1657, 1647, 1696]))
    waves = np.maximum(6 - np.abs(np.arange(1, 22) - np.array([[7], [15], [11]])), 0)
    first, second = waves[np.array([[0, 1], [0, 2], [1, 2]])[labels].T]
    share = random.uniform(size=(len(labels), 1))
    signal = share * first + (1 - share) * second
    return _text(signal + random.normal(size=signal.shape), labels, "%.2f", ",")


def ringnorm() -> bytes:
    """Ringnorm as DELVE has it: N(0, 4I) against N(a, I), a = 2 / sqrt(20) in each dimension."""
    random = np.random.RandomState(0)
    labels = random.permutation(np.repeat([0, 1], [3664, 3736]))
    noise = random.normal(size=(len(labels), 20))
    features = np.where(labels[:, None] == 0, 2 * noise, noise + 2 / np.sqrt(20))
    return _text(features, labels, "%.4f", " ")


def _text(features: np.ndarray, labels: np.ndarray, number: str, separator: str) -> bytes:
    stream = io.BytesIO()
    formats = [number] * features.shape[1] + ["%d"]
    np.savetxt(stream, np.column_stack([features, labels]), formats, separator)
    return stream.getvalue()
