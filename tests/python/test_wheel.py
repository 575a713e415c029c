"""The wheel as a whole: what it holds, and how it gets on with other packages."""

import importlib.util
import json
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

# This loads the system's C++ library for the whole process, as some packages do.
GLOBAL_LIBSTDCXX = "import ctypes; ctypes.CDLL('libstdc++.so.6', ctypes.RTLD_GLOBAL)"


def run_python(site, code, **environment):
    environment = {**os.environ, "PYTHONPATH": site, **environment}
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, check=True, env=environment, stdout=subprocess.PIPE, text=True, timeout=120
    ).stdout


def test_it_is_small_typed_and_licensed(wheel, site):
    assert wheel.stat().st_size <= 100e6
    assert (site / "fathom/py.typed").exists()
    assert "libopencv 4" in next(site.glob("*/licenses/THIRD_PARTY.txt")).read_text()


def test_it_loads_nothing_from_the_checkout(site):
    loaded = subprocess.check_output(["ldd", site / "fathom/_native.abi3.so"], text=True, env={})
    assert str(Path(__file__).resolve().parents[2]) not in loaded
    assert "not found" not in loaded


def test_its_commands_need_no_other_package(site, rooms, photo, tmp_path):
    def run(program, *words):
        command = [site.parents[2] / "bin" / program, *words]
        return subprocess.check_output(command, env={}, cwd=tmp_path, text=True)

    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert run("fathom", "--version") == f"fathom {project['version']}\n"
    run("fathom-train", rooms / "new", "--out=models", "--backbone=none")
    line = run("fathom", "estimate", photo, "--out=out", "--models=models", "--json")
    assert json.loads(line)["scale_code"] == "known_place"

    ports = [f"--{name}=127.0.0.1:0" for name in ("listen", "metrics", "http")]
    command = [site.parents[2] / "bin/fathom-server", "--backbone=none", *ports]
    with subprocess.Popen(command, env={}, stderr=subprocess.PIPE, text=True) as server:
        listening = any("Listening on" in line for line in server.stderr)
        server.send_signal(signal.SIGINT)
    assert (listening, server.returncode) == (True, 0)


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize("other", ["grpc", "cv2", "torch", "ctypes"])
def test_it_works_beside_other_packages(site, server, photo, other, first):
    if importlib.util.find_spec(other) is None:
        pytest.skip(f"{other} is not installed")
    imports = ["import fathom", GLOBAL_LIBSTDCXX if other == "ctypes" else f"import {other}"]
    code = "\n".join(imports if first else reversed(imports))
    code += f"""
import numpy
for service in fathom.Estimator(backbone="none"), fathom.Client({server.address!r}):
    print(service.estimate({str(photo)!r}, hint=numpy.full((3, 4), 2.0)).depth.shape)
"""
    assert run_python(site, code) == "(480, 640)\n" * 2


def test_an_estimator_survives_a_fork(site, photo):
    code = f"""
import fathom, multiprocessing
estimator = fathom.Estimator(backbone="none")
def estimate(path):
    return estimator.estimate(path)
estimate({str(photo)!r})
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(estimate, [{str(photo)!r}] * 2)[1].depth.shape)
"""
    assert run_python(site, code) == "(480, 640)\n"


def test_without_its_backbone_the_starter_warns_and_serves_fast(site, photo, tmp_path):
    code = f"""
import fathom, warnings
with warnings.catch_warnings(record=True) as caught:
    print(fathom.Estimator().estimate({str(photo)!r}).method, len(caught))
"""
    offline = {"FATHOM_CACHE": tmp_path, "HF_HUB_CACHE": tmp_path, "HF_HUB_OFFLINE": "1"}
    assert run_python(site, code, **offline) == "fast 1\n"
