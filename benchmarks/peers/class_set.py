"""A class set in plain Python: a frozen MiniLM's mean embedding with scikit-learn.

    class_set.py marks ANSWERS.csv    # Ten marks a question, and the reference as an eleventh. Scores the rest.
    class_set.py groups ANSWERS.csv   # Twenty groups a question, each given the mark of its central answer.

Named labels count as right or wrong in `marks`.
"""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from sklearn.cluster import AgglomerativeClustering
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from transformers import AutoModel, AutoTokenizer

Array = NDArray[Any]

BASE = "sentence-transformers/all-MiniLM-L6-v2"
tokenizer, encoder = AutoTokenizer.from_pretrained(BASE), AutoModel.from_pretrained(BASE).eval()


@torch.inference_mode()
def embed(texts: Iterable[str]) -> Array:
    x = tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
    return normalize((encoder(**x).last_hidden_state * x.attention_mask[..., None]).sum(1).numpy())


def marks(rows: pd.DataFrame, top: int) -> Array:
    """The first ten rows are marked. Returns the errors on the others, and those of the commonest mark."""
    x, y = embed([rows.reference.iloc[0], *rows.text]), np.r_[top, rows.score]
    guess = np.clip(Ridge(0.3).fit(x[:11], y[:11]).predict(x[11:]), 0, top)
    guess = np.round(guess) if top == 1 else np.round(2 * guess) / 2
    return np.c_[abs(guess - y[11:]), abs(rows.score[:10].mode().max() - y[11:])]


def groups(rows: pd.DataFrame) -> Array:
    """Whether each answer has the mark of its group's central answer."""
    x, y = embed(rows.text), rows.score.to_numpy()
    group = AgglomerativeClustering(20).fit_predict(x)
    central = {g: y[group == g][np.argmax(x[group == g] @ x[group == g].mean(0))] for g in set(group)}
    return y == [central[g] for g in group]


table = pd.read_csv(sys.argv[2]).fillna({"text": ""})
if sys.argv[1] == "groups":
    print(f"{np.concatenate([groups(rows) for _, rows in table.groupby('item')]).mean():.3f} have their group's mark")
else:
    if "label" in table:
        table["score"] = (table.label == "correct").astype(int)
    errors = np.vstack([marks(rows, table.score.max()) for _, rows in table.groupby("item") if len(rows) > 10])
    print("mean error: the commonest mark {1:.3f}, ridge {0:.3f}".format(*errors.mean(0)))
