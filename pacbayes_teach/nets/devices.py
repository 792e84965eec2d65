"""Where tensors live."""

import torch


def choose_device(device: str | torch.device | None = None) -> torch.device:
    """The device named, or for None or "auto" the first there is of CUDA, MPS and the CPU.

    Examples
    --------
    >>> choose_device("cpu")
    device(type='cpu')
    """
    counts = {
        "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    present = [name for name, count in counts.items() if count]
    if device is None or device == "auto":
        return torch.device(present[0])
    numbered = [f"{name}:{number}" for name in present for number in range(counts[name])]
    if str(device) not in present + numbered:
        raise ValueError(
            f"device must be 'auto' or one that this machine has ({', '.join(present)}), "
            f"but got {device!r:.60}"
        )
    return torch.device(device)
