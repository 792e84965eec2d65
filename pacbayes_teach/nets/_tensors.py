"""Data and noise, on the right device."""

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor


def place(values: ArrayLike, device: torch.device) -> Tensor:
    """A copy on the device: integers as int64, the rest as float32, since MPS has no float64."""
    array = np.asarray(values)
    kind = np.int64 if array.dtype.kind in "iu" else np.float32
    return torch.as_tensor(array.astype(kind), device=device)


def torch_generator(rng: np.random.Generator, device: torch.device) -> torch.Generator:
    """For noise that is too plentiful to draw with NumPy and copy to the device."""
    return torch.Generator(device).manual_seed(int(rng.integers(2**63)))


def draw(mean: Tensor, deviation: Tensor, generator: torch.Generator) -> Tensor:
    """Independent Gaussians."""
    noise = torch.randn(mean.shape, generator=generator, device=mean.device, dtype=mean.dtype)
    return torch.addcmul(mean, deviation, noise)
