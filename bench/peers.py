"""Times a server's requests beside the same backbone on ONNX Runtime, in turn, on one core.

The peers run the encoder alone. A depth network adds its head to that.
"""

import argparse
import io
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import grpc
import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from PIL import Image
from transformers import Dinov2Model

Job = Callable[[bytes], object]
STOCK_SIZE = (686, 518)
OUR_SIZE = (336, 252)
METHODS = {"fast": 3, "accurate": 4}


def export(size: tuple[int, int], path: Path) -> Path:
    network = Dinov2Model.from_pretrained("facebook/dinov2-small", attn_implementation="eager")
    example = torch.zeros(1, 3, size[1], size[0])
    torch.onnx.export(network.eval(), (example,), path, input_names=["pixels"], dynamo=False)
    return path


def peer(path: Path, size: tuple[int, int]) -> Job:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)

    def run(jpeg: bytes) -> object:
        pixels = np.asarray(Image.open(io.BytesIO(jpeg)).resize(size), np.float32)
        return session.run(None, {"pixels": (pixels / 58 - 2).transpose(2, 0, 1)[None]})

    return run


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def ours(server: str, method: int) -> Job:
    call = grpc.insecure_channel(server).unary_unary("/fathom.v1.DepthService/EstimateDepth")
    return lambda jpeg: call(b"\x0a" + varint(len(jpeg)) + jpeg + b"\x10" + varint(method))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("--server", required=True)
    parser.add_argument("--work", type=Path, required=True)
    arguments = parser.parse_args()

    small = export(OUR_SIZE, arguments.work / "small.onnx")
    quantize_dynamic(small, arguments.work / "int8.onnx", op_types_to_quantize=["MatMul"])
    jobs = {name: ours(arguments.server, number) for name, number in METHODS.items()}
    jobs["stock: float32, 518"] = peer(
        export(STOCK_SIZE, arguments.work / "stock.onnx"), STOCK_SIZE
    )
    jobs["tuned: int8, 252"] = peer(arguments.work / "int8.onnx", OUR_SIZE)

    seconds = defaultdict(list)
    for path in sorted(arguments.images.iterdir())[:21]:
        jpeg = path.read_bytes()
        for name, job in jobs.items():
            start = time.perf_counter()
            job(jpeg)
            seconds[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    for name, median in medians.items():
        print(f"{name:22}{median * 1e3:8.1f} ms{median / medians['accurate']:8.2f} times accurate")


if __name__ == "__main__":
    main()
