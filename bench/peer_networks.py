"""Depth Anything V2 Small's network on other runtimes, with DINOv2's weights in its encoder.

Its depth head has random weights, which take the same time as trained ones.
"""

import io
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL import Image

# Without this package, OpenVINO's tools send no usage statistics.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

type Floats = NDArray[np.float32]
type Network = Callable[[bytes], Floats]
STOCK_SIZE = (686, 518)
OUR_SIZE = (336, 252)


def pixels(jpeg: bytes, size: tuple[int, int]) -> Floats:
    rgb = np.asarray(Image.open(io.BytesIO(jpeg)).resize(size), np.float32)
    standard = (rgb / 255 - np.array([0.485, 0.456, 0.406], np.float32)) / np.array(
        [0.229, 0.224, 0.225], np.float32
    )
    return np.ascontiguousarray(standard.transpose(2, 0, 1)[None], np.float32)


@dataclass
class Peers:
    """Files are made once, under `work`. Without `head`, a network gives its last tokens."""

    work: Path
    head: bool

    def exported(self, size: tuple[int, int]) -> Path:
        path = self.work / f"{size[1]}-{'whole' if self.head else 'encoder'}.onnx"
        if path.exists():
            return path
        import torch
        import transformers

        network = transformers.Dinov2Model.from_pretrained("facebook/dinov2-small")
        if self.head:
            whole = transformers.DepthAnythingForDepthEstimation(transformers.DepthAnythingConfig())
            whole.backbone.load_state_dict(network.state_dict())
            network = whole
        example = torch.zeros(1, 3, size[1], size[0])
        torch.onnx.export(network.eval(), (example,), path, input_names=["pixels"], dynamo=False)
        return path

    def onnx_runtime(self, size: tuple[int, int], int8: bool = False) -> Network:
        path = self.exported(size)
        if int8:
            from onnxruntime.quantization import quantize_dynamic

            source, path = path, path.with_suffix(".int8.onnx")
            if not path.exists():
                quantize_dynamic(source, path, op_types_to_quantize=["MatMul"], per_channel=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(path, options)
        return lambda jpeg: session.run(None, {"pixels": pixels(jpeg, size)})[0][0]

    def openvino(self, calibration: list[bytes] | None = None) -> Network:
        """In bfloat16 where the CPU has it or, given images to calibrate on, in int8."""
        import openvino

        core = openvino.Core()
        path = self.exported(OUR_SIZE)
        if calibration:
            source, path = path, path.with_suffix(".int8.xml")
            if not path.exists():
                import nncf

                examples = nncf.Dataset([pixels(jpeg, OUR_SIZE) for jpeg in calibration])
                kind = nncf.ModelType.TRANSFORMER
                quantised = nncf.quantize(core.read_model(source), examples, model_type=kind)
                openvino.save_model(quantised, path)
        compiled = core.compile_model(path, "CPU", {"INFERENCE_NUM_THREADS": 1})
        return lambda jpeg: compiled(pixels(jpeg, OUR_SIZE))[0][0]

    def all(self, calibration: list[bytes]) -> dict[str, Network]:
        return {
            "stock": self.onnx_runtime(STOCK_SIZE),
            "ONNX Runtime int8": self.onnx_runtime(OUR_SIZE, int8=True),
            "OpenVINO": self.openvino(),
            "OpenVINO int8": self.openvino(calibration),
        }
