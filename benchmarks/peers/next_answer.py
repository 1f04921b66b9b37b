"""Predict each answer from the student's earlier ones by logistic regression, and print the test AUC.

The features are those of the "Best-LR" of Gervet et al. (2020): the exercise, its part, and
the student's earlier right and wrong answers, in all and in that part, on a log scale.

    next_answer.py DATA/logs/statics
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import OneHotEncoder

log = pd.concat(
    [pd.read_csv(f"{sys.argv[1]}/{name}.csv.gz").assign(test=name == "test") for name in ("train", "test")],
    ignore_index=True,
)


def earlier(keys: list[str]) -> list[NDArray[Any]]:
    group = log.groupby(keys).correct
    right = group.cumsum() - log.correct
    return [np.log1p(count.to_numpy())[:, None] for count in (right, group.cumcount() - right)]


exercise, part = (OneHotEncoder().fit_transform(log[[name]]) for name in ("exercise", "part"))
by_part = [part.multiply(count) for count in earlier(["student", "part"])]
x = sparse.hstack([exercise, part, *by_part, *earlier(["student"]), *earlier(["student", "part"])]).tocsr()
test = log.test.to_numpy()
model = LogisticRegression(max_iter=1000).fit(x[~test], log.correct[~test])
print(f"AUC {roc_auc_score(log.correct[test], model.predict_proba(x[test])[:, 1]):.4f}")
