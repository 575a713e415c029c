"""Runs the package's programs. It stands outside the package, so that they need not load NumPy."""

import ctypes
import os
import signal
import sys


def _run(function: str) -> int:
    package = os.path.join(os.path.dirname(__file__), "fathom")
    # The bundled libcurl would look for its certificates where it was built.
    os.environ.setdefault("SSL_CERT_FILE", os.path.join(package, "cacert.pem"))
    # Python's own handling would hold these signals back until the program had ended.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    words = (ctypes.c_char_p * (len(sys.argv) + 1))(*map(os.fsencode, sys.argv))
    module = ctypes.CDLL(os.path.join(package, "_native.abi3.so"))
    return int(module[function](len(sys.argv), words))


def fathom() -> int:
    return _run("RunFathom")


def server() -> int:
    return _run("RunFathomServer")


def train() -> int:
    return _run("RunFathomTrain")
