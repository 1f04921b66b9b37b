"""Time one DPA pre-training step in plain PyTorch, at the paper's Table 3 sizes.

The speed peer for `dpa`: what a competent PyTorch user would write. Activations are
stored (no reversible recomputation), which is PyTorch's faster choice. Prints one JSON
line. Only real interactions count towards the rate, never padding.

  --lengths full    every sequence fills the window
  --lengths santa   log-normal lengths with the paper's median 50 and mean 311,
                    at least 15, cut to the window
  --pad window      pad to the window, as the paper's code base would
  --pad bucket      batch sequences of like length and pad to a multiple of 64
"""

import argparse
import json
import math
import random
import statistics
import time
from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn

CATEGORIES = {"eid": 14419, "part": 7, "response": 4, "timeliness": 2}
EMBED, HEAD, FEATURES, LAYERS, DROPOUT, MASK_RATIO = 256, 64, 256, 4, 0.1, 0.6


class ScaleNorm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.g = nn.Parameter(torch.ones(()))

    def forward(self, x: Tensor) -> Tensor:
        return self.g * F.normalize(x, dim=-1, eps=1e-5)


class Favor(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * heads * HEAD)
        self.out = nn.Linear(heads * HEAD, width)
        blocks = [torch.linalg.qr(torch.randn(HEAD, HEAD))[0] for _ in range(FEATURES // HEAD)]
        norms = torch.randn(FEATURES, HEAD).norm(dim=1, keepdim=True)
        self.register_buffer("w", torch.cat(blocks) * norms * HEAD**-0.25)

    def forward(self, x: Tensor, real: Tensor) -> Tensor:
        b, n, _ = x.shape
        q, k, v = self.qkv(x).view(b, n, 3, self.heads, HEAD).permute(2, 0, 3, 1, 4)
        q = F.relu(q @ self.w.T) + 1e-3
        k = (F.relu(k @ self.w.T) + 1e-3) * real[:, None, :, None]
        y = (q @ (k.transpose(-1, -2) @ v)) / (q @ k.sum(2).unsqueeze(-1))
        y = self.out(y.transpose(1, 2).reshape(b, n, -1))
        return F.dropout(y, DROPOUT, self.training)


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int) -> None:
        super().__init__()
        self.norm1, self.attend, self.norm2 = ScaleNorm(), Favor(width, heads), ScaleNorm()
        self.feed = nn.Sequential(nn.Linear(width, inner), nn.GELU(), nn.Dropout(DROPOUT), nn.Linear(inner, width))

    def forward(self, x1: Tensor, x2: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        y1 = x1 + self.attend(self.norm1(x2), real)
        return y1, x2 + self.feed(self.norm2(y1))


class Tower(nn.Module):
    def __init__(self, hidden: int, heads: int, inner: int, out: int) -> None:
        super().__init__()
        self.enter, self.leave = nn.Linear(EMBED, hidden), nn.Linear(hidden, out)
        self.layers = nn.ModuleList(Layer(hidden // 2, heads, inner) for _ in range(LAYERS))

    def forward(self, x: Tensor, real: Tensor) -> Tensor:
        x1, x2 = self.enter(x).chunk(2, -1)
        for layer in self.layers:
            x1, x2 = layer(x1, x2, real)
        return self.leave(torch.cat([x1, x2], -1))


class DPA(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tables = nn.ModuleDict({name: nn.Embedding(n + 2, EMBED) for name, n in CATEGORIES.items()})
        self.times = nn.Linear(3, EMBED, bias=False)
        self.row, self.col = nn.Parameter(torch.randn(32, 1, 64)), nn.Parameter(torch.randn(1, 32, 192))
        self.generator, self.discriminator = Tower(64, 2, 256, EMBED), Tower(256, 8, 1024, 1)

    def forward(
        self, eid: Tensor, part: Tensor, response: Tensor, timeliness: Tensor, times: Tensor, real: Tensor
    ) -> Tensor:
        t = self.tables
        position = torch.cat([self.row.expand(-1, 32, -1), self.col.expand(32, -1, -1)], -1).view(-1, EMBED)
        rest = t["eid"](eid) + t["part"](part) + t["timeliness"](timeliness) + self.times(times)
        rest = rest + position[: eid.shape[1]]
        masked = (torch.rand(real.shape, device=real.device) < MASK_RATIO) & real
        hidden = self.generator(rest + t["response"](response.masked_fill(masked, 4)), real)
        logits = (hidden @ t["response"].weight[:4].T).float()
        generator_loss = F.cross_entropy(logits.flatten(0, 1), response.flatten(), reduction="none")
        gumbel = -torch.log(-torch.log(torch.rand_like(logits)))
        replaced = torch.where(masked, (logits.detach() + gumbel).argmax(-1), response)
        verdict = self.discriminator(rest + t["response"](replaced), real).squeeze(-1).float()
        loss = F.binary_cross_entropy_with_logits(verdict, (replaced == response).float(), reduction="none")
        return ((generator_loss * masked.flatten()).sum() + (loss * real).sum()) / real.sum()


def batches(args: argparse.Namespace) -> Iterator[tuple[list[Tensor], int]]:
    """One pass of (tensors, real interactions), already on the device."""
    rng = random.Random(1)
    sigma = math.sqrt(2 * math.log(311 / 50))
    lengths = [args.window] * (args.batch * args.steps)
    if args.lengths == "santa":
        lengths = [min(args.window, max(15, round(rng.lognormvariate(math.log(50), sigma)))) for _ in lengths]
    if args.pad == "bucket":
        lengths.sort()
    for i in range(0, len(lengths), args.batch):
        some = lengths[i : i + args.batch]
        width = args.window if args.pad == "window" else -(-max(some) // 64) * 64
        shape = (args.batch, width)
        tensors = [torch.randint(n, shape) for n in CATEGORIES.values()]
        tensors += [torch.rand(*shape, 3), torch.arange(width) < torch.tensor(some)[:, None]]
        yield [x.to(args.device) for x in tensors], sum(some)


def main() -> None:
    p = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    p.add_argument("--device", default="cpu")
    p.add_argument("--precision", choices=["fp32", "bf16"], default="fp32")
    p.add_argument("--lengths", choices=["full", "santa"], default="full")
    p.add_argument("--pad", choices=["window", "bucket"], default="window")
    p.add_argument("--compile", action="store_true")
    p.add_argument("--batch", type=int, default=64)
    p.add_argument("--window", type=int, default=1024)
    p.add_argument("--steps", type=int, default=16)
    p.add_argument("--passes", type=int, default=3)
    args = p.parse_args()

    torch.manual_seed(1)
    cuda = args.device.startswith("cuda")
    model = DPA().to(args.device)
    adam = torch.optim.Adam(model.parameters(), 1e-4, betas=(0.9, 0.98), eps=1e-9, fused=True)
    forward = torch.compile(model) if args.compile else model
    data = list(batches(args))
    seconds = []
    for _ in range(1 + args.passes):  # the first pass warms up
        start = time.perf_counter()
        for tensors, _ in data:
            with torch.autocast("cuda" if cuda else "cpu", torch.bfloat16, args.precision == "bf16"):
                loss = forward(*tensors)
            loss.backward()
            adam.step()
            adam.zero_grad()
        assert math.isfinite(loss.item())
        seconds.append(time.perf_counter() - start)
    median = statistics.median(seconds[1:])
    result = {
        "interactions_per_s": round(sum(n for _, n in data) / median),
        "ms_per_step": round(1000 * median / len(data), 2),
        "warmup_s": round(seconds[0], 1),
        "peak_gpu_mib": torch.cuda.max_memory_allocated() >> 20 if cuda else None,
    }
    print(json.dumps(result | vars(args) | {"torch": torch.__version__}))


if __name__ == "__main__":
    main()
