"""The depth of one image."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fathom import _native
from fathom._errors import InvalidInputError
from fathom._images import PathLike, Source

type Format = Literal[
    "npy", "preview", "png16", "exr", "ply", "grey8", "grey16", "changed", "uncertainty"
]


class Result:
    """The depth of one image, and what it rests on. A notebook shows it as a picture."""

    def __init__(self, reply: _native.Reply, source: Source, inputs: list[Path]) -> None:
        self._reply = reply
        self._source = source
        self._inputs = [*inputs, source.path] if source.path else inputs

    @property
    def depth(self) -> NDArray[np.float32]:
        """Metres along the optical axis, for each pixel of the upright image."""
        return self._reply.depth()

    @property
    def uncertainty(self) -> NDArray[np.float32] | None:
        """In a metric result, the truth is within depth * exp(±uncertainty) nine times in ten."""
        return self._reply.uncertainty()

    @property
    def changed(self) -> NDArray[np.bool_] | None:
        """True where a recorded place now differs. It is None unless `changed=True` was given."""
        mask = self._reply.changed()
        return None if mask is None else mask != 0

    @cached_property
    def summary(self) -> dict[str, Any]:
        """All that `fathom estimate --json` prints, and for a stream's frame also `cut`."""
        return dict(json.loads(self._reply.summary()))

    @property
    def scale(self) -> Literal["metric", "relative"]:
        """A relative result orders near and far, but its metres are not to be trusted."""
        return "metric" if self.summary["scale"] == "metric" else "relative"

    @property
    def scale_reason(self) -> str:
        """Why the scale is what it is, in words."""
        return str(self.summary["scale_reason"])

    @property
    def scale_code(self) -> str:
        """The same as a stable code, such as "unknown_lens"."""
        return str(self.summary["scale_code"])

    @property
    def method(self) -> str:
        return str(self.summary["method"])

    @property
    def model_version(self) -> int:
        return int(self.summary["model_version"])

    def points(self) -> NDArray[np.float32]:
        """Returns each pixel's point as height x width x 3, with x right, y down and z ahead.

        An unknown lens is taken to span 63 degrees across the longer side.
        """
        return self._reply.points()

    def save(
        self, path: PathLike, format: Format | None = None, *, overwrite: bool = False
    ) -> None:
        """Writes a file in `format`, or else in the one that the path's ending names.

        The endings are .npy, .exr, .ply, .png (16-bit millimetres), .preview.png, .grey8.png,
        .grey16.png, .changed.png and .uncertainty.npy. Without `overwrite`, this replaces only a
        file that save() wrote. It never replaces the image itself.
        """
        path = Path(path).expanduser()
        name = format or _format_of(path)
        if name in ("changed", "uncertainty") and getattr(self, name) is None:
            raise InvalidInputError(f"this result has no such map; estimate with {name}=True")
        self._reply.save(path, name, self._source.data, self._source.bgr, self._inputs, overwrite)

    def __repr__(self) -> str:
        height, width = self.depth.shape
        span = f"{self.depth.min():.3g} to {self.depth.max():.3g}"
        unit = " m" if self.scale == "metric" else ""
        return f"<Result {width}x{height}, {span}{unit}, {self.scale} because {self.scale_reason}>"

    def _repr_png_(self) -> bytes:
        return self._reply.preview()


def _format_of(path: Path) -> str:
    formats = dict(_native.suffixes())
    endings = [suffix for suffix in formats if f".{path.name.lower()}".endswith(suffix)]
    if not endings:
        raise InvalidInputError(f"{path} must end in one of {' '.join(formats)}, or give format=")
    return formats[max(endings, key=len)]
