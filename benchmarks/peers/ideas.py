"""Few scores, many unscored answers: ridge on a frozen encoder's mean, and on ideas from the unscored answers.

    ideas.py TRAIN.csv TEST.csv [10,20,50,100]

An item's first N rows keep their scores, and the rest are its unscored pool. An idea is a k-means centre of the pool's
token states, and an answer's feature is its best token's cosine with that centre.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import cohen_kappa_score
from sklearn.preprocessing import normalize
from transformers import AutoModel, AutoTokenizer

Array = NDArray[Any]

BASE = "sentence-transformers/all-MiniLM-L6-v2"
tokenizer, encoder = AutoTokenizer.from_pretrained(BASE), AutoModel.from_pretrained(BASE).eval()
train, test = (pd.read_csv(path).fillna({"text": ""}) for path in sys.argv[1:3])
sizes = [int(n) for n in (sys.argv[3] if sys.argv[3:] else "10,20,50,100").split(",")]


@torch.inference_mode()
def token_states(texts: list[str]) -> list[Array]:
    ids = tokenizer(texts, truncation=True).input_ids
    states = {}
    for batch in np.array_split(np.argsort([len(x) for x in ids]), max(1, len(ids) // 32)):
        out = encoder(**tokenizer.pad({"input_ids": [ids[i] for i in batch]}, return_tensors="pt")).last_hidden_state
        for row, i in zip(out, batch, strict=True):
            states[i] = row[1 : max(2, len(ids[i]) - 1)].numpy()
    return [states[i] for i in range(len(ids))]


def ideas(states: list[Array], pool: int) -> Iterator[Array]:
    """Each answer's nearness to ideas found in the first `pool` answers: in tokens, and in runs of four."""
    starts = np.cumsum([0] + [len(s) for s in states])
    for width in (1, 4):
        tokens = np.concatenate([uniform_filter1d(s, width, axis=0) for s in states])
        tokens = normalize(tokens - tokens[: starts[pool]].mean(0))
        means = MiniBatchKMeans(
            min(512, starts[pool] // 4), init="random", n_init=1, batch_size=4096, max_iter=8, random_state=0
        )
        centres = normalize(means.fit(tokens[: starts[pool]]).cluster_centers_)
        yield np.maximum(np.maximum.reduceat(tokens @ centres.T, starts[:-1]), 0) ** 3


def scaled(x: Array, pool: int) -> Array:
    x = x - x[:pool].mean(0)
    return x / np.sqrt((x[:pool] ** 2).sum(1).mean())


def ridge(x: Array, y: Array) -> Array:
    known = x[: len(y)] - x[: len(y)].mean(0)
    return known.T @ np.linalg.solve(known @ known.T + 0.4 * np.eye(len(y)), y - y.mean())


def reweighted(x: Array, y: Array, pool: int) -> Array:
    """Ridge again, leaning on the ideas that raised the score."""
    w = ridge(x, y)
    x = scaled(x * np.sqrt(np.maximum(w, 0) + 0.3 * np.maximum(-w, 0) + 1e-4), pool)
    return x @ ridge(x, y)


results = []
for item, rows in train.groupby("item"):
    held, pool = test[test.item == item], len(rows)
    texts = [*rows.text, *held.text]
    states = token_states(texts)
    counter = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5), binary=True, min_df=2, dtype=np.float32).fit(
        rows.text
    )
    letters = scaled(counter.transform(texts).toarray(), pool)
    mean = scaled(normalize(np.stack([s.mean(0) for s in states])), pool)
    near = scaled(np.hstack(list(ideas(states, pool))), pool)
    for n in sizes:
        y = rows.score.to_numpy(float)[:n]
        found = {
            "mean": mean @ ridge(mean, y),
            "ideas": reweighted(near, y, pool),
            "letters": letters @ ridge(letters, y),
        }
        found = {name: scaled(e[:, None], pool)[:, 0] if y.std() else 0 * e for name, e in found.items()}
        found["ideas and letters"] = 0.7 * found["ideas"] + 0.3 * found["letters"]
        for name, e in found.items():
            z = e / (e[:pool].std() or 1)  # As spread out over the pool as the scores are.
            levels = np.clip(np.round(y.mean() + (z - z[:n].mean()) * y.std()), rows.score.min(), rows.score.max())
            kappa = cohen_kappa_score(
                held.score, levels[pool:].astype(int), weights="quadratic", labels=range(rows.score.max() + 1)
            )
            results.append({"method": name, "scores": n, "qwk": kappa})
print(pd.DataFrame(results).pivot_table("qwk", "method", "scores").round(3))
