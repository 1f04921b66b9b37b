"""Next-response prediction, the task of knowledge tracing, as an edscore plugin.

Each interaction becomes two positions: the question alone, then the whole interaction.
Attention is causal, so the prediction at a question rests on that question and on
everything that the student did before it, and on nothing after.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import objective_pb2 as pb
from serve import UnsuitableError, serve, targets

# What is known of an interaction before the student answers.
QUESTION = ("exercise", "part")

DESCRIPTION = pb.Description(
    name="nextresponse",
    doc="Predict each answer from its question and the student's earlier interactions",
    options=[
        pb.Option(
            name="target",
            type="string",
            doc="what to predict of each answer",
            default_value=pb.Value(string_value="correctness"),
            choices=["correctness", "response"],
        )
    ],
)


@dataclass(frozen=True)
class NextResponse:
    """The objective, for one target feature."""

    target: str

    def plan(self, schema: pb.Schema) -> pb.Plan:
        """Show every feature to a causal model, with one head for the target."""
        names = [feature.name for feature in schema.features]
        if self.target not in names:
            raise UnsuitableError(f"nextresponse needs a log with the feature {self.target}")
        if schema.max_length < 2:
            raise UnsuitableError("nextresponse needs a window of at least two positions")
        head = pb.Head(name=self.target, kind=pb.HEAD_KIND_CLASSIFY, feature=self.target, weight=1, hidden=1)
        return pb.Plan(inputs=names, causal=True, heads=[head])

    def prepare(self, schema: pb.Schema, batch: pb.Batch) -> pb.Task:
        """Double each interaction, and mask the outcome in its first copy."""
        rows, lengths = crop(batch, schema.max_length // 2)
        doubled = np.repeat(rows, 2)
        task = pb.Task()
        task.sequences.offsets = np.concatenate(([0], np.cumsum(2 * lengths))).astype("<i4").tobytes()

        for feature, column in zip(schema.features, batch.sequences.columns, strict=True):
            categorical = feature.kind == pb.FEATURE_KIND_CATEGORICAL
            data = np.frombuffer(column.ids or column.values, "<i4" if categorical else "<f4")[doubled]
            states = np.frombuffer(column.states, np.uint8)[doubled]
            if feature.name == self.target:
                at = 2 * np.flatnonzero(states[::2] == pb.STATE_PRESENT)
                task.targets.append(targets(at, ids=data[at]))
            if feature.name not in QUESTION or feature.reveals:
                # Unknown values are masked too: that one is missing can tell of the answer.
                data[::2] = 0
                states[::2] = pb.STATE_MASKED
            if categorical:
                task.sequences.columns.add(ids=data.tobytes(), states=states.tobytes())
            else:
                task.sequences.columns.add(values=data.tobytes(), states=states.tobytes())
        return task


def crop(batch: pb.Batch, most: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Take a window of each sequence, placed by its seed; return their positions and lengths."""
    offsets = np.frombuffer(batch.sequences.offsets, "<i4").astype(np.int64)
    seeds = np.frombuffer(batch.seeds, "<u8")
    lengths = np.minimum(np.diff(offsets), most)
    choices = (np.diff(offsets) - lengths + 1).astype(np.uint64)
    starts = offsets[:-1] + (seeds % choices).astype(np.int64)
    packed_starts = np.cumsum(lengths) - lengths
    return np.repeat(starts - packed_starts, lengths) + np.arange(lengths.sum()), lengths


if __name__ == "__main__":
    serve(DESCRIPTION, lambda objective: NextResponse(objective.options["target"].string_value))
