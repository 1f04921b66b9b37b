"""An edscore plugin. It hides the outcomes of a student's last few interactions, and predicts them.

The messages are described in objective_pb2.pyi, and serve.py holds the protocol.
"""

from dataclasses import dataclass

import numpy as np

import objective_pb2 as pb
from serve import UnsuitableError, serve, targets, visible

TARGET = "correctness"

# The name and the options that an experiment file uses.
DESCRIPTION = pb.Description(
    name="forecast",
    doc="Predict whether a student's last answers are right",
    options=[
        pb.Option(name="horizon", type="int", doc="the most answers to hide", default_value=pb.Value(int_value=20)),
    ],
)


@dataclass(frozen=True)
class Objective:
    """The objective, with its options set. It keeps no state between calls."""

    horizon: int

    def plan(self, schema: pb.Schema) -> pb.Plan:
        """Say what the model sees and predicts, or why the data doesn't suit."""
        if all(feature.name != TARGET for feature in schema.features):
            raise UnsuitableError(f"it needs a log with {TARGET}")
        # hidden=1 says that no target can be read from the input, which `edscore plugin check` checks.
        head = pb.Head(name="correct", kind=pb.HEAD_KIND_CLASSIFY, feature=TARGET, weight=1, hidden=1)
        return pb.Plan(inputs=visible(schema, TARGET), heads=[head])

    def prepare(self, schema: pb.Schema, batch: pb.Batch) -> pb.Task:
        """Turn a batch into the model's input and the targets of each head."""
        task = pb.Task(sequences=batch.sequences)  # which makes a copy
        column = task.sequences.columns[[feature.name for feature in schema.features].index(TARGET)]
        ids = np.frombuffer(column.ids, "<i4").copy()
        states = np.frombuffer(column.states, np.uint8).copy()
        offsets = np.frombuffer(batch.sequences.offsets, "<i4")

        is_last = np.zeros(len(ids), bool)
        for start, end, seed in zip(offsets[:-1], offsets[1:], np.frombuffer(batch.seeds, "<u8"), strict=True):
            hidden = 1 + np.random.default_rng(seed).integers(self.horizon)  # the batch's seeds are the only randomness
            is_last[max(start, end - hidden) : end] = True
        at = np.flatnonzero(is_last & (states == pb.STATE_PRESENT))
        task.targets.append(targets(at, ids=ids[at]))

        ids[at] = 0
        states[at] = pb.STATE_MASKED
        column.ids = ids.tobytes()
        column.states = states.tobytes()
        return task


def build(request: pb.Objective) -> Objective:
    """Make the objective from its options, whose names and types edscore has checked."""
    horizon = request.options["horizon"].int_value
    if horizon < 1:
        raise UnsuitableError("horizon must be at least 1")
    return Objective(horizon)


if __name__ == "__main__":
    serve(DESCRIPTION, build)
