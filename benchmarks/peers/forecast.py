"""Few outcomes, many logs: LightGBM beside a small network that first learned to forecast students' own futures.

    forecast.py DATA/logs/oulad-clicks

The network sees no outcome, and nothing of the later cohort. Its inputs are made for this log.
"""

import sys
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from sklearn.linear_model import RidgeCV
from sklearn.metrics import roc_auc_score
from torch import nn

Array = NDArray[Any]

torch.manual_seed(0)
log = pd.read_csv(f"{sys.argv[1]}/log.csv.gz").fillna({"visits": 1})
students = pd.read_csv(f"{sys.argv[1]}/students.csv.gz", index_col="student")
later = students.index[students.cohort == "later"]
earlier = students.index[students.cohort == "earlier"]
pool = log.student[~log.student.str.contains("2014J")].unique()
PARTS = sorted(log.part.unique())


def past(who: pd.Index, day: int) -> Array:
    """Visits to each kind of page in each of the last months, and the coursework so far."""
    rows = log[log.student.isin(who) & (log.time < day)]
    visits = rows.groupby(["student", "part", np.minimum((day - 1 - rows.time) // 30, 2)]).visits.sum().unstack([1, 2])
    visits = visits.reindex(index=who, columns=pd.MultiIndex.from_product([PARTS, range(3)])).fillna(0).to_numpy()
    work = rows.dropna(subset="correct").groupby("student").correct.agg(["count", "mean", "min", "last"]).reindex(who)
    totals = visits.reshape(len(who), -1, 3).sum(1)
    marks = work[["mean", "min", "last"]].fillna(0.7)
    return np.c_[
        np.log1p(visits),
        np.log1p(totals),
        np.log1p(work["count"].fillna(0)),
        work["count"].isna(),
        marks,
        np.full(len(who), day),
    ]


def future(who: pd.Index, day: int) -> Array:
    """How much each student does at four horizons, how long they stay, and how well they do."""
    rows = log[log.student.isin(who) & (log.time >= day)]
    counts = (
        rows.groupby(["student", np.digitize(rows.time - day, [30, 60, 120])])
        .size()
        .unstack()
        .reindex(columns=range(4))
    )
    by_student = rows.groupby("student")
    amounts = pd.concat([counts, by_student.correct.agg(["count", "sum"]), by_student.time.max() - day], axis=1)
    return np.c_[np.log1p(amounts.reindex(who).fillna(0)), by_student.correct.mean().reindex(who).fillna(0)]


cuts = [35, 65, 95, 125]
x, y = (np.vstack([f(pool, day) for day in cuts]).astype(np.float32) for f in (past, future))
centre, spread = x.mean(0), x.std(0) + 0.05
x, y = torch.tensor((x - centre) / spread), torch.tensor((y - y.mean(0)) / y.std(0))
net = nn.Sequential(
    nn.Linear(x.shape[1], 64), nn.GELU(), nn.Dropout(0.1), nn.Linear(64, 64), nn.GELU(), nn.Linear(64, y.shape[1])
)
optimizer = torch.optim.AdamW(net.parameters(), 2e-3, weight_decay=0.05)
for _ in range(4):
    for batch in torch.randperm(len(x)).split(128):
        optimizer.zero_grad()
        nn.functional.mse_loss(net(x[batch]), y[batch]).backward()
        optimizer.step()

inputs = pd.DataFrame((past(students.index, 65).astype(np.float32) - centre) / spread, students.index)
forecasts = pd.DataFrame(net.eval()(torch.tensor(inputs.to_numpy())).detach().numpy(), students.index)
truth = students.at_risk == "yes"


def compare(known: pd.Index) -> tuple[float, float]:
    trees = lightgbm.LGBMClassifier(
        n_estimators=200,
        learning_rate=0.03,
        num_leaves=8,
        colsample_bytree=0.5,
        min_child_samples=max(3, min(20, len(known) // 20)),
        verbose=-1,
    )
    by_trees = trees.fit(inputs.loc[known], truth[known]).predict_proba(inputs.loc[later])[:, 1]
    by_forecasts = RidgeCV(np.logspace(0, 3, 7)).fit(forecasts.loc[known], truth[known]).predict(forecasts.loc[later])
    return roc_auc_score(truth[later], by_trees), roc_auc_score(truth[later], by_forecasts)


for k in (1, 2, 3):
    given = pd.read_csv(f"{sys.argv[1]}/few-{k}.csv.gz").query("cohort == 'earlier'").student
    print("few-{}, AUC: LightGBM {:.3f}, forecasts {:.3f}".format(k, *compare(given)), flush=True)
for n in (200, 1000, len(earlier)):
    draws = [compare(np.random.default_rng(seed).permutation(earlier)[:n]) for seed in range(5)]
    print("{} outcomes, mean AUC of 5 draws: LightGBM {:.3f}, forecasts {:.3f}".format(n, *np.mean(draws, 0)))
