"""Write a random entailment head for each tiny checkpoint, with transformers' logits for one pair.

entailment.py OUT
"""

import sys
from pathlib import Path

import torch
import transformers
from safetensors.torch import save_file

HERE = Path(__file__).parent
ANSWER, REFERENCE = "heat moves into the spoon", "the metal conducts"


def main(out: Path) -> None:
    """Write a file named for each model_type."""
    architectures = sorted(path for path in (HERE / "architectures").iterdir() if path.is_dir())
    for checkpoint in [HERE / "tiny", *architectures]:
        torch.manual_seed(0)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(checkpoint, num_labels=3).eval()
        head = {name: value for name, value in model.state_dict().items() if "classifier" in name or "pooler" in name}
        for value in head.values():
            value.normal_(std=0.3)
        pair = transformers.AutoTokenizer.from_pretrained(checkpoint)(ANSWER, REFERENCE, return_tensors="pt")
        if model.config.model_type == "distilbert":
            pair.pop("token_type_ids", None)
        with torch.no_grad():
            logits = model(**pair).logits
        save_file(head | {"logits": logits}, out / f"{model.config.model_type}.safetensors")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
