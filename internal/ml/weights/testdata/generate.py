"""Write the checkpoints that the tests read. Needs torch and safetensors."""

from collections import OrderedDict
from pathlib import Path

import torch
from safetensors.torch import save_file

HERE = Path(__file__).parent


def tensors() -> OrderedDict[str, torch.Tensor]:
    """Return tensors of every type and layout, with values exact in bfloat16."""
    base = torch.tensor([[-1.5, 0.0, 0.25], [2.0, 3.5, -96.0]])
    return OrderedDict(
        f32=base,
        f16=base.half(),
        bf16=base.bfloat16(),
        f64=base.double(),
        tied=base,
        transposed=base.t(),
        row=base[1],
        column=base[:, 2],
        expanded=base[0, :1].expand(3),
        parameter=torch.nn.Parameter(base[0].clone()),
        subnormal=torch.tensor([2.0**-24, -(2.0**-15)]).half(),
        scalar=torch.tensor(7.0),
        empty=torch.zeros(0, 3),
        position_ids=torch.arange(4).expand(1, -1),
        mask=torch.tensor([True, False, True]),
    )


def main() -> None:
    """Save the same tensors in each format, and one file that is not weights."""
    state = tensors()
    torch.save(state, HERE / "zip.bin")
    torch.save(dict(state), HERE / "legacy.bin", _use_new_zipfile_serialization=False)
    torch.save(torch.nn.Linear(1, 1), HERE / "module.bin")
    dense = {name: t.detach().contiguous().clone() for name, t in state.items()}
    save_file(dense, HERE / "mixed.safetensors", metadata={"format": "pt"})


if __name__ == "__main__":
    main()
