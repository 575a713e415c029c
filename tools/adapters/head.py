"""A decoder of the same kind as the engine's, through which the adapters learn."""

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 96
BLOCKS = 3
MATTE_SIDE = 7  # Each token gives this many values of `side` along each of its edges.
FIELD_SIDE = 2  # It gives this many of each smooth field: the middle, the step and three colours.
FIELD_OUTPUTS = 5 * FIELD_SIDE**2


class Head:
    def __init__(self, token_length: int, device: str) -> None:
        layers = {
            "input": nn.Linear(token_length, WIDTH),
            "position": nn.Linear(4, WIDTH),
            "output": nn.Linear(WIDTH, FIELD_OUTPUTS + MATTE_SIDE**2),
        }
        for block in range(BLOCKS):
            layers[f"near{block}"] = nn.Linear(5 * WIDTH, WIDTH)
            layers[f"far{block}"] = nn.Linear(WIDTH, WIDTH)
            layers[f"merge{block}"] = nn.Linear(WIDTH, WIDTH)
        nn.init.normal_(layers["output"].weight, std=0.003)
        nn.init.zeros_(layers["output"].bias)
        self.layers = nn.ModuleDict(layers).to(device)

    def run(self, taps: Tensor, images: Tensor) -> Tensor:
        """Returns log depth in metres, as images by 1 by height by width."""
        layers = self.layers
        y, x = (
            (2 * torch.arange(count, device=taps.device) + 1) / count - 1
            for count in taps.shape[1:3]
        )
        y, x = torch.meshgrid(y, x, indexing="ij")
        position = torch.stack([y, x, x.abs(), y * y], 2)
        state = layers["input"](taps).float() + layers["position"](position)
        for block in range(BLOCKS):
            active = state.relu()
            far = layers[f"far{block}"](active.mean((1, 2), keepdim=True))
            near = layers[f"near{block}"](_cross(active, 1 << block))
            state = state + layers[f"merge{block}"]((near + far).relu())
        with torch.autocast(taps.device.type, enabled=False):
            return _draw(layers["output"](state.relu()).permute(0, 3, 1, 2), images)


def _draw(outputs: Tensor, images: Tensor) -> Tensor:
    """Puts each pixel on the near or the far side of a step, as the engine's matte.h describes."""
    side = functional.pixel_shuffle(outputs[:, FIELD_OUTPUTS:], MATTE_SIDE)

    def enlarge(planes: Tensor) -> Tensor:
        return functional.interpolate(planes, side.shape[2:], mode="bilinear")

    def around(planes: Tensor) -> Tensor:
        return enlarge(functional.avg_pool2d(planes, MATTE_SIDE))

    colours = functional.interpolate(images, side.shape[2:], mode="bilinear", antialias=True)
    detail = colours - around(colours)
    detail = detail * (around(detail.square().mean(1, keepdim=True)) + 1e-3).rsqrt()
    fields = functional.pixel_shuffle(outputs[:, :FIELD_OUTPUTS], FIELD_SIDE)
    step = enlarge(functional.softplus(fields[:, 1:2] - 2))
    side = side + (enlarge(fields[:, 2:]) * detail).sum(1, keepdim=True)
    return 1 + enlarge(fields[:, :1]) + step * side.tanh()


def _cross(cells: Tensor, reach: int) -> Tensor:
    """Joins each cell with four around it. The frame's edge stops an arm short."""
    arms = [cells]
    for axis in (1, 2):
        places = torch.arange(cells.shape[axis], device=cells.device)
        for step in (-reach, reach):
            arms.append(cells.index_select(axis, (places + step).clamp(0, len(places) - 1)))
    return torch.cat(arms, 3)
