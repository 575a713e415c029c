"""Tunes low-rank adapters that make DINOv2 a better encoder for depth. See README.md."""

import argparse
import math
import random
import time
from pathlib import Path

import augment
import data
import torch
from encoder import PATCH, token_grid
from losses import depth_loss, scores
from network import Network
from torch import Tensor
from torch.nn import functional

ASPECTS = (4 / 3, 4 / 3, 4 / 3, 4 / 3, 3 / 4, 3 / 4, 16 / 9, 1.0)
VIEW_TOKENS = 783  # The teacher labels views at this resolution.
MIN_VIEW_TOKENS = 447  # A view drawn more coarsely would alias.
SCALE_INVARIANCE = 0.6
HEAD_RATE = 1.5e-3
WARM_UP_SHARE = 0.04


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("checkpoint", type=Path, help="DINOv2's model.safetensors")
    add("--pairs", type=Path, required=True, help="RGBD pairs, with their scenes named")
    add("--outdoors", type=Path, required=True, help="rendered pairs, in centimetres")
    add("--photographs", type=Path, help="JPEGs, which the teacher labels")
    add("--cutouts", type=Path, required=True, help="PNGs of objects on transparent ground")
    add("--teacher", type=Path, nargs=2, metavar=("CHECKPOINT", "FOLDER"), help="an earlier run")
    add("--start", type=Path, help="go on from the checkpoint in this folder")
    add("--check", type=Path, nargs="*", default=[], help="other pairs to score; none is learned")
    add("--out", type=Path, required=True, help="the folder to write")
    add("--tokens", type=int, nargs="+", default=[111, 223, 783], help="each step draws one")
    add("--seconds", type=float, default=240)
    add("--checkpoints", type=int, default=10, help="save this often")
    add("--batch", type=int, default=32)
    add("--rank", type=int, default=16)
    add("--first-block", type=int, default=0, help="earlier blocks stay as they are")
    add("--rate", type=float, default=6e-4, help="the adapters' peak learning rate")
    add("--drop", type=float, default=0.1, help="the last block's rate of stochastic depth")
    add("--pasted", type=float, default=0.4, help="the share of views that get cut-outs")
    add("--features", type=float, default=0.3, help="the weight of matching the teacher's tokens")
    add("--views", type=int, default=0, help="write this many views, and tune nothing")
    args = parser.parse_args()
    if args.teacher and not args.photographs:
        parser.error("--teacher needs --photographs")
    return args


class Tuner:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        device = "cuda" if torch.cuda.is_available() else "cpu"
        pairs = data.read_pairs(args.pairs, device)
        if pairs.held_out.all() or not pairs.held_out.any():
            raise SystemExit("There are too few scenes to keep some of them from the adapters.")
        print(f"Working on the {'GPU' if device == 'cuda' else 'CPU'}.", flush=True)
        self.pairs = pairs.select(~pairs.held_out)
        self.checks = {"held out": pairs.select(pairs.held_out)}
        self.checks |= {str(folder): data.read_pairs(folder, device) for folder in args.check}
        self.outdoors = data.read_pairs(args.outdoors, device, units_per_metre=100)
        self.cutouts = data.read_cutouts(args.cutouts, device)

        self.student = Network(args.checkpoint, device, args.rank, args.first_block)
        if args.start:
            self.student.load(args.start)
        others = list(self.student.head.layers.parameters())
        self.teacher = None
        if args.teacher:
            self.photographs = data.read_photographs(args.photographs, device)
            self.teacher = Network(args.teacher[0], device)
            self.teacher.load(args.teacher[1])
            widths = self.student.encoder.width, self.teacher.encoder.width
            self.projection = torch.nn.Linear(*widths, device=device)
            others += self.projection.parameters()
        adapters = list(self.student.encoder.adapters.values())
        self.parameters = adapters + others
        groups = [{"params": adapters, "peak": args.rate}, {"params": others, "peak": HEAD_RATE}]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)

    def draw_views(self, tokens: int, indoor_share: float) -> tuple[augment.Views, Tensor]:
        """Returns a batch, and how much of each view's error in scale is forgiven."""
        rows, columns = token_grid(
            random.choice(ASPECTS), VIEW_TOKENS if self.teacher else max(tokens, MIN_VIEW_TOKENS)
        )
        size = (rows * PATCH, columns * PATCH)

        def pick(images: Tensor, count: int) -> Tensor:
            return torch.randint(len(images), (max(count, 1),), device=images.device)

        def of_pairs(pairs: data.Pairs, count: int, exact: bool) -> augment.Views:
            picks = pick(pairs.images, count)
            return augment.frame(pairs.images[picks], pairs.log_depth[picks], size, exact)

        batch = self.args.batch
        indoors = round(batch * indoor_share)
        outdoors = max((batch - indoors) // 4, 1)
        if not self.teacher:
            indoors = batch - outdoors
        parts = [of_pairs(self.pairs, indoors, False), of_pairs(self.outdoors, outdoors, True)]
        if self.teacher:
            picks = pick(self.photographs, batch - indoors - outdoors)
            views = augment.frame(self.photographs[picks], None, size)
            # The mean with the mirrored view's depth is a steadier label than either.
            both = self.teacher.run(torch.cat([views.images, views.images.flip(3)]), VIEW_TOKENS)[0]
            plain, mirrored = both.chunk(2)
            label = functional.interpolate((plain + mirrored.flip(3)) / 2, size, mode="bilinear")
            parts.append(augment.Views(views.images, label, views.weights))
        views = augment.Views(*map(torch.cat, zip(*(vars(part).values() for part in parts))))
        views = augment.paste(views, self.cutouts, self.args.pasted)
        views.images = augment.degrade(views.images)
        invariance = torch.full_like(views.weights[..., :1, :1], 0.9)
        invariance[: len(parts[0].images)] = SCALE_INVARIANCE
        return views, invariance

    def step(self, progress: float) -> Tensor:
        tokens = random.choice(self.args.tokens)
        with torch.no_grad():
            views, invariance = self.draw_views(tokens, 0.7)
        depth, features = self.student.run(views.images, tokens, self.args.drop)
        total = depth_loss(depth, views.log_depth, views.weights, invariance)
        if self.teacher:
            with torch.no_grad():
                wanted = self.teacher.run(views.images, tokens)[1]
            likeness = functional.cosine_similarity(self.projection(features), wanted, 3)
            total = total + self.args.features * (1 - likeness.mean())
        self.optimiser.zero_grad()
        total.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, 1.0)
        share = min(progress / WARM_UP_SHARE, (1 + math.cos(math.pi * progress)) / 2)
        for group in self.optimiser.param_groups:
            group["lr"] = group["peak"] * share
        self.optimiser.step()
        return total.detach()

    def report(self) -> None:
        with torch.no_grad():
            for name, pairs in self.checks.items():
                figures = []
                for tokens in sorted(set(self.args.tokens)):
                    chunks = pairs.images.split(self.args.batch)
                    depth = torch.cat([self.student.run(x / 255, tokens)[0] for x in chunks])
                    abs_rel, corr = scores(depth, pairs.log_depth).mean(0).tolist()
                    figures.append(f"{tokens} tokens: AbsRel {abs_rel:.4f}, corr {corr:.4f}")
                print(f"  {name}: " + "; ".join(figures), flush=True)


def main() -> None:
    args = parse_arguments()
    random.seed(0)
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("high")
    torch.backends.cuda.enable_cudnn_sdp(False)  # It would compile anew for each shape of view.
    tuner = Tuner(args)
    if args.views:
        with torch.no_grad():
            batches = (
                tuner.draw_views(VIEW_TOKENS, 0.55)[0] for _ in range(args.views // args.batch)
            )
            data.write_views(batches, args.out)
        return
    start, steps = time.monotonic(), 0
    for checkpoint in (i / args.checkpoints for i in range(1, args.checkpoints + 1)):
        while (progress := (time.monotonic() - start) / args.seconds) < checkpoint or not steps:
            loss = tuner.step(min(progress, 1))
            steps += 1
        print(f"{steps} steps: loss {loss.item():.4f}", flush=True)
        tuner.student.save(args.out, tuner.pairs.images)
    tuner.report()


if __name__ == "__main__":
    main()
