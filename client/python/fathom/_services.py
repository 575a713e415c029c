"""A model in this process, and a server, behind the same methods."""

import json
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from fathom import _native
from fathom._errors import InvalidInputError
from fathom._images import ImageLike, PathLike, Source, source_of
from fathom._options import (
    DepthOptions,
    Evidence,
    StereoOptions,
    StereoStreamOptions,
    StreamOptions,
    files_in,
    spell,
)
from fathom._result import Result

type Frame = ImageLike | tuple[ImageLike, Evidence]

# The bundled libcurl would look for its certificates where it was built.
_native.set_default_authorities(Path(__file__).with_name("cacert.pem"))


class _Service:
    """Keyword arguments are the command line's flags. Any number of threads may call at once."""

    _service: _native.Service

    def estimate(self, image: ImageLike, **options: Unpack[DepthOptions]) -> Result:
        """Estimates the depth of a path, a file's bytes, a PIL image or a uint8 array.

        An array is RGB. OpenCV's are BGR, so pass `frame[..., ::-1]`, which costs no copy. An array
        has no EXIF, so give its lens as `fov` or `intrinsics`.
        """
        source = source_of(image)
        spelled = spell(_with_uncertainty(options))
        reply = self._service.answer(source.data, source.bgr, spelled, False)
        return Result(reply, source, files_in(options))

    def stereo(self, image: ImageLike, **options: Unpack[StereoOptions]) -> NDArray[np.uint8]:
        """Converts a photograph to 3D, and returns RGB pixels. Arrays are RGB, and not BGR."""
        source = source_of(image)
        return self._service.answer(source.data, source.bgr, spell(options), True).stereo()

    def stream(self, frames: Iterable[Frame], **options: Unpack[StreamOptions]) -> Iterator[Result]:
        """Yields steady depth for each frame of one video. Arrays are RGB, and not BGR.

        A frame may come with its own evidence, as in `(image, {"hint": lidar})`. The next frame is
        read only when its result is asked for, so a live camera never lags.
        """
        for reply, source, inputs in self._run(frames, _with_uncertainty(options), False):
            yield Result(reply, source, inputs)

    def stereo_stream(
        self, frames: Iterable[Frame], **options: Unpack[StereoStreamOptions]
    ) -> Iterator[NDArray[np.uint8]]:
        """Yields the RGB stereo picture of each frame of one video."""
        for reply, _, _ in self._run(frames, options, True):
            yield reply.stereo()

    def info(self) -> dict[str, Any]:
        """Returns the model's version, methods and manifest."""
        return dict(json.loads(self._service.info()))

    def _run(
        self, frames: Iterable[Frame], options: Mapping[str, Any], stereo: bool
    ) -> Iterator[tuple[_native.Reply, Source, list[Path]]]:
        one_array = isinstance(frames, np.ndarray) and frames.ndim == 3 and frames.shape[2] <= 4
        if one_array or isinstance(frames, str | bytes | os.PathLike):
            raise TypeError("a stream is an iterable of images, and not one image or a video file")
        with closing(self._service.open_stream(spell(options), stereo)) as stream:
            for frame in frames:
                image, evidence = frame if isinstance(frame, tuple) else (frame, Evidence())
                source = source_of(image)
                own = spell({"hint_scale": options.get("hint_scale"), **evidence})
                reply = stream.next(source.data, source.bgr, own)
                yield reply, source, files_in(options) + files_in(evidence)


class Estimator(_Service):
    """Runs a model in this process, on the calling thread, with the GIL released.

    `models` is a folder that fathom-train wrote. Without it, the starter model runs on `backbone`,
    which is downloaded once. A call spreads over the cores that other calls leave idle, up to
    `threads`, which is by default all of them.
    """

    def __init__(
        self,
        models: PathLike | None = None,
        *,
        backbone: PathLike | None = None,
        threads: int | None = None,
    ) -> None:
        store = None if models is None else Path(_given("models", models)).expanduser()
        name = None if backbone is None else _given("backbone", backbone)
        self._service, problems = _native.open_local(store, name, threads)
        for problem in problems:
            warnings.warn(problem, RuntimeWarning, stacklevel=2)


class Client(_Service):
    """Calls fathom-server by gRPC, at its --listen address, or several with commas between.

    Calls are balanced over the servers, and are retried for up to `timeout` seconds if one is busy
    or lost. Any `tls_` argument turns TLS on, which a token needs unless the server is local.
    """

    def __init__(
        self,
        server: str = "127.0.0.1:50051",
        *,
        tls: bool = False,
        tls_ca: PathLike | None = None,
        tls_cert: PathLike | None = None,
        tls_key: PathLike | None = None,
        tls_name: str | None = None,
        token: str | None = None,
        token_file: PathLike | None = None,
        timeout: float = 120,
    ) -> None:
        if server.startswith(("http://", "https://")):
            raise InvalidInputError(f"{server} is a URL; give the server's --listen HOST:PORT")
        self._service = _native.open_remote(
            _given("server", server),
            tls,
            _given("tls_ca", tls_ca),
            _given("tls_cert", tls_cert),
            _given("tls_key", tls_key),
            _given("tls_name", tls_name),
            _given("token_file", token_file),
            _given("token", token),
            timeout,
        )


def _with_uncertainty(options: Mapping[str, Any]) -> dict[str, Any]:
    wanted = options.get("uncertainty")
    return {**options, "uncertainty": True if wanted is None else wanted}


def _given(name: str, value: PathLike | None) -> str:
    # An unset variable must not silently select the starter model or turn off TLS.
    if value == "":
        raise InvalidInputError(f"{name} is empty")
    return "" if value is None else os.fspath(value)
