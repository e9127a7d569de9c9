"""What a user would write instead, each in its best ordinary form."""

import numpy as np


def numpy_table(length: int, dim: int, base: float = 1e4, dtype: type = np.float32) -> np.ndarray:
    angles = np.arange(length, dtype=dtype)[:, None] * (base ** (-np.arange(0, dim, 2) / dim)).astype(dtype)
    table = np.empty((length, dim), dtype)
    # Contiguous results and a copy beat writing through a strided `out`.
    table[:, 0::2], table[:, 1::2] = np.sin(angles), np.cos(angles)
    return table


def torch_table(length: int, dim: int, base: float = 1e4) -> object:
    import torch

    angles = torch.arange(length, dtype=torch.float32)[:, None] * base ** (-torch.arange(0, dim, 2) / dim)
    table = torch.empty(length, dim)
    table[:, 0::2], table[:, 1::2] = torch.sin(angles), torch.cos(angles)
    return table


def numpy_similarity(length: int, dim: int, base: float = 1e4) -> np.ndarray:
    frequencies = base ** (-np.arange(0, dim, 2) / dim)
    offsets = np.array_split(np.arange(length), max(length // 1024, 1))
    return np.concatenate([np.cos(np.outer(part, frequencies)).mean(axis=1) for part in offsets])
