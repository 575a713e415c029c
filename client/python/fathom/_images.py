"""Turns the many forms of an image into the two that the service takes, without a copy."""

import io
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fathom._errors import InvalidInputError

if TYPE_CHECKING:
    import PIL.Image

type PathLike = str | os.PathLike[str]
type ImageLike = PathLike | bytes | bytearray | memoryview | NDArray[np.uint8] | PIL.Image.Image


class Source(NamedTuple):
    data: NDArray[np.uint8]
    """A file's bytes in one dimension, or pixels in three."""
    bgr: bool = False
    path: Path | None = None


def source_of(image: ImageLike) -> Source:
    if isinstance(image, str | os.PathLike):
        path = Path(image).expanduser().absolute()
        return Source(np.frombuffer(path.read_bytes(), np.uint8), path=path)
    if isinstance(image, bytes | bytearray | memoryview):
        return Source(np.frombuffer(image, np.uint8))
    # Whoever has a PIL image has imported PIL, so this package need not.
    pil = sys.modules.get("PIL.Image")
    if pil and isinstance(image, pil.Image):
        return _from_pil(image)
    if image is None:
        raise TypeError("the image is None, as cv2.imread() gives for a file that it can't read")
    if not hasattr(image, "__array__"):
        kind = type(image).__name__
        raise TypeError(f"an image is a path, bytes, an array or a PIL image, and not {kind}")
    return _from_array(np.asarray(image))


def _from_pil(image: Any) -> Source:
    name = getattr(image, "filename", None)
    path = Path(os.fsdecode(name)).absolute() if name else None
    # PIL loads an image before it changes it. Until then the file is the image, and reading that
    # gives the command line's result exactly.
    unread = getattr(image, "tile", None) and not image.decoderconfig and image.tell() == 0
    if unread and image.fp and image.format in ("JPEG", "MPO", "AVIF", "HEIF"):
        image.fp.seek(0)
        return Source(np.frombuffer(image.fp.read(), np.uint8), path=path)
    exif, profile = image.getexif(), image.info.get("icc_profile")
    plain = image.mode in ("L", "RGB", "RGBA") and "transparency" not in image.info
    if plain and not exif and not profile:
        return _from_array(np.asarray(image))._replace(path=path)
    if image.mode in ("I", "F"):
        raise InvalidInputError(f"a PIL image of mode {image.mode} has no known range; convert it")
    if image.mode not in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16"):
        image, profile = image.convert("RGB"), None
    # A file carries the orientation, the lens and the colour profile to the service's own decoder.
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=0, exif=exif, icc_profile=profile)
    return Source(np.frombuffer(file.getbuffer(), np.uint8), path=path)


def _from_array(pixels: NDArray[Any]) -> Source:
    if pixels.dtype != np.uint8:
        raise InvalidInputError(
            f"an array must be uint8, from 0 to 255, and this one is {pixels.dtype}; "
            "for values from 0 to 1, pass (image * 255).round().astype('uint8')"
        )
    shape = pixels.shape
    if pixels.ndim == 2:
        pixels = pixels[..., np.newaxis]
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or pixels.size == 0:
        raise InvalidInputError(
            "an array must be height x width, with any 1, 3 (RGB) or 4 (RGBA) channels last, "
            f"and this one has the shape {shape}"
        )
    _, width, channels = pixels.shape
    # A reversed view of OpenCV's array is read from the original.
    bgr = channels == 3 and pixels.strides[2] == -1
    if bgr:
        pixels = pixels[..., ::-1]
    rows, columns, samples = pixels.strides
    if rows < width * channels or columns != channels or (channels > 1 and samples != 1):
        pixels = pixels.copy(order="C")
    return Source(pixels, bgr)
