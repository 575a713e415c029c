"""Depth in metres from one photograph, on a CPU.

    result = fathom.Estimator().estimate("photo.jpg")
    result.depth  # float32, at the image's size
    result.scale  # "metric", or "relative" where the metres are only a guess

Arrays are RGB. OpenCV's are BGR, so pass `frame[..., ::-1]`, which costs no copy.
"""

from fathom._errors import Error, ExistsError, FileError, InvalidInputError, UnavailableError
from fathom._native import __version__
from fathom._result import Result
from fathom._services import Client, Estimator

__all__ = [
    "Client",
    "Error",
    "Estimator",
    "ExistsError",
    "FileError",
    "InvalidInputError",
    "Result",
    "UnavailableError",
    "__version__",
]
