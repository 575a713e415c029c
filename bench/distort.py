"""Copies a data set as a lens with barrel distortion would have seen it, with its calibration.

python bench/distort.py nyu/val barrel --fov 63.3 --k1 -0.3
fathom eval barrel --camera barrel/camera.yaml --uncertainty
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from PIL import Image

CALIBRATION = """image_width: {width}
image_height: {height}
camera_matrix:
  rows: 3
  cols: 3
  data: [{focal}, 0, {cx}, 0, {focal}, {cy}, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [{k1}, 0, 0, 0, 0]
"""


class Lens:
    """Says where each pixel of the distorted image lies in the original, which is a pinhole's."""

    def __init__(self, size: tuple[int, int], fov: float, k1: float, keep_focal: bool):
        width, height = self.size = size
        focal = width / 2 / np.tan(np.radians(fov) / 2)
        cx, cy = (width - 1) / 2, (height - 1) / 2
        corner = np.hypot(cx, cy) / focal
        # This focal length keeps the corners in place, so that the picture fills the frame.
        new_focal = focal if keep_focal else focal / (1 + k1 * corner**2)
        y, x = np.mgrid[:height, :width] - np.array([cy, cx])[:, None, None]
        seen = np.maximum(np.hypot(x, y), 1e-6)
        rays = np.linspace(0, 1.01 * corner, 10_000)
        scale = focal * np.interp(seen / new_focal, rays * (1 + k1 * rays**2), rays) / seen
        self.x, self.y = cx + scale * x, cy + scale * y
        self.inside = (np.abs(self.x - cx) <= width / 2) & (np.abs(self.y - cy) <= height / 2)
        self.calibration = CALIBRATION.format(
            width=width, height=height, focal=new_focal, cx=cx, cy=cy, k1=k1
        )

    def photograph(self, image: Image.Image) -> Image.Image:
        """Samples bilinearly. Whatever the original does not show is black."""
        pixels = np.asarray(image.convert("RGB"), np.float32)
        x, y = np.clip(self.x, 0, image.width - 1.001), np.clip(self.y, 0, image.height - 1.001)
        left, top = x.astype(int), y.astype(int)
        across, down = (x - left)[..., None], (y - top)[..., None]
        upper, lower = (
            (1 - across) * pixels[row, left] + across * pixels[row, left + 1]
            for row in (top, top + 1)
        )
        blended = ((1 - down) * upper + down * lower) * self.inside[..., None]
        return Image.fromarray(blended.round().astype(np.uint8))

    def depth(self, depth: Image.Image) -> Image.Image:
        """Takes the nearest pixel. Depth along the optical axis is the same through any lens."""
        values = np.asarray(depth.resize(self.size, Image.Resampling.NEAREST))
        rows = np.clip(self.y.round().astype(int), 0, self.size[1] - 1)
        columns = np.clip(self.x.round().astype(int), 0, self.size[0] - 1)
        return Image.fromarray((values[rows, columns] * self.inside).astype(np.uint16))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="a pairs.csv's folder, of images of one size")
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--fov", type=float, required=True, help="of the original, in degrees")
    parser.add_argument("--k1", type=float, default=-0.3)
    parser.add_argument("--keep-focal", action="store_true", help="leave black around the picture")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth pair")
    args = parser.parse_args()
    with open(args.dataset / "pairs.csv", newline="") as file:
        pairs = list(csv.DictReader(file))[:: args.every]
    size = Image.open(args.dataset / pairs[0]["image"]).size
    lens = Lens(size, args.fov, args.k1, args.keep_focal)
    for folder in ("rgb", "depth"):
        (args.out / folder).mkdir(parents=True)
    (args.out / "camera.yaml").write_text(lens.calibration)
    for number, pair in enumerate(pairs):
        image, depth = (Image.open(args.dataset / pair[column]) for column in ("image", "depth"))
        lens.photograph(image).save(args.out / f"rgb/{number:04}.jpg", quality=95)
        lens.depth(depth).save(args.out / f"depth/{number:04}.png", compress_level=1)


if __name__ == "__main__":
    main()
