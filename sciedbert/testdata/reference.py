"""Write what transformers computes on cases.json. Needs torch and transformers.

reference.py CHECKPOINT OUT.safetensors [paper] [default]

Each named preset adds the losses of ten steps of fine-tuning, with dropout off.
"""

import json
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional
from transformers import (
    AutoModel,
    AutoModelForMaskedLM,
    AutoTokenizer,
    BertForSequenceClassification,
    BertTokenizer,
)

CASES = json.loads((Path(__file__).parent / "cases.json").read_text())
TEXTS = [case["text"] for case in CASES]
FIRST = torch.tensor([int(case["score"]) for case in CASES])
SECOND = torch.tensor([int(case["second"] or case["score"]) for case in CASES])
QUESTION = "Why does the spoon get hot?"
LEVELS, STEPS = 3, 10


def outputs(checkpoint: str) -> dict[str, Tensor]:
    """Return the ids, states and any MLM logits of a padded batch, less the padding."""
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    batch = tokenizer(TEXTS, padding=True, return_token_type_ids=False, return_tensors="pt")
    real = batch["attention_mask"].bool()
    model, report = AutoModel.from_pretrained(checkpoint, output_loading_info=True)
    if any(not name.startswith("pooler.") for name in report["missing_keys"]) or report["mismatched_keys"]:
        sys.exit(f"transformers could not load every weight: {report}")
    result = {
        "ids": batch["input_ids"][real].float(),
        "states": model(**batch).last_hidden_state[real],
    }
    model, report = AutoModelForMaskedLM.from_pretrained(checkpoint, output_loading_info=True)
    if not report["missing_keys"]:
        result["logits"] = model(**batch).logits[real]
    return result


def default_loss(model: BertForSequenceClassification, batch: dict[str, Tensor]) -> Tensor:
    """Pool the answer; add the expected score's error to both raters' cross-entropy."""
    answer = batch["token_type_ids"].unsqueeze(-1)
    states = model.bert(**batch).last_hidden_state
    logits = model.classifier((states * answer).sum(1) / answer.sum(1))
    target = (torch.eye(LEVELS)[FIRST] + torch.eye(LEVELS)[SECOND]) / 2
    steps = torch.arange(LEVELS) / FIRST.float().std(correction=0)
    miss = (logits.softmax(-1) - target) @ steps
    return functional.cross_entropy(logits, target) + miss.square().mean()


def finetune(checkpoint: str, preset: str) -> dict[str, Tensor]:
    """Return the head that training starts from, and each step's loss."""
    batch = BertTokenizer.from_pretrained(checkpoint)([QUESTION] * len(TEXTS), TEXTS, padding=True, return_tensors="pt")
    torch.manual_seed(0)
    model = BertForSequenceClassification.from_pretrained(checkpoint, num_labels=LEVELS)
    model.eval()  # no dropout
    model.bert.embeddings.word_embeddings.requires_grad_(preset == "paper")
    result = {f"{preset}.classifier.{name}": t.clone() for name, t in model.classifier.state_dict().items()}
    weights = [p for p in model.parameters() if p.requires_grad]
    optimizer = torch.optim.AdamW(
        [
            {"params": [p for p in weights if p.dim() > 1], "weight_decay": 0.01},
            {"params": [p for p in weights if p.dim() == 1], "weight_decay": 0.0},
        ],
        lr=0.02 / model.config.hidden_size,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda i: 1 - i / STEPS)
    losses = []
    for _ in range(STEPS):
        loss = model(**batch, labels=FIRST).loss if preset == "paper" else default_loss(model, dict(batch))
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
    return result | {f"{preset}.losses": torch.tensor(losses)}


def main(checkpoint: str, out: str, *presets: str) -> None:
    """Save the outputs, and the losses of each preset."""
    with torch.no_grad():
        result = outputs(checkpoint)
    for preset in presets:
        result |= finetune(checkpoint, preset)
    save_file(result, out)


if __name__ == "__main__":
    main(*sys.argv[1:])
