"""Time BERT in ONNX Runtime: what a Go team would otherwise score with, as hugot does.

The work is that of `bert_step.py --job score --pad bucket`. The graph has ONNX Runtime's
own transformer fusions, and for int8 its dynamic quantisation. It is exported once, into
the user's cache. Prints one JSON line. Needs torch, transformers, onnx and onnxruntime.
"""

import argparse
import json
import os
import statistics
import time
from pathlib import Path

import onnx
import onnxruntime
import torch
import transformers
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers import optimizer

from bert_step import SIZES, batches, configure


def export(size: str, precision: str) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "edscore-peers"
    folder.mkdir(parents=True, exist_ok=True)
    fp32, wanted = (folder / f"{size}-{p}.onnx" for p in ("fp32", precision))
    if not fp32.exists():
        config = configure(size, "eager")
        model = transformers.BertForSequenceClassification(config).eval()
        ids, mask = torch.ones(2, 8, dtype=torch.long), torch.ones(2, 8, dtype=torch.long).tril(5)
        names, plain = ["input_ids", "attention_mask"], folder / "plain.onnx"
        axes = {name: {0: "batch", 1: "length"} for name in names}
        torch.onnx.export(
            model, (ids, mask), plain, input_names=names, dynamic_axes=axes, opset_version=17, dynamo=False
        )
        optimizer.optimize_model(str(plain), "bert", num_heads=12, hidden_size=config.hidden_size).save_model_to_file(
            str(fp32)
        )
        plain.unlink()
    if not wanted.exists():
        quantize_dynamic(fp32, wanted, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
    return wanted


def main() -> None:
    p = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    p.add_argument("--size", choices=list(SIZES), default="base")
    p.add_argument("--precision", choices=["fp32", "int8"], default="fp32")
    p.add_argument("--batch", type=int, default=32)
    p.add_argument("--steps", type=int, default=16)
    p.add_argument("--passes", type=int, default=3)
    p.add_argument("--threads", type=int, default=int(os.environ.get("OMP_NUM_THREADS", os.cpu_count() or 1)))
    args = p.parse_args()

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = args.threads
    session = onnxruntime.InferenceSession(export(args.size, args.precision), options)
    work = argparse.Namespace(**vars(args), job="score", pad="bucket", device="cpu")
    data = [({name: x.numpy() for name, x in inputs.items()}, n) for inputs, n in batches(work, 30522)]
    seconds = []
    for _ in range(1 + args.passes):  # the first pass warms up
        start = time.perf_counter()
        for inputs, _ in data:
            session.run(None, inputs)
        seconds.append(time.perf_counter() - start)
    median = statistics.median(seconds[1:])
    result = {
        "tokens_per_s": round(sum(n for _, n in data) / median),
        "ms_per_step": round(1000 * median / len(data), 2),
    }
    print(json.dumps(result | vars(args) | {"onnxruntime": onnxruntime.__version__}))


if __name__ == "__main__":
    main()
