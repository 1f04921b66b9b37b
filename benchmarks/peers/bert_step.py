"""Time BERT in Hugging Face transformers: the speed peer for `sciedbert`.

Weights are random, since speed does not depend on them, so nothing is downloaded.
Answer lengths are log-normal around 45 tokens, cut to 8..256, like short science
answers. Prints one JSON line. Only real tokens count towards the rate.

  --job mlm | finetune | score
  --pad batch    shuffled batches padded to their longest answer (the Trainer's default)
  --pad bucket   batches of like length (the Trainer's length grouping, at its best)
"""

import argparse
import json
import math
import random
import statistics
import time
from collections.abc import Iterator

import torch
import transformers

# The layers and the width of each model.
SIZES = {"base": (12, 768), "minilm": (6, 384)}


def configure(size: str, attention: str) -> transformers.BertConfig:
    layers, width = SIZES[size]
    return transformers.BertConfig(
        num_hidden_layers=layers,
        hidden_size=width,
        intermediate_size=4 * width,
        num_labels=4,
        attn_implementation=attention,
    )


def batches(args: argparse.Namespace, vocab: int) -> Iterator[tuple[dict[str, torch.Tensor], int]]:
    """One pass of (model inputs, real tokens), already on the device."""
    rng = random.Random(1)
    count = args.batch * args.steps
    lengths = [min(256, max(8, round(rng.lognormvariate(math.log(45), 0.6)))) for _ in range(count)]
    if args.pad == "bucket":
        lengths.sort()
    for i in range(0, count, args.batch):
        some = torch.tensor(lengths[i : i + args.batch])
        real = torch.arange(int(some.max())) < some[:, None]
        ids = torch.randint(1000, vocab, real.shape) * real
        inputs = {"input_ids": ids, "attention_mask": real.long()}
        if args.job == "mlm":
            inputs["labels"] = ids.masked_fill((torch.rand(real.shape) >= 0.15) | ~real, -100)
        elif args.job == "finetune":
            inputs["labels"] = torch.randint(4, some.shape)
        yield {name: x.to(args.device) for name, x in inputs.items()}, int(some.sum())


def main() -> None:
    p = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    p.add_argument("--job", choices=["mlm", "finetune", "score"], default="mlm")
    p.add_argument("--size", choices=list(SIZES), default="base")
    p.add_argument("--device", default="cpu")
    p.add_argument("--precision", choices=["fp32", "bf16"], default="fp32")
    p.add_argument("--pad", choices=["batch", "bucket"], default="batch")
    p.add_argument("--compile", action="store_true")
    p.add_argument("--batch", type=int, default=32)
    p.add_argument("--steps", type=int, default=16)
    p.add_argument("--passes", type=int, default=3)
    args = p.parse_args()

    torch.manual_seed(1)
    cuda, train = args.device.startswith("cuda"), args.job != "score"
    config = configure(args.size, "sdpa")
    kind = transformers.BertForMaskedLM if args.job == "mlm" else transformers.BertForSequenceClassification
    model = kind(config).to(args.device).train(train)
    if not train and args.precision == "bf16":
        model = model.bfloat16()
    adam = torch.optim.AdamW(model.parameters(), 2e-5, fused=True)
    forward = torch.compile(model, dynamic=True) if args.compile else model
    data = list(batches(args, config.vocab_size))
    seconds = []
    for _ in range(1 + args.passes):  # the first pass warms up
        start = time.perf_counter()
        for inputs, _ in data:
            if not train:
                with torch.inference_mode():
                    last = forward(**inputs).logits.cpu().sum()
                continue
            with torch.autocast("cuda" if cuda else "cpu", torch.bfloat16, args.precision == "bf16"):
                last = forward(**inputs).loss
            last.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            adam.step()
            adam.zero_grad()
        assert math.isfinite(last.item())
        seconds.append(time.perf_counter() - start)
    median = statistics.median(seconds[1:])
    result = {
        "tokens_per_s": round(sum(n for _, n in data) / median),
        "ms_per_step": round(1000 * median / len(data), 2),
        "warmup_s": round(seconds[0], 1),
        "peak_gpu_mib": torch.cuda.max_memory_allocated() >> 20 if cuda else None,
    }
    print(json.dumps(result | vars(args) | {"torch": torch.__version__, "transformers": transformers.__version__}))


if __name__ == "__main__":
    main()
