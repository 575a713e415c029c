"""The encoder and the head together."""

from pathlib import Path

import torch
from encoder import TAPS, Encoder, token_grid
from head import Head
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional


def fingerprints(images: Tensor) -> Tensor:
    """Returns the 8 by 6 thumbnails by which fathom-train knows the images that were learned."""
    small = torch.cat([functional.adaptive_avg_pool2d(x.float(), (6, 8)) for x in images.split(16)])
    luma = torch.tensor([0.299, 0.587, 0.114], device=images.device).view(3, 1, 1)
    return (small * luma).sum(1).flatten(1).half()


class Network:
    def __init__(self, checkpoint: Path, device: str, rank: int = 0, first_block: int = 0) -> None:
        self.device = device
        self.encoder = Encoder(checkpoint, rank, first_block, device)
        self.head = Head(TAPS * self.encoder.width, device)

    def run(self, images: Tensor, max_tokens: int, drop: float = 0) -> tuple[Tensor, Tensor]:
        """Returns log depth, and the last block's tokens."""
        grid = token_grid(images.shape[3] / images.shape[2], max_tokens)
        with torch.autocast(self.device, torch.bfloat16, enabled=self.device == "cuda"):
            taps = self.encoder.run(images, grid, drop)
            return self.head.run(taps, images), taps[..., -self.encoder.width :]

    def save(self, folder: Path, seen: Tensor) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        adapters = {name: value.detach().half() for name, value in self.encoder.adapters.items()}
        adapters |= {"taps": torch.tensor(self.encoder.taps).float(), "seen": fingerprints(seen)}
        save_file(adapters, folder / "adapters.safetensors")
        save_file(self.head.layers.state_dict(), folder / "head.safetensors")

    def load(self, folder: Path) -> None:
        adapters = load_file(folder / "adapters.safetensors", device=self.device)
        self.encoder.adapters = {
            name: value.float().requires_grad_() for name, value in adapters.items() if "." in name
        }
        self.head.layers.load_state_dict(load_file(folder / "head.safetensors"))
