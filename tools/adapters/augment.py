"""Draws augmented views on the device: framing, pasted cut-outs, and a camera's faults."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

BORDER = 0.03  # NYU's white border would give away how far a view was cropped, so none reaches it.
CUTOUT_LAYERS = 5


@dataclass
class Views:
    images: Tensor  # These are RGB from 0 to 1.
    log_depth: Tensor
    weights: Tensor  # Each pixel counts this much in the loss.


def _uniform(like: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    return torch.empty(len(like), channels, 1, 1, device=like.device).uniform_(low, high)


def _chance(like: Tensor, probability: float) -> Tensor:
    return (_uniform(like, 0, 1) < probability).float()


def _warp(
    size: tuple[int, int], scales: tuple[Tensor, Tensor], angle: Tensor, centre: Tensor
) -> Tensor:
    """Returns a grid for grid_sample() that turns a view about `centre` and scales it."""
    rows, columns = size
    y = ((2 * torch.arange(rows, device=angle.device) + 1) / rows - 1)[:, None]
    x = ((2 * torch.arange(columns, device=angle.device) + 1) / columns - 1) * columns / rows
    x, y = x - centre[:, :1], y - centre[:, 1:]
    across = (angle.cos() * x - angle.sin() * y) * scales[0]
    down = (angle.sin() * x + angle.cos() * y) * scales[1]
    return torch.stack([across[:, 0], down[:, 0]], 3)


def _blur(planes: Tensor, side: int) -> Tensor:
    return functional.avg_pool2d(planes, side, 1, side // 2, count_include_pad=False)


def _outline_weights(log_depth: Tensor) -> Tensor:
    """Discounts the pixels around jumps, where in-painted depth is blurred and misplaced."""
    span = functional.max_pool2d(log_depth, 3, 1, 1) + functional.max_pool2d(-log_depth, 3, 1, 1)
    return 1 - 0.85 * ((span - 0.06) / 0.06).clamp(0, 1)


def frame(
    images: Tensor, log_depth: Tensor | None, size: tuple[int, int], exact: bool = False
) -> Views:
    """Crops, tilts and mirrors images. Depth shrinks with the crop, as if the lens were the same."""
    source, aspect = images.shape[3] / images.shape[2], size[1] / size[0]
    height = min(1, source / aspect) * (1 - BORDER) * (1 - 0.5 * _uniform(images, 0, 1) ** 2.5)
    spare = torch.cat([1 - BORDER - height * aspect / source, 1 - BORDER - height], 1)
    mirror = 1 - 2 * _chance(images, 0.5)
    angle = _uniform(images, -1, 1) ** 3 * 0.15
    origin = torch.zeros(len(images), 2, 1, 1, device=images.device)
    grid = _warp(size, (mirror * height / source, height), angle, origin)
    grid = grid + (spare * _uniform(images, -1, 1, 2)).permute(0, 2, 3, 1)
    inside = (grid.abs().amax(3) < 1)[:, None].float()
    grid = (grid / (1 - BORDER)).clamp(-1, 1) * (1 - BORDER)

    def sample(planes: Tensor) -> Tensor:
        return functional.grid_sample(planes, grid, padding_mode="border", align_corners=False)

    if log_depth is None:
        return Views(sample(images / 255), torch.zeros_like(inside), inside)
    filled = log_depth.nan_to_num(0)
    weights = log_depth.isfinite() * (1.0 if exact else _outline_weights(filled))
    zoom = (height * math.sqrt(aspect / source)).log()
    return Views(sample(images / 255), sample(filled) + zoom, sample(weights.float()) * inside)


def paste(views: Views, cutouts: Tensor, share: float) -> Views:
    """Puts cut-outs before all that they cover in `share` of the views. Their outlines are exact."""
    images, log_depth, weights = views.images, views.log_depth, views.weights
    size = (images.shape[2], images.shape[3])
    chosen = _chance(images, share)
    # Against the sky or a far wall, a cut-out is still about as near as the rest of the scene.
    farthest = 0.3 - (-log_depth).exp().mean((2, 3), keepdim=True).log()
    for _ in range(CUTOUT_LAYERS):
        picks = torch.randint(len(cutouts), (len(images),), device=images.device)
        extent = _uniform(images, math.log(0.15), math.log(1.1)).exp()
        mirror = 1 - 2 * _chance(images, 0.5)
        across = _uniform(images, -1, 1) * size[1] / size[0]
        centre = torch.cat([across, _uniform(images, -0.6, 1)], 1)
        grid = _warp(size, (mirror / extent, 1 / extent), _uniform(images, -1, 1) ** 3, centre)
        layer = functional.grid_sample(cutouts[picks] / 255, grid, align_corners=False)
        layer = layer * chosen * _chance(images, 0.55)
        opacity = layer[:, 3:]
        solid = opacity > 0.5

        # The scene's light tints the cut-out, so that colour does not give it away.
        light = (images.mean((2, 3), keepdim=True) / 0.5).sqrt() * _uniform(images, 0.6, 1.15)
        images = images * (1 - opacity) + layer[:, :3] * light
        behind = log_depth.where(solid, farthest).amin((2, 3), keepdim=True).minimum(farthest)
        # Most things rest on the nearest surface that they cover. If they all floated before it, the
        # network would learn to pull every object forward.
        front = behind - 0.01 - 0.25 * _uniform(images, 0, 1) ** 4
        thickness = _blur(functional.avg_pool2d(opacity, 7), 7)
        bulge = 0.06 * extent * functional.interpolate(thickness, size, mode="bilinear")
        log_depth = (front - bulge).where(solid, log_depth)
        weights = torch.where(solid, 1.0, weights)
    return Views(images.clamp(0, 1), log_depth, weights)


def degrade(images: Tensor) -> Tensor:
    """Varies exposure, colour, sharpness and noise, and adds a white border to some images."""
    grey = images.mean(1, keepdim=True)
    saturation = _uniform(images, 0.5, 1.6) * (1 - _chance(images, 0.06))
    images = (grey + saturation * (images - grey)).clamp(0, 1)
    images = images.lerp(images.flip(1), _chance(images, 0.1))
    images = images ** _uniform(images, -0.4, 0.4).exp()
    images = images * _uniform(images, 0.7, 1.25) * _uniform(images, 0.88, 1.12, 3)
    softness = _uniform(images, -1, 1) * _chance(images, 0.5)
    images = images.lerp(_blur(images, 3), softness)
    images = images + torch.randn_like(images) * 0.03 * _uniform(images, 0, 1) ** 2
    border = 1 - functional.pad(torch.ones_like(grey[:1, :, 5:-5, 5:-5]), (5, 5, 5, 5))
    return images.clamp(0, 1).maximum(border * _chance(images, 0.25))
