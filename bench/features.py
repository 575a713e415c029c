"""Times each feature through Python, gRPC, HTTP and the command line, with the starter model."""

import argparse
import shutil
import statistics
import subprocess
import time
import urllib.request
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import fathom
import numpy as np

ROUNDS = 3
BOUNDARY = b"fathom-benchmark-boundary"
type Options = dict[str, Any]


def features(picture: Path, work: Path) -> dict[str, Options]:
    """Evidence is the starter's own depth, so that it is accepted."""
    depth = fathom.Estimator().estimate(picture).depth
    height, width = depth.shape
    np.save(work / "hint.npy", cv2.resize(depth, (256, 192)))
    camera = cv2.FileStorage(str(work / "camera.yaml"), cv2.FILE_STORAGE_WRITE)
    camera.write("image_width", width)
    camera.write("image_height", height)
    matrix = [[0.8 * width, 0, width / 2], [0, 0.8 * width, height / 2], [0, 0, 1]]
    camera.write("camera_matrix", np.array(matrix))
    camera.write("distortion_coefficients", np.array([[-0.3, 0, 0, 0, 0]]))
    camera.release()
    x, y = width // 2, height // 2
    return {
        "fast": {"method": "fast"},
        "low": {"quality": "low"},
        "medium": {},
        "high": {"quality": "high"},
        "uncertainty": {"uncertainty": True},
        "a point": {"point": (x, y, float(depth[y, x]))},
        "a hint of 256x192": {"hint": work / "hint.npy"},
        "a barrel lens": {"camera": work / "camera.yaml"},
        "stereo, sbs": {"layout": "sbs"},
        "stereo, anaglyph": {"layout": "anaglyph"},
    }


def spelled(value: object) -> str:
    return (
        ",".join(map(str, value)) if isinstance(value, tuple) else str(value).replace("True", "1")
    )


def through_python(service: Any, picture: Path, options: Options) -> None:
    if "layout" in options:
        service.stereo(picture, **options)
    else:
        service.estimate(picture, **{"uncertainty": False, **options})


def through_http(address: str, picture: Path, options: Options) -> None:
    body = b""
    for name, value in {"image": picture, **options}.items():
        data = value.read_bytes() if isinstance(value, Path) else spelled(value).encode()
        head = f'\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n'
        body += b"--" + BOUNDARY + head.encode() + data + b"\r\n"
    url = f"http://{address}/v1/{'stereo' if 'layout' in options else 'depth'}"
    kind = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY.decode()}"}
    request = urllib.request.Request(url, body + b"--" + BOUNDARY + b"--\r\n", kind)
    urllib.request.urlopen(request).read()


def through_command(out: Path, picture: Path, options: Options) -> None:
    command = ["stereo"] if "layout" in options else ["estimate", "--format=npy"]
    flags = [f"--{name}={spelled(value)}" for name, value in options.items()]
    subprocess.run(
        ["fathom", *command, picture, "--out", out, *flags], check=True, capture_output=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, nargs="+")
    parser.add_argument("--server", required=True)
    parser.add_argument("--http", required=True)
    parser.add_argument("--work", type=Path, required=True)
    flags = parser.parse_args()
    out = flags.work / "fathom-results"
    estimator, client = fathom.Estimator(), fathom.Client(flags.server)
    interfaces: dict[str, Callable[[Path, Options], None]] = {
        "Estimator": lambda *job: through_python(estimator, *job),
        "gRPC": lambda *job: through_python(client, *job),
        "HTTP": lambda *job: through_http(flags.http, *job),
        "command line": lambda *job: through_command(out, *job),
    }
    for picture in flags.pictures:
        jobs = features(picture, flags.work)
        times = defaultdict(list)
        # Each round takes every job in turn, so that a drift in speed touches all alike.
        for _ in range(ROUNDS):
            for feature, options in jobs.items():
                for name, call in interfaces.items():
                    shutil.rmtree(out, ignore_errors=True)
                    out.mkdir()
                    start = time.perf_counter()
                    call(picture, options)
                    times[feature, name].append(1e3 * (time.perf_counter() - start))
        print(f"\n| ms, for {picture.name} |", " | ".join(interfaces), "|")
        for feature in jobs:
            medians = (f"{statistics.median(times[feature, name]):.0f}" for name in interfaces)
            print(f"| {feature} |", " | ".join(medians), "|")


if __name__ == "__main__":
    main()
