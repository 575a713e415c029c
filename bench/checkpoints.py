"""Compares Fathom's kernels with the transformers library, on the same checkpoint and pixels.

checkpoints.py make DINOV2 DATA OUT
    Saves a Depth Anything of that DINOv2's encoder, with a head briefly trained on DATA.
checkpoints.py compare FATHOM_BACKBONE CHECKPOINT DATA
    Prints how far each of Fathom's precisions is from the library, on images of DATA.

DINOV2 and CHECKPOINT are folders in Hugging Face's layout. DATA has rgb/ and depth/, in millimetres.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from PIL import Image

type Floats = NDArray[np.float32]
TRAINING_SIZE = (224, 168)
TRAINING_IMAGES = 120
TRAINING_STEPS = 500
COMPARED_SIZE = (336, 252)
COMPARED_IMAGES = 12
PATCH = 14
TAPS = [3, 6, 9, 12]


def pairs(data: Path, count: int, size: tuple[int, int]) -> list[tuple[Any, Floats]]:
    """Returns evenly spaced images, each with its depth in metres."""
    paths = sorted((data / "rgb").iterdir())
    chosen = []
    for path in paths[:: max(len(paths) // count, 1)][:count]:
        depth = Image.open(data / "depth" / f"{path.stem}.png")
        millimetres = np.asarray(depth.resize(size, Image.Resampling.NEAREST), np.float32)
        chosen.append(
            (Image.open(path).convert("RGB").resize(size), millimetres / np.float32(1000))
        )
    return chosen


def pixels(image: Any) -> Any:
    rgb = torch.tensor(np.asarray(image, np.float32)) / 255
    standard = (rgb - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    return standard.permute(2, 0, 1)[None]


def make(dinov2: Path, data: Path, out: Path) -> None:
    torch.manual_seed(0)
    encoder = transformers.Dinov2Backbone.from_pretrained(
        dinov2, out_indices=TAPS, reshape_hidden_states=False
    )
    config = transformers.DepthAnythingConfig(
        backbone_config=encoder.config, reassemble_hidden_size=encoder.config.hidden_size
    )
    model = transformers.DepthAnythingForDepthEstimation(config).eval()
    model.backbone.load_state_dict(encoder.state_dict())
    learners = torch.nn.ModuleList([model.neck, model.head])
    for module in learners.modules():
        if hasattr(module, "reset_parameters"):
            module.reset_parameters()
    torch.nn.init.constant_(model.head.conv3.bias, 0.4)  # The last ReLU must start alive.

    with torch.no_grad():
        samples = [
            (model.backbone(pixels(image)).feature_maps, torch.tensor(depth))
            for image, depth in pairs(data, TRAINING_IMAGES, TRAINING_SIZE)
        ]
    optimiser = torch.optim.AdamW(learners.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-4, total_steps=TRAINING_STEPS)
    grid = (TRAINING_SIZE[1] // PATCH, TRAINING_SIZE[0] // PATCH)
    for index in torch.randint(len(samples), (TRAINING_STEPS,)):
        taps, depth = samples[index]
        inverse = model.head(model.neck(taps, *grid), *grid)[0]
        optimiser.zero_grad()
        (inverse - 1 / depth)[depth > 0].abs().mean().backward()
        optimiser.step()
        schedule.step()
    model.save_pretrained(out)


def abs_rel(inverse: Floats, depth: Floats) -> float:
    """Scores relative inverse depth after fitting its scale and shift to the truth."""
    known = depth > 0
    scale, shift = np.polyfit(inverse[known], 1 / depth[known], 1)
    fitted = 1 / np.maximum(scale * inverse[known] + shift, 0.1)
    return float(np.abs(fitted / depth[known] - 1).mean())


def library_outputs(model: Any, image: Any) -> tuple[Floats, Floats | None]:
    """Returns the taps, normalised without gain or bias, and the head's output if there is one."""
    output = model(pixels(image), output_hidden_states=True)
    taps = torch.stack([output.hidden_states[tap][0, 1:] for tap in TAPS], 1)
    taps = torch.nn.functional.layer_norm(taps, taps.shape[-1:], eps=1e-6).numpy()
    return taps, output.predicted_depth[0].numpy() if "predicted_depth" in output else None


def compare(program: Path, checkpoint: Path, data: Path) -> None:
    has_head = transformers.AutoConfig.from_pretrained(checkpoint).model_type == "depth_anything"
    kind = transformers.AutoModelForDepthEstimation if has_head else transformers.AutoModel
    model = kind.from_pretrained(checkpoint).eval().requires_grad_(False)
    errors: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        chosen = pairs(data, COMPARED_IMAGES, COMPARED_SIZE)
        paths = [f"{folder}/{index}.png" for index in range(len(chosen))]
        for path, (image, _) in zip(paths, chosen, strict=True):
            image.save(path)
        subprocess.run([program, checkpoint, *paths], check=True)
        for path, (image, depth) in zip(paths, chosen, strict=True):
            taps, inverse = library_outputs(model, image)
            found = {} if inverse is None else {"library: AbsRel": abs_rel(inverse, depth)}
            for precision in ("float", "int8", "prepared"):
                ours = np.fromfile(f"{path}.{precision}.taps", np.float32).reshape(taps.shape)
                found[f"{precision}: RMS error of taps"] = np.sqrt(np.square(ours - taps).mean())
                if inverse is None:
                    continue
                ours = np.fromfile(f"{path}.{precision}.inverse", np.float32).reshape(depth.shape)
                difference = np.abs(ours - inverse) / np.maximum(inverse, inverse.mean() / 100)
                found[f"{precision}: mean relative difference"] = difference.mean()
                found[f"{precision}: largest relative difference"] = difference.max()
                found[f"{precision}: AbsRel"] = abs_rel(ours, depth)
            for name, error in found.items():
                errors.setdefault(name, []).append(error)
    for name, values in errors.items():
        print(f"{name:40} mean {np.mean(values):.6f}, worst image {max(values):.6f}")


if __name__ == "__main__":
    if len(sys.argv) != 5 or sys.argv[1] not in ("make", "compare"):
        sys.exit(__doc__)
    torch.set_num_threads(1)
    {"make": make, "compare": compare}[sys.argv[1]](*map(Path, sys.argv[2:]))
