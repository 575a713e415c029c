"""Real servers and rendered rooms, for the tests that are written in Python."""

import contextlib
import os
import re
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("FATHOM_BUILD", Path(__file__).resolve().parents[1] / "build"))


class Server:
    """fathom-server on free loopback ports."""

    def __init__(self, *flags):
        self.log = tempfile.NamedTemporaryFile("w+")  # noqa: SIM115
        ports = [f"--{name}=127.0.0.1:0" for name in ("listen", "metrics", "http")]
        self.process = subprocess.Popen(
            [BUILD / "bin/fathom-server", *ports, *map(str, flags)], stderr=self.log
        )
        while not (found := re.search(r"Listening on (\S+).* at (\S+)\n", self.logged())):
            assert self.process.poll() is None, self.logged()
            time.sleep(0.01)
        self.address, self.metrics = found.groups()
        self.url = re.search(r"HTTP API and page at (\S+)/", self.logged())[1]
        self.port = int(self.url.rpartition(":")[2])

    def logged(self):
        return Path(self.log.name).read_text()

    def metric(self, series):
        text = urllib.request.urlopen(self.metrics).read().decode()
        found = re.search(rf"^{re.escape(series)} (\S+)", text, re.MULTILINE)
        return float(found[1]) if found else 0

    def close(self):
        self.process.kill()
        self.process.wait()
        self.log.close()


@pytest.fixture(scope="session")
def programs():
    return BUILD / "bin"


@pytest.fixture(scope="session")
def rooms():
    """Holds models/, and the data sets train/, revisit/ and new/, all of a 63 degree lens."""
    return Path(os.environ.get("FATHOM_ROOMS", BUILD / "tests/rooms"))


@pytest.fixture(scope="session")
def photo(rooms):
    """A JPEG of a room that the model has not seen."""
    return min((rooms / "new/rgb").iterdir())


@pytest.fixture(scope="session")
def server(rooms):
    """Serves the rooms' model, with the default flags."""
    with contextlib.closing(Server("--models", rooms / "models")) as started:
        yield started


@pytest.fixture(scope="session")
def command_line(programs, rooms):
    """Runs `fathom` on the rooms' model, and returns what it prints."""

    def run(*words):
        command = [programs / "fathom", *map(str, words), "--models", rooms / "models"]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run


@pytest.fixture
def certify(tmp_path):
    """Makes a self-signed certificate for 127.0.0.1, and returns its file and its key's."""

    def make(name):
        certificate, key = tmp_path / f"{name}.crt", tmp_path / f"{name}.key"
        flags = ["req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
        flags += ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
        command = ["openssl", *flags, "-out", certificate, "-keyout", key]
        subprocess.run(command, check=True, capture_output=True)
        return certificate, key

    return make


@pytest.fixture
def serve(rooms):
    """Starts a server of the rooms' model with further flags, for one test."""
    with contextlib.ExitStack() as stack:
        yield lambda *flags, models=rooms / "models": stack.enter_context(
            contextlib.closing(Server("--models", models, *flags))
        )
