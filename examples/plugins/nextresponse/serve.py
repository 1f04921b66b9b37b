"""The part of an edscore plugin that doesn't depend on its objective."""

import logging
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, runtime_checkable

import grpc
import numpy as np
from google.protobuf.message import Message
from numpy.typing import ArrayLike, NDArray

import objective_pb2 as pb

PROTOCOL_VERSION = 1
MAX_MESSAGE = 256 << 20


class UnsuitableError(Exception):
    """The options or the data don't suit the objective. The user sees the message."""


class Objective(Protocol):
    """An objective with its options set. It keeps no state between calls."""

    def plan(self, schema: pb.Schema) -> pb.Plan:
        """Say what the model sees and predicts."""

    def prepare(self, schema: pb.Schema, batch: pb.Batch) -> pb.Task:
        """Turn a batch into a task, drawing only on the batch's seeds."""


@runtime_checkable
class CustomLoss(Protocol):
    """What an objective also has if any of its heads is of HEAD_KIND_CUSTOM."""

    def loss(self, head: pb.Head, outputs: NDArray[np.float32], targets: pb.Targets) -> tuple[float, ArrayLike]:
        """Return the head's loss, and its gradient in the shape of outputs, which has a row for each target."""


def visible(schema: pb.Schema, *masked: str) -> list[str]:
    """List the features that may be inputs while those are masked: all but the others that give one of them away."""
    secret = list(masked)
    for name in secret:  # which grows, since a feature can give one away through another
        secret.extend(f.name for f in schema.features if name in f.reveals and f.name not in secret)
    return [f.name for f in schema.features if f.name in masked or f.name not in secret]


def targets(at: ArrayLike, *, ids: ArrayLike = (), values: ArrayLike = (), weights: ArrayLike = ()) -> pb.Targets:
    """Pack one head's targets, whose loss is then their mean.

    Soft targets have a row of classes in ids, and a row of probabilities in values, for each entry of at.
    For a ranking, at has the higher sequence of each pair and ids the lower one.
    """
    return pb.Targets(
        at=np.asarray(at, "<i4").tobytes(),
        ids=np.asarray(ids, "<i4").tobytes(),
        values=np.asarray(values, "<f4").tobytes(),
        weights=np.asarray(weights, "<f4").tobytes(),
        count=np.size(at),
    )


def loss_of(objective: Objective, request: pb.LossRequest) -> pb.LossResponse:
    """Unpack a request for a custom head's loss, and pack the objective's answer."""
    if not isinstance(objective, CustomLoss):
        raise TypeError("an objective with a custom head needs the method loss")
    plan = objective.plan(request.schema)
    head = (plan.mix[request.term].plan if plan.mix else plan).heads[request.head]
    outputs = np.frombuffer(request.outputs, "<f4").reshape(-1, request.width).copy()
    loss, gradient = objective.loss(head, outputs, request.targets)
    if np.shape(gradient) != outputs.shape:
        raise ValueError(f"wrong shape: the gradient is {np.shape(gradient)} for outputs of {outputs.shape}")
    return pb.LossResponse(loss=loss, gradient=np.asarray(gradient, "<f4").tobytes())


def serve(description: pb.Description, build: Callable[[pb.Objective], Objective]) -> None:
    """Offer one objective to the host that started this program, until the host ends."""
    if os.environ.get("EDSCORE_PLUGIN") != "objective":
        sys.exit("this is a plugin, which edscore starts by itself; try: edscore plugin check PATH")

    logging.basicConfig()  # so that grpcio writes an exception's traceback to stderr

    def describe(_: pb.DescribeRequest) -> Message:
        return pb.DescribeResponse(objectives=[description])

    def validate(request: pb.ValidateRequest) -> Message:
        build(request.objective)
        return pb.ValidateResponse()

    def plan(request: pb.PlanRequest) -> Message:
        return pb.PlanResponse(plan=build(request.objective).plan(request.schema))

    def prepare(request: pb.PrepareRequest) -> Message:
        task = build(request.objective).prepare(request.schema, request.batch)
        return pb.PrepareResponse(task=task)

    def loss(request: pb.LossRequest) -> Message:
        return loss_of(build(request.objective), request)

    methods = {
        "Describe": _handler(describe, pb.DescribeRequest),
        "Validate": _handler(validate, pb.ValidateRequest),
        "Plan": _handler(plan, pb.PlanRequest),
        "Prepare": _handler(prepare, pb.PrepareRequest),
        "Loss": _handler(loss, pb.LossRequest),
    }
    server = grpc.server(
        ThreadPoolExecutor(max_workers=4),
        handlers=[grpc.method_handlers_generic_handler("edscore.plugin.v1.ObjectiveService", methods)],
        options=[("grpc.max_receive_message_length", MAX_MESSAGE)],
    )
    socket = os.path.join(os.environ["PLUGIN_UNIX_SOCKET_DIR"], "plugin.sock")
    server.add_insecure_port(f"unix:{socket}")
    server.start()
    print(f"1|{PROTOCOL_VERSION}|unix|{socket}|grpc", flush=True)

    sys.stdin.buffer.read()  # the host holds the other end for as long as it lives
    server.stop(grace=None)


def _handler(
    method: Callable[[Any], Message], request_type: type[Message]
) -> "grpc.RpcMethodHandler[Message, Message]":
    def call(request: Message, context: grpc.ServicerContext) -> Message:
        try:
            return method(request)
        except UnsuitableError as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))

    return grpc.unary_unary_rpc_method_handler(
        call,
        request_deserializer=request_type.FromString,
        response_serializer=lambda reply: reply.SerializeToString(),
    )
