"""Spells keyword arguments as the command line does, for the service to check."""

import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fathom._errors import InvalidInputError
from fathom._images import PathLike

type Numbers = Sequence[float] | NDArray[Any]
type Spelled = list[tuple[str, bytes]]


class Evidence(TypedDict, total=False):
    """What is known of an image's metres, in pixels of the upright image."""

    hint: PathLike | bytes | ArrayLike | None
    hint_scale: float | None
    point: Numbers | Sequence[Numbers] | None
    length: Numbers | Sequence[Numbers] | None
    camera_height: float | None


class CommonOptions(Evidence, total=False):
    method: Literal["transfer", "stack", "fast", "accurate"] | None
    quality: Literal["low", "medium", "high"] | None
    fov: float | None
    intrinsics: Numbers | None
    camera: PathLike | bytes | None
    same_camera: bool
    full_size: bool


class DepthOptions(CommonOptions, total=False):
    uncertainty: bool
    changed: bool
    depth_scale: float | None


class LayoutOptions(CommonOptions, total=False):
    layout: Literal["sbs", "half-sbs", "tb", "half-tb", "anaglyph", "rgbd"] | None
    strength: float | None
    convergence: float | None


class StereoOptions(LayoutOptions, total=False):
    depth: PathLike | bytes | ArrayLike | None
    depth_scale: float | None
    depth_is_grey: bool


class StreamOptions(DepthOptions, total=False):
    key_interval: int | None
    unsteady: bool


class StereoStreamOptions(LayoutOptions, total=False):
    key_interval: int | None
    unsteady: bool


_FILES = ("hint", "depth", "camera")


def spell(options: Mapping[str, Any]) -> Spelled:
    """Returns each use of each option with its text. None stands for the default."""
    spelled: Spelled = []
    for name, value in options.items():
        if value is None:
            continue
        if name in _FILES:
            spelled.append((name, _file_of(name, value)))
        elif isinstance(value, str):
            spelled.append((name, value.encode(errors="replace")))
        else:
            spelled += [(name, ",".join(map(str, row)).encode()) for row in _rows_of(name, value)]
    return spelled


def files_in(options: Mapping[str, Any]) -> list[Path]:
    values = [options.get(name) for name in _FILES]
    return [Path(v).expanduser().absolute() for v in values if isinstance(v, str | os.PathLike)]


def _rows_of(name: str, value: Any) -> list[list[Any]]:
    rows = np.atleast_2d(value)
    if name == "intrinsics" and rows.shape == (3, 3):
        return [rows[[0, 1, 0, 1], [0, 1, 2, 2]].tolist()]
    return [row for row in rows.tolist() if row]


def _file_of(name: str, value: Any) -> bytes:
    if isinstance(value, str | os.PathLike):
        return Path(value).expanduser().read_bytes()
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    values = np.asanyarray(value)
    if name == "camera" or values.dtype.kind not in "iuf":
        raise InvalidInputError(f"{name} is a path or a file's bytes, or for a map an array")
    file = io.BytesIO()
    # Only a masked array has this method, and what it masks was not measured.
    np.save(file, values.filled(0) if hasattr(values, "filled") else values)
    return file.getvalue()
