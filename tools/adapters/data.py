"""Reads RGBD pairs, photographs and cut-outs into tensors."""

import csv
import zlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from augment import Views
from torch import Tensor

HELD_OUT_ONE_IN = 6
PHOTOGRAPH_SIZE = (896, 560)
CUTOUT_SIDE = 320


@dataclass
class Pairs:
    images: Tensor  # These are RGB bytes.
    log_depth: Tensor  # NaN stands for no measurement.
    held_out: Tensor  # True marks the pairs of scenes that the adapters must not see.

    def select(self, chosen: Tensor) -> "Pairs":
        return Pairs(self.images[chosen], self.log_depth[chosen], self.held_out[chosen])


def _rgb(path: Path) -> Tensor:
    return torch.from_numpy(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)).permute(2, 0, 1)


def _log_depth(path: Path, units_per_metre: float) -> Tensor:
    units = torch.from_numpy(cv2.imread(str(path), cv2.IMREAD_UNCHANGED).astype(np.float32))
    return (units / units_per_metre).log().where((units > 0) & (units < 65535), torch.nan)[None]


def read_pairs(folder: Path, device: str, units_per_metre: float = 1000) -> Pairs:
    """Reads a data set with a pairs.csv, whose pairs all have one size."""
    with (folder / "pairs.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    with ThreadPoolExecutor() as pool:
        images = list(pool.map(lambda row: _rgb(folder / row["image"]), rows))
        depths = list(
            pool.map(lambda row: _log_depth(folder / row["depth"], units_per_metre), rows)
        )
    held_out = [zlib.crc32(row["scene"].encode()) % HELD_OUT_ONE_IN == 0 for row in rows]
    tensors = torch.stack(images), torch.stack(depths), torch.tensor(held_out)
    return Pairs(*(tensor.to(device) for tensor in tensors))


def write_views(batches: Iterable[Views], folder: Path) -> None:
    """Writes views as a data set, with depth in millimetres at half of the images' resolution."""
    for part in ("rgb", "depth"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for batch, views in enumerate(batches):
        images = (255 * views.images).round().byte().flip(1).permute(0, 2, 3, 1)
        # Steps of half a percent compress well.
        log_depth = (200 * torch.nn.functional.avg_pool2d(views.log_depth, 2)).round() / 200
        trusted = torch.nn.functional.avg_pool2d(views.weights, 2) > 0.5
        depths = (1000 * log_depth.exp()).clamp(1, 65534) * trusted
        for i, (image, depth) in enumerate(zip(images.cpu().numpy(), depths.cpu().numpy())):
            name = f"{batch:04}-{i:02}"
            cv2.imwrite(str(folder / f"rgb/{name}.jpg"), image, [cv2.IMWRITE_JPEG_QUALITY, 88])
            depth_file = str(folder / f"depth/{name}.png")
            cv2.imwrite(depth_file, depth[0].astype(np.uint16), [cv2.IMWRITE_PNG_COMPRESSION, 6])


def read_photographs(folder: Path, device: str) -> Tensor:
    """Reads each JPEG, cropped about its centre to one shape."""

    def read(path: Path) -> Tensor:
        image = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
        width, height = PHOTOGRAPH_SIZE
        scale = min(image.shape[1] / width, image.shape[0] / height)
        centre = (image.shape[1] / 2, image.shape[0] / 2)
        image = cv2.getRectSubPix(image, (round(width * scale), round(height * scale)), centre)
        image = cv2.resize(image, PHOTOGRAPH_SIZE, interpolation=cv2.INTER_AREA)
        return torch.from_numpy(image).permute(2, 0, 1)

    with ThreadPoolExecutor() as pool:
        return torch.stack(list(pool.map(read, sorted(folder.glob("*.jpg"))))).to(device)


def read_cutouts(folder: Path, device: str) -> Tensor:
    """Reads each transparent PNG into a square of RGBA bytes, and adds railings and branches."""
    images = [cv2.imread(str(path), cv2.IMREAD_UNCHANGED) for path in sorted(folder.glob("*.png"))]
    random = np.random.default_rng(0)
    squares = [_square(image) for image in images]
    squares += [draw(random) for draw in (_railing, _branches) for _ in range(len(images) // 6)]
    return torch.from_numpy(np.stack(squares)[..., [2, 1, 0, 3]]).permute(0, 3, 1, 2).to(device)


def _square(image: np.ndarray) -> np.ndarray:
    """Centres a cut-out in a square, with its colours multiplied by its opacity."""
    image = image.astype(np.float32)
    image[..., :3] *= image[..., 3:] / 255
    scale = CUTOUT_SIDE / max(image.shape[:2])
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=method)
    spare = [CUTOUT_SIDE - side for side in image.shape[:2]]
    return np.pad(image, [(n // 2, n - n // 2) for n in spare] + [(0, 0)]).astype(np.uint8)


def _stroke(canvas: np.ndarray, ends: np.ndarray, width: float, colour: np.ndarray) -> None:
    """Draws a rod with a lit side, so that it looks round."""
    for share, light in ((1.0, 0.65), (0.55, 1.0)):
        start, end = ((ends - width * (1 - share) / 4).round().astype(int)).tolist()
        paint = (*(colour * light).tolist(), 255)
        cv2.line(canvas, start, end, paint, max(round(width * share), 1), cv2.LINE_AA)


def _railing(random: np.random.Generator) -> np.ndarray:
    canvas = np.zeros((CUTOUT_SIDE, CUTOUT_SIDE, 4), np.uint8)
    colour = random.uniform(20, 215) + random.uniform(-20, 40, 3)
    top, bottom = random.uniform(8, 160), CUTOUT_SIDE - 8
    width = random.uniform(2, 9)
    for x in np.linspace(10, CUTOUT_SIDE - 10, random.integers(2, 14)):
        _stroke(canvas, np.array([[x, top], [x, bottom]]), width, colour)
    for y in np.linspace(top, bottom, random.integers(1, 5)):
        _stroke(canvas, np.array([[10, y], [CUTOUT_SIDE - 10, y]]), 1.4 * width, colour)
    return canvas


def _branches(random: np.random.Generator) -> np.ndarray:
    canvas = np.zeros((CUTOUT_SIDE, CUTOUT_SIDE, 4), np.uint8)
    bark = np.array([40, 60, 80]) * random.uniform(0.5, 1.6)
    green = random.uniform([10, 80, 30], [70, 170, 130])
    leaf, levels = random.uniform(5, 20), int(random.integers(2, 5))

    def grow(start: np.ndarray, angle: float, length: float, level: int) -> None:
        end = start + length * np.array([np.sin(angle), -np.cos(angle)])
        _stroke(canvas, np.stack([start, end]), 2 + 1.5 * (levels - level), bark)
        for _ in range(random.integers(2, 4)):
            turned = angle + random.normal(0, 0.6)
            if level < levels:
                grow(end, turned, 0.65 * length, level + 1)
            elif random.random() < 0.5:
                shape = (end.tolist(), (2 * leaf, leaf), np.degrees(turned) + 90)
                paint = (*(green * random.uniform(0.5, 1.4)).tolist(), 255)
                cv2.ellipse(canvas, shape, paint, -1, cv2.LINE_AA)

    grow(np.array([CUTOUT_SIDE / 2, CUTOUT_SIDE - 4]), random.normal(0, 0.1), 105, 0)
    return canvas
