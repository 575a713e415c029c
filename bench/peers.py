"""Times the starter's methods beside the peers, in turn on each image, and draws the result.

The peers' trained weights are not at hand, so the peers are timed and not scored.
"""

import argparse
import csv
import statistics
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import fathom
import numpy as np
from matplotlib.figure import Figure
from peer_networks import Floats, Network, Peer

EIGEN_CROP = np.s_[22:235, 20:300]  # Of depth maps at half size.
IMAGE_SIZE = (640, 480)
STOCK_SIZE = (686, 518)
TUNED_SIZE = (336, 252)
TUNED = "OpenVINO int8, 252 pixels"
# The sizes at which each quality sees a 4:3 image.
QUALITIES = {"low": (168, 126), "medium": (238, 182), "high": (448, 336)}
type Pair = tuple[bytes, Floats]


def read_pairs(folder: Path, every: int) -> list[Pair]:
    """Images are saved again as those that define one decode are."""
    pairs = []
    for row in list(csv.DictReader((folder / "pairs.csv").read_text().splitlines()))[::every]:
        jpeg = cv2.imencode(".jpg", cv2.imread(folder / row["image"]))[1].tobytes()
        millimetres = cv2.imread(folder / row["depth"], cv2.IMREAD_UNCHANGED)
        pairs.append((jpeg, millimetres / np.float32(1000)))
    return pairs


def ours(service: fathom.Estimator | fathom.Client, **options: Any) -> Network:
    return lambda jpeg: service.estimate(jpeg, uncertainty=False, **options).depth


def at_full_size(network: Network) -> Network:
    return lambda jpeg: cv2.resize(network(jpeg), IMAGE_SIZE)


def slow_peers(work: Path) -> dict[str, Network]:
    networks = {
        "stock: ONNX Runtime float32, 518 pixels": Peer(work, STOCK_SIZE).onnx_runtime(),
        "ONNX Runtime int8, 252 pixels": Peer(work, TUNED_SIZE).onnx_runtime(int8=True),
        "OpenVINO float, 252 pixels": Peer(work, TUNED_SIZE).openvino(),
    }
    return {name: at_full_size(network) for name, network in networks.items()}


def tuned_peers(work: Path, calibration: list[bytes]) -> dict[str, Network]:
    sizes = {TUNED: TUNED_SIZE}
    sizes |= {f"OpenVINO int8, as {quality}": size for quality, size in QUALITIES.items()}
    networks = {
        name: at_full_size(Peer(work, size).openvino(calibration)) for name, size in sizes.items()
    }
    encoder = Peer(work, QUALITIES["medium"], head=False).openvino(calibration)
    return networks | {"OpenVINO int8, as medium, without its head": encoder}


def abs_rel(depth: Floats, truth: Floats) -> float:
    errors = abs(cv2.resize(depth, truth.shape[::-1]) - truth)[EIGEN_CROP]
    measured = truth[EIGEN_CROP] > 0
    return float((errors[measured] / truth[EIGEN_CROP][measured]).mean())


def draw(ms: dict[str, float], errors: dict[str, float], path: Path) -> None:
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for colour, (name, size) in enumerate(QUALITIES.items()):
        style = {"color": f"C{colour}"}
        axes.plot(ms[name], errors[name], "o", **style)
        axes.annotate(name, (ms[name], errors[name]), (-12, 8), textcoords="offset points", **style)
        peer = ms[f"OpenVINO int8, as {name}"]
        axes.axvline(peer, linestyle=":", **style)
        tokens = size[0] * size[1] // 14**2
        axes.text(peer * 1.02, 0.29, f"peer, {tokens} tokens", rotation=90, va="top", **style)
    axes.plot(ms["fast"], errors["fast"], "o", color="black")
    axes.annotate("fast", (ms["fast"], errors["fast"]), (-10, 8), textcoords="offset points")
    axes.axvline(ms[TUNED], color="gray")
    axes.text(ms[TUNED] * 1.02, 0.29, "peer, 252 pixels", rotation=90, va="top", color="gray")
    axes.set(
        xscale="log",
        xlabel="milliseconds an image, on one core",
        ylabel="AbsRel on NYU (lower is better)",
        ylim=(0, 0.3),
    )
    axes.set_title("Fathom (dots), and OpenVINO int8 (lines: time only)", fontsize=11)
    axes.margins(x=0.08)
    axes.set_xticks([5, 10, 20, 50, 100, 200, 500], minor=False)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nyu", type=Path, help="the folder of train/ and val/")
    parser.add_argument("--server", required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()

    cv2.setNumThreads(0)
    calibration = [jpeg for jpeg, _ in read_pairs(arguments.nyu / "train", every=25)]
    estimator = fathom.Estimator()
    methods = {quality: ours(estimator, quality=quality) for quality in QUALITIES}
    methods["fast"] = ours(estimator, method="fast")
    jobs = methods | {"medium, through gRPC": ours(fathom.Client(arguments.server))}
    slow = slow_peers(arguments.work)
    jobs |= tuned_peers(arguments.work, calibration) | slow

    times: dict[str, list[float]] = defaultdict(list)
    for number, (jpeg, _) in enumerate(read_pairs(arguments.nyu / "val", every=8)):
        for name, job in jobs.items():
            if name in slow and number % 8 > 0:
                continue  # The slow peers would take most of the run.
            # The first of two calls brings the weights back into the cache, as in a server.
            job(calibration[0])
            start = time.perf_counter()
            job(jpeg)
            times[name].append(1e3 * (time.perf_counter() - start))

    print("| | ms | over the default's time | over ours at equal tokens |")
    ms = {name: statistics.median(samples) for name, samples in times.items()}
    for name in times:
        equal = next((quality for quality in QUALITIES if f"as {quality}" in name), None)
        ratios = [f"{ms[name] / ms[base]:.2f}" if base else "" for base in ("medium", equal)]
        print(f"| {name} | {ms[name]:.1f} |", " | ".join(ratios), "|")
    if arguments.plot:
        scored = read_pairs(arguments.nyu / "val", every=1)
        errors = {
            name: statistics.mean(abs_rel(job(jpeg), truth) for jpeg, truth in scored)
            for name, job in methods.items()
        }
        print("AbsRel:", ", ".join(f"{name} {error:.3f}" for name, error in errors.items()))
        draw(ms, errors, arguments.plot)


if __name__ == "__main__":
    main()
