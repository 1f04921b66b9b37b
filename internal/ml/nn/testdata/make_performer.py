"""Write performer.safetensors: PyTorch's outputs and gradients for the layers of Kim et al.

Each sequence goes through on its own, so nothing here packs, pads or masks.
Run it from this folder, with torch and safetensors installed.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor

LENGTHS = [1, 5, 20, 3]
HIDDEN, HEADS, HEAD, INNER, FEATURES, LAYERS = 12, 2, 4, 10, 8, 2
HALF = HIDDEN // 2

Weights = dict[str, Tensor]


def below(w: Weights, prefix: str) -> Weights:
    return {name.removeprefix(prefix): t for name, t in w.items() if name.startswith(prefix)}


def linear(w: Weights, name: str, x: Tensor) -> Tensor:
    return F.linear(x, w[f"{name}.weight"], w[f"{name}.bias"])


def scale_norm(w: Weights, x: Tensor) -> Tensor:
    return w["g"] * F.normalize(x, dim=-1, eps=1e-5)


def favor(w: Weights, x: Tensor) -> Tensor:
    q, k, v = linear(w, "qkv", x).view(-1, 3, HEADS, HEAD).permute(1, 2, 0, 3)
    kernel = (F.relu(q @ w["features"].T) + 1e-3) @ (F.relu(k @ w["features"].T) + 1e-3).mT
    return linear(w, "out", (kernel / kernel.sum(-1, keepdim=True) @ v).transpose(0, 1).flatten(1))


def performer(w: Weights, x: Tensor) -> Tensor:
    x1, x2 = x.chunk(2, -1)
    for i in range(LAYERS):
        p = below(w, f"layer.{i}.")
        x1 = x1 + favor(below(p, "attention."), scale_norm(below(p, "attention_norm."), x2))
        inner = linear(p, "feed_forward.up", scale_norm(below(p, "feed_forward_norm."), x1))
        x2 = x2 + linear(p, "feed_forward.down", F.gelu(inner))
    return torch.cat([x1, x2], -1)


def bilstm(w: Weights, x: Tensor) -> Tensor:
    named = {}
    for name, t in w.items():
        _, layer, direction, kind = name.split(".")
        named[f"{kind}_l{layer}" + ("_reverse" if direction == "backward" else "")] = t
    module = torch.nn.LSTM(HIDDEN, HALF, LAYERS, bidirectional=True)
    return torch.func.functional_call(module, named, x)[0]


def linear_shapes(name: str, inputs: int, outputs: int) -> dict[str, list[int]]:
    return {f"{name}.weight": [outputs, inputs], f"{name}.bias": [outputs]}


def case(name: str, f: Callable[[Weights, Tensor], Tensor], width: int, shapes: dict[str, list[int]]) -> Weights:
    w = {n: (torch.randn(s) * 0.5).requires_grad_(not n.endswith("features")) for n, s in shapes.items()}
    x = torch.randn(sum(LENGTHS), width, requires_grad=True)
    y = torch.cat([f(w, part) for part in x.split(LENGTHS)])
    dy = torch.randn_like(y)
    y.backward(dy)
    out = {"x": x, "y": y, "dy": dy, "dx": x.grad}
    out |= {f"weight.{n}": t for n, t in w.items()} | {f"grad.{n}": t.grad for n, t in w.items() if t.requires_grad}
    return {f"{name}.{n}": t.detach().contiguous() for n, t in out.items()}


def main() -> None:
    torch.manual_seed(1)
    attention = linear_shapes("qkv", HALF, 3 * HEADS * HEAD) | linear_shapes("out", HEADS * HEAD, HALF)
    attention["features"] = [FEATURES, HEAD]
    layer = {f"attention.{n}": s for n, s in attention.items()} | {"attention_norm.g": [1], "feed_forward_norm.g": [1]}
    layer |= linear_shapes("feed_forward.up", HALF, INNER) | linear_shapes("feed_forward.down", INNER, HALF)
    rows = 4 * HALF
    gates = {"weight_ih": [rows, HIDDEN], "weight_hh": [rows, HALF], "bias_ih": [rows], "bias_hh": [rows]}
    lstm = {f"{d}.{n}": s for d in ("forward", "backward") for n, s in gates.items()}

    def stack(shapes: dict[str, list[int]]) -> dict[str, list[int]]:
        return {f"layer.{i}.{n}": s for i in range(LAYERS) for n, s in shapes.items()}

    tensors = case("scale_norm", scale_norm, HALF, {"g": [1]}) | case("favor", favor, HALF, attention)
    tensors |= case("performer", performer, HIDDEN, stack(layer)) | case("bilstm", bilstm, HIDDEN, stack(lstm))
    save_file(tensors, "performer.safetensors")


if __name__ == "__main__":
    main()
