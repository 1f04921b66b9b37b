"""Write a BERT checkpoint with random weights. Needs torch and transformers.

checkpoint.py tiny OUT             the checkpoint that most tests train
checkpoint.py legacy SOURCE OUT    SOURCE's config and vocabulary, in SciBERT's layout
"""

import shutil
import string
import sys
from pathlib import Path

import torch
from transformers import BertConfig, BertForPreTraining

WORDS = """the a it is of to and in because so gets from into moves heat metal wood
spoon soup hot cold water air glass grass fox why does what conduct"""


def randomised(config: BertConfig, deviation: float) -> BertForPreTraining:
    """Return a model in which no bias or norm has its neutral value."""
    torch.manual_seed(0)
    model = BertForPreTraining(config)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_(torch.randn_like(parameter), alpha=deviation)
    return model


def tiny(out: Path) -> None:
    """Write two narrow layers, with a vocabulary that can spell any English word."""
    letters = [c for c in string.ascii_lowercase if c != "a"]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,?", *WORDS.split()]
    vocabulary += letters + [f"##{c}" for c in string.ascii_lowercase]
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=96,
    )
    randomised(config, 0.08).save_pretrained(out)
    (out / "vocab.txt").write_text("\n".join(vocabulary) + "\n")


def legacy(source: Path, out: Path) -> None:
    """Write pytorch_model.bin in the old format, with gamma, beta and a decoder."""
    out.mkdir(parents=True, exist_ok=True)
    for name in ("config.json", "vocab.txt"):
        shutil.copyfile(source / name, out / name)
    model = randomised(BertConfig.from_json_file(source / "config.json"), 0.01)
    state = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): t
        for name, t in model.state_dict().items()
        if name != "cls.predictions.decoder.bias"
    }
    torch.save(state, out / "pytorch_model.bin", _use_new_zipfile_serialization=False)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["tiny", target]:
            tiny(Path(target))
        case ["legacy", origin, target]:
            legacy(Path(origin), Path(target))
        case _:
            sys.exit(__doc__)
