"""Print Hugging Face's ids for every answer in a folder. Needs transformers.

answer_ids.py ANSWERS VOCABULARY...
"""

import csv
import json
import sys
from pathlib import Path

from transformers import BertTokenizer


def main(answers: str, *vocabularies: str) -> None:
    """Print a JSON line for each vocabulary and each row that has a text."""
    texts: list[str] = []
    for path in sorted(Path(answers).rglob("*.csv")):
        with path.open(newline="", encoding="utf-8") as file:
            texts += [row["text"] for row in csv.DictReader(file)]
    for folder in map(Path, vocabularies):
        tokenizer = BertTokenizer.from_pretrained(folder, split_special_tokens=True)
        for text, ids in zip(texts, tokenizer(texts)["input_ids"], strict=True):
            print(json.dumps({"vocab": folder.name, "text": text, "ids": ids}))


if __name__ == "__main__":
    main(*sys.argv[1:])
