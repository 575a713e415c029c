"""Saves photographs at each benchmarked size, as JPEG, PNG and HEIC."""

import argparse
import itertools
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps

SIZES = [(320, 240), (640, 480), (1920, 1080), (4032, 3024), (8160, 6120)]


def fitted(photo: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Enlarged pictures get a sensor's grain, without which they would decode too fast."""
    picture = ImageOps.fit(photo, size)
    if size[0] <= photo.width:
        return picture
    grain = np.random.default_rng(1).integers(-4, 5, (size[1], size[0], 1), np.int16)
    return Image.fromarray((np.asarray(picture) + grain).clip(0, 255).astype(np.uint8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    pillow_heif.register_heif_opener()
    for size, path in zip(SIZES, itertools.cycle(arguments.photos)):
        picture = fitted(Image.open(path).convert("RGB"), size)
        stem = arguments.out / f"{size[0]}x{size[1]}"
        picture.save(stem.with_suffix(".jpg"), quality=92)
        picture.save(stem.with_suffix(".png"), compress_level=1)
        picture.save(stem.with_suffix(".heic"), quality=50, enc_params={"preset": "ultrafast"})


if __name__ == "__main__":
    main()
