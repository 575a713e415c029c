"""Scores the shape of depth maps against 8-bit references of inverse depth, where 0 is unknown."""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

JUMP = 0.04  # An edge changes by this share of the reference's range within two pixels.
REACH = 2  # Edges match within this many pixels.


def spread(mask: np.ndarray) -> np.ndarray:
    """Dilates a mask by a disc."""
    padded = np.pad(mask, REACH)
    rows, columns = mask.shape
    offsets = [(y, x) for y in range(-REACH, REACH + 1) for x in range(-REACH, REACH + 1)]
    disc = [(y + REACH, x + REACH) for y, x in offsets if abs(y) < REACH or x == 0]
    return np.stack([padded[y : y + rows, x : x + columns] for y, x in disc]).any(0)


def edges_along_rows(plane: np.ndarray) -> np.ndarray:
    change = np.pad(np.abs(plane[:, 2:] - plane[:, :-2]), ((0, 0), (2, 2)))
    centre = change[:, 1:-1]
    return (centre > JUMP) & (centre >= change[:, :-2]) & (centre > change[:, 2:])


def measure(depth: np.ndarray, levels: np.ndarray) -> tuple[float, float]:
    """Returns the correlation of inverse depth, and the F1 score of its edges."""
    known = ~spread(levels == 0)
    truth = levels / np.ptp(np.percentile(levels[known], [1, 99]))
    inverse = np.asarray(
        Image.fromarray(1 / depth).resize(levels.shape[::-1], Image.Resampling.BILINEAR)
    )
    covariance = np.cov(inverse[known], truth[known])
    fitted = inverse * covariance[0, 1] / covariance[0, 0]
    ours, theirs = (
        (edges_along_rows(x) | edges_along_rows(x.T).T) & known for x in (fitted, truth)
    )
    precision = (ours & spread(theirs)).sum() / max(ours.sum(), 1)
    recall = (theirs & spread(ours)).sum() / max(theirs.sum(), 1)
    correlation = abs(covariance[0, 1]) / np.sqrt(covariance[0, 0] * covariance[1, 1])
    return correlation, 2 * precision * recall / max(precision + recall, 1e-9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("references", type=Path, help="a folder of PNGs")
    parser.add_argument("results", type=Path, help="the .npy files of `fathom estimate`")
    args = parser.parse_args()
    rows = [
        measure(np.load(args.results / f"{path.stem}.npy"), np.asarray(Image.open(path)))
        for path in sorted(args.references.glob("*.png"))
    ]
    correlation, edge_f1 = np.mean(rows, 0)
    print(f"{len(rows)} images: corr {correlation:.3f}, edge F1 {edge_f1:.3f}")


if __name__ == "__main__":
    main()
