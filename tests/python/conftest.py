"""Installs the built wheel outside the checkout, and imports the package from there."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("FATHOM_BUILD", Path(__file__).resolve().parents[2] / "build"))
(WHEEL,) = (BUILD / "tests/dist").glob("*.whl")
FOLDER = tempfile.TemporaryDirectory(prefix="a bare ")
subprocess.run([sys.executable, "-m", "venv", "--without-pip", FOLDER.name], check=True)
PIP = [sys.executable, "-m", "pip", "--quiet", "--python", f"{FOLDER.name}/bin/python"]
subprocess.run([*PIP, "install", "--no-deps", "--no-index", WHEEL], check=True)
(SITE,) = Path(FOLDER.name).glob("lib/*/site-packages")
sys.path.insert(0, str(SITE))


@pytest.fixture
def wheel():
    return WHEEL


@pytest.fixture
def site():
    return SITE


@pytest.fixture(scope="session")
def estimator(rooms):
    import fathom

    return fathom.Estimator(rooms / "models")


@pytest.fixture(params=["Estimator", "Client"])
def service(request, estimator, server):
    import fathom

    return estimator if request.param == "Estimator" else fathom.Client(server.address)
