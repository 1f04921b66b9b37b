"""Write Hugging Face's ids for each text of a JSON list. Needs transformers.

ids.py CHECKPOINT TEXTS.json OUT.json

A checkpoint's tokenizer.json is run as it is written, since that is what its model was trained with.
"""

import json
import sys
from pathlib import Path

from tokenizers import Tokenizer
from transformers import AutoTokenizer


def main(checkpoint: str, texts: str, out: str) -> None:
    """Write a list of ids for each text, without the special tokens round it."""
    pipeline = Path(checkpoint) / "tokenizer.json"
    if pipeline.exists():
        tokenizer = Tokenizer.from_file(str(pipeline))
    else:
        tokenizer = AutoTokenizer.from_pretrained(checkpoint).backend_tokenizer
    tokenizer.no_truncation()
    tokenizer.no_padding()
    encodings = tokenizer.encode_batch(json.loads(Path(texts).read_text()), add_special_tokens=False)
    Path(out).write_text(json.dumps([encoding.ids for encoding in encodings]) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
