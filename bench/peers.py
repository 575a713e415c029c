"""Times and scores a server's methods beside the peers, in turn on each image, and draws the result.

A peer's depth comes from a linear head on its encoder's tokens, fitted here on the training set.
"""

import argparse
import csv
import io
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import grpc
import numpy as np
from depth_pb2 import EstimateDepthRequest, EstimateDepthResponse, Method
from matplotlib.figure import Figure
from peer_networks import OUR_SIZE, STOCK_SIZE, Floats, Network, Peers
from PIL import Image

METHODS = ["transfer", "stack", "fast", "accurate"]
EIGEN_CROP = np.s_[22:235, 20:300]  # Of depth maps at half size.
LABEL_OFFSETS = {"OpenVINO int8": (-78, -3), "ONNX Runtime int8": (2, 7), "OpenVINO": (4, -12)}
type Pair = tuple[bytes, Floats]


def read_pairs(folder: Path, every: int) -> list[Pair]:
    """Images are saved again as those that define one decode are."""
    pairs = []
    for row in list(csv.DictReader((folder / "pairs.csv").read_text().splitlines()))[::every]:
        jpeg = io.BytesIO()
        Image.open(folder / row["image"]).save(jpeg, "JPEG", quality=95)
        metres = np.asarray(Image.open(folder / row["depth"]), np.float32) / np.float32(1000)
        pairs.append((jpeg.getvalue(), metres))
    return pairs


def resized(plane: Floats, size: tuple[int, int]) -> Floats:
    return np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR))


def features(tokens: Floats) -> Floats:
    """Each patch's token, the class token and a 1."""
    cells = tokens[1:]
    return np.hstack([cells, np.broadcast_to(tokens[0], cells.shape), np.ones_like(cells[:, :1])])


def fit_head(encoder: Network, pairs: list[Pair]) -> Floats:
    """Ridge regression to log depth, with the ridge that does best on the last quarter."""
    grid = (OUR_SIZE[0] // 14, OUR_SIZE[1] // 14)
    inputs = np.stack([features(encoder(jpeg)) for jpeg, _ in pairs])
    targets = np.stack([np.log(resized(metres, grid).clip(0.1)).ravel() for _, metres in pairs])

    def solve(chosen: slice, ridges: list[float]) -> list[Floats]:
        rows = inputs[chosen].reshape(-1, inputs.shape[2])
        normal, moments = rows.T @ rows, rows.T @ targets[chosen].ravel()
        penalised = np.diag([1.0] * (len(normal) - 1) + [0.0]) * len(rows)
        return [np.linalg.solve(normal + r * penalised, moments).astype(np.float32) for r in ridges]

    ridges = [0.01, 0.03, 0.1, 0.3, 1, 3]
    split = len(pairs) * 3 // 4
    errors = [
        abs(inputs[split:] @ head - targets[split:]).mean() for head in solve(np.s_[:split], ridges)
    ]
    return solve(np.s_[:], [ridges[np.argmin(errors)]])[0]


def with_head(encoder: Network, head: Floats, size: tuple[int, int]) -> Network:
    return lambda jpeg: np.exp(features(encoder(jpeg)) @ head).reshape(size[1] // 14, size[0] // 14)


def ours(server: str, method: str) -> Network:
    call = grpc.insecure_channel(server).unary_unary(
        "/fathom.v1.DepthService/EstimateDepth",
        EstimateDepthRequest.SerializeToString,
        EstimateDepthResponse.FromString,
    )

    def estimate(jpeg: bytes) -> Floats:
        depth = call(
            EstimateDepthRequest(image=jpeg, method=Method.Value(f"METHOD_{method.upper()}"))
        ).depth
        return np.frombuffer(depth.data, np.float32).reshape(depth.height, depth.width)

    return estimate


def timed(job: Callable[[bytes], Floats], jpeg: bytes, times: list[float]) -> Floats:
    start = time.perf_counter()
    result = job(jpeg)
    times.append(1e3 * (time.perf_counter() - start))
    return result


def draw(points: dict[str, tuple[float, float]], path: Path) -> None:
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for name, (ms, error) in points.items():
        colour = "tab:blue" if name in METHODS else "tab:gray"
        axes.plot(ms, error, "o", color=colour)
        offset = LABEL_OFFSETS.get(name, (6, -3))
        axes.annotate(name, (ms, error), offset, textcoords="offset points", color=colour)
    axes.set(
        xscale="log",
        xlabel="milliseconds an image, on one core",
        ylabel="AbsRel on NYU (lower is better)",
        ylim=(0, 0.35),
    )
    axes.set_title(
        "Fathom through gRPC (blue), and DINOv2 with a linear head on other runtimes", fontsize=11
    )
    axes.margins(x=0.12)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nyu", type=Path, help="the folder of train/ and val/")
    parser.add_argument("--server", required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--plot", type=Path, required=True)
    arguments = parser.parse_args()

    training = read_pairs(arguments.nyu / "train", every=1)
    calibration = [jpeg for jpeg, _ in training[::25]]
    encoders = Peers(arguments.work, head=False).all(calibration)
    wholes = Peers(arguments.work, head=True).all(calibration)
    head_file = arguments.work / "head.npy"
    if not head_file.exists():
        np.save(head_file, fit_head(encoders["OpenVINO"], training))
    jobs = {method: ours(arguments.server, method) for method in METHODS}
    for name, encoder in encoders.items():
        jobs[name] = with_head(
            encoder, np.load(head_file), STOCK_SIZE if name == "stock" else OUR_SIZE
        )

    times: dict[str, list[float]] = defaultdict(list)
    whole_times: dict[str, list[float]] = defaultdict(list)
    errors: dict[str, list[float]] = defaultdict(list)
    for number, (jpeg, truth) in enumerate(read_pairs(arguments.nyu / "val", every=6)):
        for name, job in jobs.items():
            depth = resized(timed(job, jpeg, times[name]), (truth.shape[1], truth.shape[0]))
            errors[name].append(
                float((abs(depth - truth) / truth)[EIGEN_CROP][truth[EIGEN_CROP] > 0].mean())
            )
            if name in wholes and number % 8 == 0:
                timed(wholes[name], jpeg, whole_times[name])

    points = {name: (statistics.median(times[name]), float(np.mean(errors[name]))) for name in jobs}
    print("| | ms | AbsRel | ms with Depth Anything's head |")
    for name, (ms, error) in points.items():
        whole = f"{statistics.median(whole_times[name]):.1f}" if name in wholes else ""
        print(f"| {name} | {ms:.1f} | {error:.3f} | {whole} |")
    draw(points, arguments.plot)


if __name__ == "__main__":
    main()
