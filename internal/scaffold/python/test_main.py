"""Tests of the objective itself. `edscore plugin check` holds the whole plugin to edscore's contract."""

import unittest

import numpy as np

import objective_pb2 as pb
from main import Objective
from serve import UnsuitableError

SCHEMA = pb.Schema(
    max_length=8,
    features=[
        pb.Feature(name="exercise", size=9),
        pb.Feature(name="response", size=4, reveals=["correctness"]),
        pb.Feature(name="correctness", size=2),
    ],
)


def column(*ids: int) -> pb.Column:
    return pb.Column(ids=np.array(ids, "<i4").tobytes(), states=bytes(len(ids)))


class ObjectiveTest(unittest.TestCase):
    def test_hides_the_last_answer_of_each_student(self) -> None:
        sequences = pb.Sequences(
            offsets=np.array([0, 3, 5], "<i4").tobytes(),
            columns=[column(1, 2, 3, 4, 5), column(0, 1, 2, 3, 0), column(0, 0, 1, 1, 0)],
        )
        batch = pb.Batch(sequences=sequences, seeds=np.array([1, 2], "<u8").tobytes())
        task = Objective(horizon=1).prepare(SCHEMA, batch)
        self.assertEqual(np.frombuffer(task.targets[0].at, "<i4").tolist(), [2, 4])
        self.assertEqual(np.frombuffer(task.targets[0].ids, "<i4").tolist(), [1, 0])
        self.assertEqual(list(task.sequences.columns[2].states), [0, 0, pb.STATE_MASKED, 0, pb.STATE_MASKED])

    def test_leaves_out_what_gives_the_answer_away(self) -> None:
        self.assertEqual(list(Objective(horizon=1).plan(SCHEMA).inputs), ["exercise", "correctness"])

    def test_refuses_a_log_without_correctness(self) -> None:
        with self.assertRaises(UnsuitableError):
            Objective(horizon=1).plan(pb.Schema(features=SCHEMA.features[:1]))
