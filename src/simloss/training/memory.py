"""How much memory a job may plan with."""

import psutil
import torch


def usable_bytes(device: torch.device, memory_mb: float | None) -> int:
    """The user's budget, or else half of what is free, since other jobs may start."""
    if memory_mb is not None:
        return int(memory_mb * 2**20)
    on_card = device.type == "cuda"
    return (
        torch.cuda.mem_get_info(device)[0] if on_card else psutil.virtual_memory().available
    ) // 2


def similarity_bytes(rows: int) -> int:
    """Building one float32 S takes four matrices of its size at the peak."""
    return 4 * 4 * rows**2
