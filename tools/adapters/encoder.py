"""DINOv2 with low-rank adapters (Hu et al., 2021) on each block's four linear layers."""

import math
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

PATCH = 14
HEAD_WIDTH = 64
TAPS = 4  # The decoder reads the outputs of this many evenly spaced blocks, as DPT does.
MEAN = (0.485, 0.456, 0.406)
DEVIATION = (0.229, 0.224, 0.225)
JOINED = "attention.attention.qkv"
LAYERS = (JOINED, "attention.output.dense", "mlp.fc1", "mlp.fc2")


def token_grid(aspect: float, max_tokens: int) -> tuple[int, int]:
    """Returns the rows and columns that the engine's TokenGrid() chooses."""
    shorter = round(math.sqrt(max_tokens / max(aspect, 1 / aspect)))
    longer = max_tokens // shorter
    return (shorter, longer) if aspect >= 1 else (longer, shorter)


class Encoder:
    """A layer's weight is the checkpoint's plus `up @ down`. Only those two factors learn."""

    def __init__(self, checkpoint: Path, rank: int, first_block: int, device: str) -> None:
        self.weights = load_file(checkpoint, device=device)
        self.width = int(self.weights["embeddings.cls_token"].shape[-1])
        self.blocks = sum(name.endswith("norm1.weight") for name in self.weights)
        self.taps = [(tap + 1) * self.blocks // TAPS - 1 for tap in range(TAPS)]
        self.adapters: dict[str, Tensor] = {}
        for block in range(self.blocks):
            prefix = f"encoder.layer.{block}."
            for kind in ("weight", "bias"):
                names = [f"attention.attention.{part}.{kind}" for part in ("query", "key", "value")]
                parts = [self.weights.pop(prefix + name) for name in names]
                self.weights[f"{prefix}{JOINED}.{kind}"] = torch.cat(parts)
            for layer in LAYERS if block >= first_block else ():
                outputs, inputs = self.weights[f"{prefix}{layer}.weight"].shape
                down = torch.randn(rank, inputs, device=device) / math.sqrt(inputs)
                up = torch.zeros(outputs, rank, device=device)
                self.adapters[f"{prefix}{layer}.down"] = down.requires_grad_()
                self.adapters[f"{prefix}{layer}.up"] = up.requires_grad_()
        self.mean = torch.tensor(MEAN, device=device).view(3, 1, 1)
        self.deviation = torch.tensor(DEVIATION, device=device).view(3, 1, 1)
        self.positions: dict[tuple[int, int], Tensor] = {}

    def embed(self, images: Tensor, grid: tuple[int, int]) -> Tensor:
        table = self.weights["embeddings.position_embeddings"]
        if grid not in self.positions:
            side = math.isqrt(table.shape[1] - 1)
            square = table[:, 1:].reshape(1, side, side, -1).permute(0, 3, 1, 2)
            self.positions[grid] = functional.interpolate(square, grid, mode="bicubic")
        size = (grid[0] * PATCH, grid[1] * PATCH)
        pixels = functional.interpolate(images, size, mode="bilinear", antialias=True)
        patches = ((pixels - self.mean) / self.deviation).unflatten(3, (-1, PATCH))
        patches = patches.unflatten(2, (-1, PATCH)).permute(0, 2, 4, 1, 3, 5).flatten(3)
        name = "embeddings.patch_embeddings.projection"
        cells = functional.linear(
            patches, self.weights[f"{name}.weight"].flatten(1), self.weights[f"{name}.bias"]
        )
        cells = cells.flatten(1, 2) + self.positions[grid].flatten(2).mT
        first = self.weights["embeddings.cls_token"] + table[:, :1]
        return torch.cat([first.expand(len(images), -1, -1), cells], 1)

    def run(self, images: Tensor, grid: tuple[int, int], drop: float = 0) -> Tensor:
        """Returns the normalised taps side by side, as images by rows by columns by channels.

        `images` are RGB from 0 to 1. `drop` is the last block's rate of stochastic depth.
        """
        tokens = self.embed(images, grid)
        taps = []
        for block in range(self.blocks):
            tokens = self._block(f"encoder.layer.{block}.", tokens, drop * block / self.taps[-1])
            if block in self.taps:
                taps.append(functional.layer_norm(tokens[:, 1:], (self.width,), eps=1e-6))
        return torch.cat(taps, 2).unflatten(1, grid)

    def _block(self, prefix: str, tokens: Tensor, drop: float) -> Tensor:
        def pair(name: str) -> tuple[Tensor, Tensor]:
            return self.weights[f"{prefix}{name}.weight"], self.weights[f"{prefix}{name}.bias"]

        def normalise(name: str) -> Tensor:
            return functional.layer_norm(tokens, tokens.shape[-1:], *pair(name), eps=1e-6)

        def linear(name: str, inputs: Tensor) -> Tensor:
            outputs = functional.linear(inputs, *pair(name))
            if f"{prefix}{name}.up" not in self.adapters:
                return outputs
            narrow = functional.linear(inputs, self.adapters[f"{prefix}{name}.down"])
            return outputs + functional.linear(narrow, self.adapters[f"{prefix}{name}.up"])

        def add(name: str, branch: Tensor) -> Tensor:
            scale = self.weights[f"{prefix}{name}.lambda1"]
            if drop > 0:
                scale = scale * functional.dropout(tokens.new_ones(len(tokens), 1, 1), drop)
            return torch.addcmul(tokens, branch, scale)

        joined = linear(JOINED, normalise("norm1"))
        heads = joined.unflatten(2, (3, -1, HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(*heads.unbind())
        attended = attended.transpose(1, 2).flatten(2)
        tokens = add("layer_scale1", linear("attention.output.dense", attended))
        hidden = functional.gelu(linear("mlp.fc1", normalise("norm2")))
        return add("layer_scale2", linear("mlp.fc2", hidden))
