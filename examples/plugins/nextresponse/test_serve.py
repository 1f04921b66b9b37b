"""Tests of serve.py's helpers."""

import struct
import unittest

import objective_pb2 as pb
from serve import UnsuitableError, check_host_can_train, targets, visible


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

    def test_only_an_earlier_host_is_refused_the_later_heads(self) -> None:
        plans = {
            '"order" is a rank head': pb.Plan(heads=[pb.Head(name="order", kind=pb.HEAD_KIND_RANK)]),
            "soft classify": pb.Plan(heads=[pb.Head(), pb.Head(kind=pb.HEAD_KIND_SOFT_CLASSIFY)]),
            "is a mix": pb.Plan(mix=[pb.Term()]),
        }
        for message, plan in plans.items():
            check_host_can_train(plan, 1)
            with self.assertRaisesRegex(UnsuitableError, message):
                check_host_can_train(plan, 0)
        check_host_can_train(pb.Plan(heads=[pb.Head(kind=pb.HEAD_KIND_CONTRAST)]), 0)
