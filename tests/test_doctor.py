"""Each fault is found, and comes with its remedy."""

import json
import os
import re
import subprocess
import sys
from importlib import metadata

import pytest

from pacbayes_teach import cli, datasets
from pacbayes_teach.cli import doctor, folder

SLIDERS = "@jupyter-widgets/jupyterlab-manager"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("JUPYTER", "PACBAYES"))]:
        monkeypatch.delenv(name)
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setattr(datasets, "_cache", lambda: tmp_path / "cache")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def only(check, level="FAULT"):
    (finding,) = (finding for finding in doctor._findings(check) if finding.level == level)
    return finding


def test_this_installation_is_sound(capsys):
    assert cli.main(["doctor"]) == 0
    said = capsys.readouterr().out
    for words in ("numpy", SLIDERS, "digits: 1,500", "pacbayes-teach data mnist", "No faults"):
        assert words in said
    assert re.search("^(ok|note) +device", said, re.M)


def test_with_no_packages_at_all_it_still_reports(tmp_path):
    command = [sys.executable, "-S", "-m", "pacbayes_teach.cli", "doctor"]  # no site-packages
    done = subprocess.run(command, cwd=folder._PACKAGE.parent, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert "numpy does not load" in done.stdout
    assert "torch does not load" in done.stdout
    assert done.stdout.count("FAULT") == done.stdout.count("-> ") - done.stdout.count("\nnote")


@pytest.mark.parametrize(("version", "words"), [("7.8.1", "is at 7.8.1"), (None, "not installed")])
def test_a_package_that_is_too_old_or_absent(version, words, monkeypatch):
    def found(name, real=metadata.version):
        if name == "ipywidgets" and version is None:
            raise metadata.PackageNotFoundError(name)
        return version if name == "ipywidgets" else real(name)

    monkeypatch.setattr(metadata, "version", found)
    finding = only(doctor.versions)
    assert words in finding.text
    assert re.search(r'install .*"ipywidgets.*>=8\.1', finding.remedy)


@pytest.mark.parametrize(
    ("installer", "command"),
    [("conda", r'conda install -p .* "pytorch>=2"'), ("pip", r'.* -m pip install "torch>=2"')],
)
def test_a_remedy_uses_the_installer_that_the_package_came_from(installer, command, monkeypatch):
    monkeypatch.setattr(metadata.PathDistribution, "read_text", lambda *_: f"{installer}\n")
    assert re.fullmatch(command, doctor._install("torch>=2"))


def test_a_damaged_lesson(tmp_path, monkeypatch):
    (tmp_path / "00_a.ipynb").write_text("{")
    monkeypatch.setattr(folder, "lessons", lambda: [tmp_path / "00_a.ipynb"])
    assert only(doctor.lessons).text == "damaged: 00_a.ipynb"


def test_a_kernel_from_another_python(tmp_path, monkeypatch):
    spec = {"argv": [str(tmp_path / "python")], "display_name": "stray", "language": "python"}
    write(tmp_path / "share/jupyter/kernels/python3/kernel.json", spec)
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "share/jupyter"))
    assert "pacbayes-teach" in only(doctor.kernel, "note").remedy
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert "ipykernel install --sys-prefix" in only(doctor.kernel).remedy


@pytest.mark.parametrize("entry", [SLIDERS, f"{SLIDERS}:plugin"])
def test_a_disabled_front_end_is_traced_to_its_file(entry, tmp_path):
    config = tmp_path / "JUPYTER_CONFIG_DIR" / "labconfig" / "page_config.json"
    write(config, {"disabledExtensions": {entry: True}})
    finding = only(doctor.front_end)
    assert "for sliders, is disabled" in finding.text
    assert str(config) in finding.remedy
    write(config, {"disabledExtensions": {entry: False}})
    assert {finding.level for finding in doctor.front_end()} == {"ok"}


@pytest.mark.parametrize(("version", "words"), [("3.1.1", "must be 5.x"), (None, "is missing")])
def test_a_front_end_that_is_too_old_or_absent(version, words, monkeypatch):
    from jupyterlab_server import config

    def found(places, real=config.get_federated_extensions):
        present = real(places)
        entry = present.pop(SLIDERS)
        return present | ({SLIDERS: entry | {"version": version}} if version else {})

    monkeypatch.setattr(config, "get_federated_extensions", found)
    finding = only(doctor.front_end)
    assert words in finding.text
    assert "jupyterlab_widgets>=3" in finding.remedy


def test_a_gpu_that_is_unused_or_fails(monkeypatch):
    import torch

    from pacbayes_teach.nets import _tensors, devices

    def fail(*_):
        raise RuntimeError("no kernel image is available")

    monkeypatch.setattr(doctor.shutil, "which", lambda name: name)
    monkeypatch.setattr(devices, "choose_device", lambda: torch.device("cpu"))
    assert "only the CPU" in only(doctor.device, "note").text
    monkeypatch.setattr(devices, "choose_device", lambda: torch.device("cuda"))
    monkeypatch.setattr(_tensors, "place", fail)
    assert "choose the device cpu" in only(doctor.device).remedy


def test_shared_data_that_is_absent_relative_or_damaged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PACBAYES_DATA", "shared")
    assert "not a folder that you can read" in only(doctor.data).text
    (tmp_path / "shared" / "mnist").mkdir(parents=True)
    assert only(doctor.data).remedy == f"Set it to {tmp_path / 'shared'}"
    monkeypatch.setenv("PACBAYES_DATA", str(tmp_path / "shared"))
    (damaged := tmp_path / "shared" / "mnist" / "train-images-idx3-ubyte").write_text("<html>")
    assert only(doctor.data)[1:] == (
        f"{damaged} is damaged or unreadable",
        "pacbayes-teach data mnist",
    )
