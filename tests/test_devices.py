import numpy as np
import pytest
import torch

from devices import DEVICES, UnnamedDevice, named_devices_only, on_every_device
from pacbayes_teach.nets import choose_device
from pacbayes_teach.nets._tensors import place

MISTAKES = {
    "product": lambda x: x @ torch.ones(3),
    "index": lambda x: x[torch.arange(2)],
    "in place": lambda x: x.add_(torch.tensor(1.0)),
    "from NumPy": lambda x: x + torch.as_tensor(np.ones(3, np.float32)),
    "layer": lambda x: torch.nn.Linear(3, 1)(x),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_planted_device_mistake_passes_on_the_cpu_and_is_caught(name):
    x = torch.ones(3)
    MISTAKES[name](x)
    with pytest.raises(UnnamedDevice), named_devices_only():
        MISTAKES[name](x)


def test_named_devices_pass_and_the_default_comes_back():
    with named_devices_only():
        x = torch.ones(3, device="cpu")
        assert (x @ torch.ones_like(x)).item() == 3
    assert torch.ones(1).device.type == "cpu"


def pretend(monkeypatch, cuda, mps):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)


@pytest.mark.parametrize(
    ("cuda", "mps", "first"), [(2, True, "cuda"), (0, True, "mps"), (0, False, "cpu")]
)
def test_the_default_is_cuda_then_mps_then_the_cpu(cuda, mps, first, monkeypatch):
    pretend(monkeypatch, cuda, mps)
    assert choose_device() == choose_device("auto") == torch.device(first)
    assert choose_device(torch.device("cpu")).type == "cpu"


def test_a_device_that_is_not_here_is_refused_with_those_that_are(monkeypatch):
    pretend(monkeypatch, cuda=2, mps=False)
    assert choose_device("cuda:1").index == 1
    for name in ("mps", "cuda:2", "cuda:", "gpu", "meta", "", 0):
        with pytest.raises(ValueError, match=r"device .*\(cuda, cpu\)"):
            choose_device(name)


@on_every_device
def test_place_copies_and_never_makes_float64(device):
    source = np.ones(2, np.float32)
    placed = place(source, choose_device(device))
    source[0] = 5
    assert (placed.device.type, placed.tolist()) == (device, [1, 1])
    assert place(np.ones(2), placed.device).dtype == torch.float32
    assert place(np.ones(2, np.uint8), placed.device).dtype == torch.int64
    assert choose_device().type in DEVICES
