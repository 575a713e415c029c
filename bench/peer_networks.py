"""Depth Anything V2 Small's network on other runtimes, with DINOv2's weights in its encoder.

Its depth head has random weights, which take the same time as trained ones.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

# Without this package, OpenVINO's tools send no usage statistics.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

type Floats = NDArray[np.float32]
type Network = Callable[[bytes], Floats]
type Size = tuple[int, int]

MEAN = np.array([0.485, 0.456, 0.406], np.float32)[:, None, None]
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)[:, None, None]


def decode(jpeg: bytes, size: Size) -> Floats:
    """Decodes at half size where that is enough, as a careful deployment would."""
    scale = cv2.IMREAD_REDUCED_COLOR_2 if size[0] <= 320 else cv2.IMREAD_COLOR
    bgr = cv2.imdecode(np.frombuffer(jpeg, np.uint8), scale)
    planes = cv2.dnn.blobFromImage(bgr, 1 / 255, size, swapRB=True)
    return np.asarray((planes - MEAN) / DEVIATION, np.float32)


@dataclass
class Peer:
    """Files are made once, under `work`. Without `head`, a network gives its last tokens."""

    work: Path
    size: Size
    head: bool = True

    def exported(self) -> Path:
        path = self.work / f"{self.size[1]}-{'whole' if self.head else 'encoder'}.onnx"
        if path.exists():
            return path
        import torch
        import transformers

        network = transformers.Dinov2Model.from_pretrained("facebook/dinov2-small")
        if self.head:
            whole = transformers.DepthAnythingForDepthEstimation(transformers.DepthAnythingConfig())
            whole.backbone.load_state_dict(network.state_dict())
            network = whole
        example = torch.zeros(1, 3, self.size[1], self.size[0])
        torch.onnx.export(network.eval(), (example,), path, input_names=["pixels"], dynamo=False)
        return path

    def onnx_runtime(self, int8: bool = False) -> Network:
        path = self.exported()
        if int8:
            from onnxruntime.quantization import quantize_dynamic

            source, path = path, path.with_suffix(".int8.onnx")
            if not path.exists():
                quantize_dynamic(source, path, op_types_to_quantize=["MatMul"], per_channel=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(path, options)
        return lambda jpeg: session.run(None, {"pixels": decode(jpeg, self.size)})[0][0]

    def openvino(self, calibration: list[bytes] | None = None) -> Network:
        """In the CPU's own floating-point type or, given images to calibrate on, in int8."""
        import openvino

        core = openvino.Core()
        path = self.exported()
        if calibration:
            source, path = path, path.with_suffix(".int8.xml")
            if not path.exists():
                import nncf

                examples = nncf.Dataset([decode(jpeg, self.size) for jpeg in calibration])
                kind = nncf.ModelType.TRANSFORMER
                quantised = nncf.quantize(core.read_model(source), examples, model_type=kind)
                openvino.save_model(quantised, path)
        compiled = core.compile_model(path, "CPU", {"INFERENCE_NUM_THREADS": 1})
        return lambda jpeg: compiled(decode(jpeg, self.size), share_outputs=True)[0][0]
