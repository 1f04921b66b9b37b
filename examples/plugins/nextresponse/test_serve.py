"""Tests of serve.py's helpers."""

import struct
import unittest

import numpy as np
from numpy.typing import ArrayLike, NDArray

import objective_pb2 as pb
from serve import loss_of, targets, visible


class Squares:
    """A mix whose second term has a sound loss, "squares", after a faulty one."""

    def plan(self, schema: pb.Schema) -> pb.Plan:
        return pb.Plan(mix=[pb.Term(), pb.Term(plan=pb.Plan(heads=[pb.Head(), pb.Head(name="squares")]))])

    def prepare(self, schema: pb.Schema, batch: pb.Batch) -> pb.Task:
        return pb.Task()

    def loss(self, head: pb.Head, outputs: NDArray[np.float32], targets: pb.Targets) -> tuple[float, ArrayLike]:
        return float(np.sum(outputs**2)), 2 * outputs if head.name == "squares" else outputs[0]


class ServeTest(unittest.TestCase):
    def test_soft_targets_are_packed_row_by_row(self) -> None:
        packed = targets([7, 9], ids=[[0, 3], [2, 1]], values=[[0.25, 0.75], [1.0, 0.0]])
        want = pb.Targets(
            at=struct.pack("<2i", 7, 9),
            ids=struct.pack("<4i", 0, 3, 2, 1),
            values=struct.pack("<4f", 0.25, 0.75, 1, 0),
            count=2,
        )
        self.assertEqual(packed, want)

    def test_revealing_follows_chains(self) -> None:
        schema = pb.Schema(
            features=[
                pb.Feature(name="exercise"),
                pb.Feature(name="hints", reveals=["correctness"]),
                pb.Feature(name="response", reveals=["correctness"]),
                pb.Feature(name="correctness", reveals=["response"]),
            ]
        )
        self.assertEqual(visible(schema, "response"), ["exercise", "response"])

    def test_a_loss_gets_its_own_head_and_rows(self) -> None:
        request = pb.LossRequest(term=1, head=1, width=2, outputs=struct.pack("<4f", 1, 2, 3, 4))
        want = pb.LossResponse(loss=30, gradient=struct.pack("<4f", 2, 4, 6, 8))
        self.assertEqual(loss_of(Squares(), request), want)

        request.head = 0
        with self.assertRaisesRegex(ValueError, r"the gradient is \(2,\) for outputs of \(2, 2\)"):
            loss_of(Squares(), request)
