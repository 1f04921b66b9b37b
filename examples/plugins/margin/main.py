"""A margin loss with hard negatives, as an edscore plugin whose gradient comes from PyTorch's autograd.

The two halves of a history or an answer should be more alike, by a margin, than either is like the nearest half of any
other in the batch. This is the "batch hard" triplet loss of Hermans et al., on cosine similarities.
"""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

import objective_pb2 as pb
from serve import UnsuitableError, serve, targets

DESCRIPTION = pb.Description(
    name="margin",
    doc="Keep the halves of a sequence nearer to each other than to any other sequence's",
    options=[
        pb.Option(name="margin", type="float", doc="in cosine similarity", default_value=pb.Value(float_value=0.2)),
        pb.Option(name="size", type="int", doc="the size of the projection", default_value=pb.Value(int_value=32)),
    ],
)


@dataclass(frozen=True)
class Margin:
    """The objective, with its options."""

    margin: float
    size: int

    def plan(self, schema: pb.Schema) -> pb.Plan:
        """Show every feature, and project the state of each sequence."""
        head = pb.Head(name="halves", kind=pb.HEAD_KIND_CUSTOM, level=pb.LEVEL_SEQUENCE, outputs=self.size, weight=1)
        return pb.Plan(inputs=[feature.name for feature in schema.features], heads=[head])

    def prepare(self, schema: pb.Schema, batch: pb.Batch) -> pb.Task:
        """Cut each sequence in two. Both halves get its number as their id, unless one of them is empty."""
        offsets = np.frombuffer(batch.sequences.offsets, "<i4")
        middles = (offsets[:-1] + offsets[1:]) // 2
        task = pb.Task(sequences=batch.sequences)
        task.sequences.offsets = np.sort(np.concatenate((offsets, middles))).astype("<i4").tobytes()
        halves = np.flatnonzero(np.repeat(np.diff(offsets) >= 2, 2))
        task.targets.append(targets(halves, ids=halves // 2))
        return task

    def loss(self, head: pb.Head, outputs: NDArray[np.float32], targets: pb.Targets) -> tuple[float, ArrayLike]:
        """Get the outputs of the whole batch, and return their loss and its gradient."""
        vectors = torch.tensor(outputs, requires_grad=True)
        owners = torch.tensor(np.frombuffer(targets.ids, "<i4"))
        unit = torch.nn.functional.normalize(vectors)
        similarity = unit @ unit.T
        same = owners[:, None] == owners[None, :]

        positive = similarity.masked_fill(~same, 1).amin(dim=1)
        hardest_negative = similarity.masked_fill(same, -1).amax(dim=1)
        loss = torch.relu(self.margin + hardest_negative - positive).mean()
        (gradient,) = torch.autograd.grad(loss, vectors)
        return loss.item(), gradient.numpy()


def build(objective: pb.Objective) -> Margin:
    """Check the options."""
    margin = Margin(objective.options["margin"].float_value, objective.options["size"].int_value)
    if not 0 < margin.margin <= 2 or margin.size < 2:
        raise UnsuitableError("margin must be above 0 and at most 2, and size at least 2")
    return margin


if __name__ == "__main__":
    torch.set_num_threads(1)  # the trainer has the other cores, and one thread always sums in the same order
    serve(DESCRIPTION, build)
