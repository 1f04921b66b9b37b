"""Write reference.safetensors: PyTorch's losses and gradients for every kind of head, and its AdamW.

The model is a table with a state for each row of the input; heads_test.go has the same task.
Run it from this folder, with torch and safetensors installed.
"""

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor

WIDTH = 4
# Four sequences of 3, 1, 2 and 2 positions, each after a cls row.
ROWS = torch.tensor([1, 2, 3, 5, 7, 8, 10, 11])
SEQUENCES = [[0, 1, 2, 3], [4, 5], [6, 7, 8], [9, 10, 11]]


def losses() -> dict[str, Tensor]:
    shapes = {"states": [12, WIDTH], "generator": [12, WIDTH], "table.0": [3, WIDTH], "table.1": [1, WIDTH]}
    for head, outputs in {1: 2, 2: 1, 3: 1, 4: 1, 5: WIDTH}.items():
        shapes |= {f"heads.{head}.weight": [outputs, WIDTH], f"heads.{head}.bias": [outputs]}
    w = {name: torch.randn(shape) for name, shape in shapes.items()}
    # Logits 30 apart make the generator's samples certain: 0, 1 and 2.
    filled = ROWS[[0, 3, 6]]
    w["table.0"] = torch.eye(3, WIDTH)
    w["generator"][filled, :3] = 30 * torch.eye(3)
    w["table.1"] = torch.tensor([[0.0, 0, 0, 1]])
    w["generator"][filled, 3] = torch.tensor([0.0, 0.1, 2.0])
    for t in w.values():
        t.requires_grad_()

    def head(i: int, x: Tensor) -> Tensor:
        return F.linear(x, w[f"heads.{i}.weight"], w[f"heads.{i}.bias"]).squeeze(-1)

    h, g = w["states"][ROWS], w["generator"][filled]
    pooled = torch.stack([w["states"][rows].mean(0) for rows in SEQUENCES])
    value = torch.sigmoid(g @ w["table.1"].T).squeeze(-1)
    generator = F.cross_entropy(g @ w["table.0"].T, torch.tensor([0, 2, 2]), reduction="sum")
    generator = generator + F.mse_loss(value, torch.tensor([0.52, 0.5, 0.3]), reduction="sum")
    # Position 0 is right in both features, 3 has the wrong id, and 6 too far a number.
    original = torch.tensor([1.0, 1, 1, 0, 1, 1, 0, 1])
    unit = F.normalize(head(5, pooled), dim=-1)
    similarity = (unit @ unit.T / 0.5).masked_fill(torch.eye(4, dtype=torch.bool), -torch.inf)
    tied = F.cross_entropy(h[[1, 4]] @ w["table.0"].T, torch.tensor([2, 0]), reduction="none")
    loss = (
        0.5 * generator / 8
        + (tied * torch.tensor([1, 3])).sum() / 4
        + 2 * F.cross_entropy(head(1, pooled[[3, 0]]), torch.tensor([1, 0]))
        + F.mse_loss(head(2, h[[7, 2]]), torch.tensor([0.25, -1]))
        + F.binary_cross_entropy_with_logits(head(3, h[[7, 2]]), torch.tensor([1, 0.5]))
        + 3 * F.binary_cross_entropy_with_logits(head(4, h), original)
        + F.cross_entropy(similarity, torch.tensor([2, 3, 0, 1]))
    )
    loss.backward()
    gradients = {f"grad.{n}": t.grad for n, t in w.items()}
    return {"loss": loss.reshape(1)} | {f"weight.{n}": t for n, t in w.items()} | gradients


def soft_and_rank() -> dict[str, Tensor]:
    shapes = {"states": [12, WIDTH], "generator": [12, WIDTH], "table.0": [3, WIDTH], "table.1": [1, WIDTH]}
    for head, outputs in {1: 5, 2: 1}.items():
        shapes |= {f"heads.{head}.weight": [outputs, WIDTH], f"heads.{head}.bias": [outputs]}
    w = {name: torch.randn(shape, requires_grad=True) for name, shape in shapes.items()}
    pooled = torch.stack([w["states"][rows].mean(0) for rows in SEQUENCES])

    tied_logits = w["states"][ROWS][[1, 4]] @ w["table.0"].T
    tied_targets = torch.tensor([[0.2, 0.3, 0.5], [0.9, 0.1, 0]])
    tied = F.cross_entropy(tied_logits, tied_targets, reduction="none")
    sparse_logits = F.linear(pooled[[3, 0]], w["heads.1.weight"], w["heads.1.bias"])
    sparse_targets = torch.tensor([[0, 0.25, 0, 0, 0.75], [0, 0, 1, 0, 0]])
    scores = F.linear(pooled, w["heads.2.weight"], w["heads.2.bias"]).squeeze(-1)
    margins = scores[[0, 3, 3]] - scores[[2, 0, 2]]
    each = torch.stack(
        [
            (tied * torch.tensor([1, 3])).sum() / 4,
            2 * F.cross_entropy(sparse_logits, sparse_targets),
            0.5 * (-F.logsigmoid(margins) * torch.tensor([1, 2, 1])).sum() / 3,
        ]
    )
    each.sum().backward()
    right = torch.stack(
        [
            (tied_logits.argmax(1) == tied_targets.argmax(1)).sum(),
            (sparse_logits.argmax(1) == sparse_targets.argmax(1)).sum(),
            (margins > 0).sum(),
        ]
    )
    gradients = {f"grad.{n}": t.grad for n, t in w.items() if t.grad is not None}
    return {"losses": each, "right": right.float()} | {f"weight.{n}": t for n, t in w.items()} | gradients


def adam() -> dict[str, Tensor]:
    x, y = torch.randn(6, 3), torch.randn(6, 2)
    layer = torch.nn.Linear(3, 2)
    out = {"x": x, "y": y} | {f"before.{n}": t.clone() for n, t in layer.named_parameters()}
    groups = [{"params": [layer.weight], "weight_decay": 0.1}, {"params": [layer.bias], "weight_decay": 0}]
    optimizer = torch.optim.AdamW(groups, lr=1, betas=(0.9, 0.98), eps=1e-9)
    # Vaswani et al.'s schedule, for a width of 16 and 3 steps of warm-up.
    noam = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda s: 16**-0.5 * min((s + 1) ** -0.5, (s + 1) * 3**-1.5))
    for _ in range(6):
        optimizer.zero_grad()
        (layer(x) - y).square().sum().backward()
        torch.nn.utils.clip_grad_norm_(layer.parameters(), 10)
        optimizer.step()
        noam.step()
    return out | {f"after.{n}": t for n, t in layer.named_parameters()}


if __name__ == "__main__":
    torch.manual_seed(1)
    cases = (losses, adam, soft_and_rank)
    tensors = {f"{case.__name__}.{n}": t.detach().contiguous() for case in cases for n, t in case().items()}
    save_file(tensors, "reference.safetensors")
