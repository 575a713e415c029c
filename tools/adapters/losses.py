"""The training loss and the scores, on log depth."""

import torch
from torch import Tensor
from torch.nn import functional

GRADIENT_STEPS = (1, 2, 4, 8)


def depth_loss(predicted: Tensor, truth: Tensor, weights: Tensor, invariance: Tensor) -> Tensor:
    """Returns the mean absolute error, plus that of differences between pixels, as MiDaS has.

    `invariance` is the share of each image's mean error that is forgiven.
    """
    size = predicted.shape[2:]
    error = predicted - functional.interpolate(truth, size, mode="area")
    weights = functional.interpolate(weights, size, mode="area")
    weights = weights / weights.sum((1, 2, 3), keepdim=True).clamp(min=1)
    offset = (weights * error).sum((1, 2, 3), keepdim=True)
    loss = (weights * (error - invariance * offset).abs()).sum()
    for step in GRADIENT_STEPS:
        for errors, shares in ((error, weights), (error.mT, weights.mT)):
            change = errors[..., step:] - errors[..., :-step]
            both = shares[..., step:].minimum(shares[..., :-step])
            loss = loss + 0.4 * (both * change.abs()).sum()
    return loss / len(predicted)


def scores(predicted: Tensor, truth: Tensor) -> Tensor:
    """Returns each image's AbsRel, and the correlation of its inverse depth, inside a margin."""
    predicted = functional.interpolate(predicted, truth.shape[2:], mode="bilinear")
    top, left = truth.shape[2] // 16, truth.shape[3] // 16
    rows = []
    for ours, theirs in zip(*(x[:, 0, top:-top, left:-left] for x in (predicted, truth))):
        both = torch.stack([ours, theirs])[:, theirs.isfinite()]
        abs_rel = (both[0] - both[1]).expm1().abs().mean()
        rows.append(torch.stack([abs_rel, torch.corrcoef((-both).exp())[0, 1]]))
    return torch.stack(rows)
